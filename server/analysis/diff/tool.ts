// Decides one tool's sample calls under both versions, and keeps one for each thing that changed.
import { isDeepStrictEqual } from "node:util";
import type { Added } from "../../policy-input.js";
import { explore, type Explored } from "../explore.js";
import type { Side } from "../marks.js";
import { isGrant, type Rule } from "../matcher.js";
import type { Sample } from "../sample.js";
import { type Change, exampleOf } from "./change.js";
import { type ChangedTool, onlyInOne } from "./changed-tools.js";
import { type RoleClass, roleSets } from "./roles.js";
import { unjudgedInListing } from "./unjudged.js";
import { differences, type Verdict, verdictOf } from "./verdict.js";
import type { LoadedBundle } from "./version.js";

export interface ToolDiff {
  widened: Change[];
  narrowed: Change[];
  doubts: Set<string>;
}

const DIRECTIONS = ["widened", "narrowed"] as const;
const OTHER_PIN = `sha256:${"0".repeat(64)}`;

export function diffTool(versions: LoadedBundle[], tool: ChangedTool, sides: Side[], now: number): ToolDiff {
  const { samples, doubts, lastingDoubts } = explore(sides, { now, ...tool });
  if (sides.length === 2 && sides.every((it) => it.tool.entry.capability))
    for (const why of unjudgedInListing(sides[0]!.tool, sides[1]!.tool)) doubts.add(why);
  const found = { widened: new Map<string, Change>(), narrowed: new Map<string, Change>() };

  for (const sample of samples.flatMap((it) => withPins(it, sides))) {
    const sets = rolesFor(sample.matches, tool, sides);
    if (!sets) doubts.add("its deny rules except too many roles to try them all");
    const shownBy = new Map<string, RoleClass[][]>();
    for (const set of sets ?? []) {
      const subject = { ...sample.call.subject, roles: set.map(([role]) => role!) };
      const asked = { ...sample, call: { ...sample.call, subject } };
      const [before, after] = versions.map(({ revision }) => verdictOf(revision, asked)) as [
        Verdict,
        Verdict,
      ];
      for (const why of doubtsOf(versions, asked, before, after)) doubts.add(why);
      for (const direction of DIRECTIONS) {
        const what = differences(before, after, direction === "narrowed").join("; ");
        const earlier = shownBy.get(what) ?? [];
        // More roles than it takes would only repeat the change.
        if (!what || earlier.some((fewer) => fewer.every((it) => set.includes(it)))) continue;
        shownBy.set(what, [...earlier, set]);
        const about = `${tool.label}, for ${set.map((roles) => roles.join(" or ")).join(" with ") || "anyone"}`;
        const key = JSON.stringify([about, what, sample.entry ?? ""]);
        if (!found[direction].has(key))
          found[direction].set(key, { about, what, example: exampleOf(asked, before, after, now) });
      }
    }
  }
  const [widened, narrowed] = DIRECTIONS.map((it) => withoutRepeats(found[it])) as [Change[], Change[]];
  // A regular expression that did not change is a doubt only if it may be what hides the change.
  if (widened.length + narrowed.length === 0) for (const why of lastingDoubts) doubts.add(why);
  return { widened, narrowed, doubts };
}

function withPins(sample: Explored["samples"][number], sides: Side[]): Explored["samples"] {
  const changed = sides.length === 2 ? onlyInOne(sides.map(({ tool }) => [tool.entry.pin ?? []].flat())) : [];
  const pinned = (pin: string) => ({
    ...sample,
    call: { ...sample.call, action: { ...sample.call.action, pin } },
  });
  return [sample, ...(changed.length > 0 ? [...changed, OTHER_PIN] : []).map(pinned)];
}

function rolesFor(matches: Rule[], { focus }: ChangedTool, sides: Side[]): RoleClass[][] | undefined {
  const observing = sides.map(({ tool }) => tool.server).filter(({ mode }) => mode === "observe");
  // A grant that does not cover a call may still end its being observed, or set its sandbox.
  const bears = (it: Rule) => isGrant(it) && (observing.length > 0 || it.rule.sandbox !== undefined);
  const rules = [...new Set([...matches, ...sides.flatMap((side) => side.rules.filter(bears))])];
  const differing = focus
    ? rules.filter((it) => focus.has(it))
    : rules.filter((it) => hasTerms(it) || bears(it));
  return roleSets(
    rules,
    differing,
    observing.map(({ enforce_for }) => enforce_for),
  );
}

/** Whether it matters that this grant decides a call, and not another that covers it too. */
function hasTerms({ rule }: Rule): boolean {
  return ["approval", "budget", "confirm", "max_sensitivity"].some((key) => key in rule);
}

/** Samples are made from the settings, so they say little about the calls that a user's own Rego tells apart. */
function* doubtsOf(
  versions: LoadedBundle[],
  asked: Sample,
  before: Verdict,
  after: Verdict,
): Generator<string> {
  for (const { reasons } of [before, after]) if (reasons[0].code === "policy_error") yield reasons[0].message;
  if (!versions.some(({ packAlone }) => packAlone)) return;
  const [was, is] = versions.map((it) => verdictOf(it.packAlone ?? it.revision, asked)) as [Verdict, Verdict];
  if (differences(was, is, false).length > 0 && differences(before, after, false).length === 0)
    yield "the settings are wider, and your own Rego stops only some calls for certain";
  if (!before.added || !after.added) return;
  for (const fact of Object.keys(after.added) as (keyof Added)[])
    if (!isDeepStrictEqual(before.added[fact], after.added[fact]) && versions[0]!.mayRead(fact))
      yield `your own Rego may read its ${fact}, which changed`;
}

/** A change that has a call for a changed entry needs no other. */
function withoutRepeats(found: Map<string, Change>): Change[] {
  const generalKey = ({ about, what }: Change) => JSON.stringify([about, what, ""]);
  const named = [...found].filter(([key, change]) => key !== generalKey(change));
  for (const [, change] of named) found.delete(generalKey(change));
  return [...found.values()];
}
