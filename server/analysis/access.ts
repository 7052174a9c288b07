// What one rule does on one tool, for each role and subject that it names. Every claim is a call that the bundle decided.
import type { Call, Reason } from "../call.js";
import type { PolicyResult } from "../decision/result.js";
import { deniesOf, placedGrantsOf, type SettingsContext } from "../manifest/context.js";
import { groupBy, type Listing } from "../manifest/listing.js";
import { isoTime } from "../time/clock.js";
import type { Examples, Search } from "./examples.js";
import { isGrant, type Rule } from "./matcher.js";
import type { Sample } from "./sample.js";

export interface Claim {
  /** Empty where the answer does not depend on a role. */
  roles: string[];
  /** Absent where it does not depend on the subject. */
  subjects?: string[];
  answer: PolicyResult["effect"];
  /** The grant that decides the call. It is another one if that allows all the calls that were tried. */
  grant?: string;
  reason: Reason;
  /** Made by the first of those roles and subjects. */
  call: Call;
  /** When to make it, if the answer depends on the time. */
  time?: string;
}

export interface Judge extends Examples {
  context: SettingsContext;
  decide(sample: Sample): PolicyResult;
}

type Holder = { role?: string; id?: string };
type Decided = Sample & { result: PolicyResult };

const MOST_CALLS = 200;
const MOST_RIVALS = 8;
const BEST_FIRST = ["allow", "confirm", "approval", "deny"];

/** Empty if no call was found that the rule matches. */
export function claimsOf(judge: Judge, tool: Listing, rule: Rule, search: Search): Claim[] {
  const [first] = judge.find(tool, [rule], search);
  if (!first) return [];
  const { roles = [undefined], subjects = [undefined] } = rule.rule;
  const holders = roles.flatMap((role) => subjects.map((id): Holder => ({ role, id })));
  const claims = holders.flatMap((holder) => {
    const decided = isGrant(rule)
      ? bestUnder(judge, tool, rule, search, holder)
      : (firingOf(judge, tool, rule, search, holder) ?? decideAs(judge, first, holder));
    if (!decided) return [];
    // A placeholder can cover what was asked about for one subject alone.
    const { id } = decided.call.subject;
    const isNamed = holder.id !== undefined || !judge.matches(rule, withSubject(decided, { id: `${id}-2` }));
    return [claimOf(decided, holder.role, isNamed && (holder.id ?? search.reached) ? id : undefined, search)];
  });
  const outcome = ({ answer, grant, reason }: Claim) => [answer, grant, reason.message];
  const byRole = merged(claims, "subjects", (it) => [outcome(it), it.roles]);
  return merged(byRole, "roles", (it) => [outcome(it), it.subjects]);
}

/** What a server that only observes says to someone with no role. */
export function observedClaims(judge: Judge, tool: Listing, search: Search): Claim[] {
  for (const sample of judge.find(tool, [], { ...search, most: MOST_CALLS })) {
    const decided = decideAs(judge, sample, {});
    if (decided.result.effect !== "deny") return [claimOf(decided, undefined, undefined, search)];
  }
  return [];
}

/** Looks for a call that the grant itself decides, on its own terms. Each rule that gets in the way adds its edges. */
function bestUnder(
  judge: Judge,
  tool: Listing,
  grant: Rule,
  search: Search,
  holder: Holder,
): Decided | undefined {
  const { approval, confirm, id } = grant.rule as { approval?: object; confirm?: boolean; id: string };
  const wanted = approval ? "approval" : confirm ? "confirm" : "allow";
  const rank = ({ result }: Decided) => BEST_FIRST.indexOf(result.effect) + (result.grant === id ? 0 : 0.5);
  const from = new Set([grant]);
  let best: Decided | undefined;
  for (let tried = 0; tried < from.size && from.size <= MOST_RIVALS;) {
    tried = from.size;
    for (const found of judge.find(tool, [grant], { ...search, from: [...from], most: MOST_CALLS })) {
      const decided = decideAs(judge, found, holder);
      if (holder.id !== undefined && !judge.matches(grant, decided)) continue;
      if (decided.result.grant === id && decided.result.effect === wanted) return decided;
      if (!best || rank(decided) < rank(best)) best = decided;
    }
    const rivals = [
      ...placedGrantsOf(tool, judge.context).filter(({ rule }) => rule.id === best?.result.grant),
      ...deniesOf(tool, judge.context).filter((deny) => best && judge.matches(deny, best)),
    ];
    for (const rival of rivals.slice(0, MOST_RIVALS - from.size)) from.add(rival);
  }
  return best;
}

/** A rule with `approval` shows only on a call that some grant covers. */
function firingOf(
  judge: Judge,
  tool: Listing,
  deny: Rule,
  search: Search,
  holder: Holder,
): Decided | undefined {
  const grants = deny.rule.approval ? placedGrantsOf(tool, judge.context) : [];
  const held = grants.filter(({ rule }) => rule.roles.includes(holder.role ?? rule.roles[0]!));
  for (const grant of held.slice(0, MOST_RIVALS)) {
    const [found] = judge.find(tool, [deny, grant], search);
    const decided = found && decideAs(judge, found, { ...holder, role: holder.role ?? grant.rule.roles[0] });
    if (decided?.result.effect === "approval") return decided;
  }
}

function withSubject(sample: Sample, { role, id = sample.call.subject.id }: Holder): Sample {
  const subject = { ...sample.call.subject, id, roles: role === undefined ? [] : [role] };
  return { ...sample, call: { ...sample.call, subject } };
}

function decideAs(judge: Judge, found: Sample, holder: Holder): Decided {
  const sample = withSubject(found, holder);
  return { ...sample, result: judge.decide(sample) };
}

function claimOf(
  { call, facts, result }: Decided,
  role: string | undefined,
  id: string | undefined,
  { now }: Search,
): Claim {
  return {
    roles: role === undefined ? [] : [role],
    subjects: id === undefined ? undefined : [id],
    answer: result.effect,
    grant: result.grant,
    reason: result.reasons[0],
    call,
    time: facts.now === now ? undefined : isoTime(facts.now),
  };
}

function merged(claims: Claim[], key: "roles" | "subjects", sameIn: (claim: Claim) => unknown): Claim[] {
  return [...groupBy(claims, (it) => [JSON.stringify(sameIn(it))]).values()].map((alike) => ({
    ...alike[0]!,
    [key]: alike[0]![key] && alike.flatMap((it) => it[key] ?? []),
  }));
}
