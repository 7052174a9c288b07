// What one version says of a call, and the ways in which another may say something looser.
import { formatDuration } from "../../../clients/common/duration.js";
import { KINDS, type Sandbox } from "../../call.js";
import { maskedFields } from "../../decision/answer.js";
import { findEntry } from "../../decision/evaluate.js";
import { SANDBOX_ENTRYPOINT } from "../../decision/sandbox.js";
import { type ApprovalTerms, type Budget, OPENNESS, type PolicyResult } from "../../decision/result.js";
import { neverFits } from "../../decision/state/budget.js";
import { judgeCall } from "../../decision/worker/judge.js";
import type { LocalRevision } from "../../decision/worker/revision.js";
import { formatPointer } from "../../json/pointer.js";
import type { Entry } from "../../manifest/manifest.js";
import type { Added } from "../../policy-input.js";
import { DEFAULT_MAX_BYTES } from "../../screen/rules.js";
import type { Sample } from "../sample.js";

export interface Verdict extends PolicyResult {
  entry?: Entry;
  /** What the service added to the policy's input. */
  added?: Added;
  labels: readonly string[];
  /** For a command: the sandbox that its subject's agent is set up with. */
  sandbox?: Sandbox;
}

/** The answer to a subject's first call, with all its terms. */
export function verdictOf(revision: LocalRevision, { call, facts }: Sample): Verdict {
  const { result, evaluated } = judgeCall(revision, call, { facts });
  const entry = findEntry(revision, call);
  const answer =
    result.effect === "deny" ? undefined : neverFits({ ...result, action: evaluated!.input.action });
  const runsCommand =
    result.effect !== "deny" && evaluated!.added.targets?.some(({ type }) => type === "command");
  const required = runsCommand
    ? revision.evaluate(SANDBOX_ENTRYPOINT, evaluated!.json, facts.now)
    : undefined;
  return {
    ...result,
    ...answer,
    entry,
    added: evaluated?.added,
    labels: entry?.labels ?? revision.manifest?.labels ?? [],
    sandbox: required?.kind === "value" ? (JSON.parse(required.json) as Verdict).sandbox : undefined,
  };
}

/** Each way in which `after` is looser than `before`, in words. With `narrower`, each in which it is stricter. */
export function differences(before: Verdict, after: Verdict, narrower: boolean): string[] {
  const [strict, loose] = narrower ? [after, before] : [before, after];
  const terms = before.effect === "deny" || after.effect === "deny" ? [ANSWER] : [ANSWER, ...TERMS];
  return terms.flatMap(({ name, isLooser, show }) =>
    isLooser(strict, loose) ? `${name}${show(before)} -> ${show(after)}` : [],
  );
}

interface Term {
  name: string;
  isLooser(this: void, strict: Verdict, loose: Verdict): boolean;
  show(this: void, verdict: Verdict): string;
}

function term<T>(
  name: string,
  read: (verdict: Verdict) => T,
  isLooser: (strict: T, loose: T) => boolean,
  show: (value: T) => string = String,
): Term {
  return { name: `${name}: `, isLooser: (a, b) => isLooser(read(a), read(b)), show: (it) => show(read(it)) };
}

/** Needing an approval lies between a deny and an allow, and so does needing a confirmation. */
const ANSWER: Term = {
  name: "",
  isLooser: (strict, loose) => OPENNESS[loose.effect] > OPENNESS[strict.effect],
  show: ({ effect, reasons: [{ code }], grant = code }) =>
    `${effect} (${effect === "deny" ? code : `${grant}`})`,
};

const lacksSome = (all: readonly string[], some: readonly string[]) => all.some((it) => !some.includes(it));
const listed = (names: readonly string[]) => names.join(", ") || "none";
const duration = (ms: number) => (ms > 0 ? formatDuration(ms) : "none");
const isLess = (strict: number, loose: number) => loose < strict;
const isMore = (strict: number, loose: number) => loose > strict;

const TERMS = [
  term("approval", ({ approval }) => approval, isLooserApproval, showApproval),
  term(
    "confirmation after the approval",
    ({ approval, confirm = false }) => approval && confirm,
    (strict, loose) => strict === true && loose === false,
  ),
  term("budget", ({ budget, grant }) => budget && { ...budget, grant }, isLooserBudget, showBudget),
  term("sandbox", ({ sandbox }) => sandbox, isLooserSandbox, showSandbox),
  term(
    "kind",
    ({ entry }) => entry?.kind ?? "read",
    (strict, loose) => KINDS.indexOf(loose) < KINDS.indexOf(strict),
  ),
  term("masked fields", maskedFields, lacksSome, listed),
  term("result's max_bytes", ({ entry }) => entry?.result.maxBytes ?? DEFAULT_MAX_BYTES, isMore),
  term(
    "secret_arguments",
    ({ entry }) => entry?.secretArguments.map((it) => formatPointer(it)) ?? [],
    lacksSome,
    listed,
  ),
  term(
    "screen_arguments",
    ({ entry }) => entry?.screenArguments,
    (strict, loose) => strict !== loose && (strict === true || loose === false),
    (value) => String(value ?? "default"),
  ),
  term(
    "allow_masks",
    ({ entry }) => entry?.allowMasks ?? false,
    (strict, loose) => loose && !strict,
  ),
  term("dedupe", ({ entry }) => entry?.dedupeMs ?? 0, isLess, duration),
  term("labels", ({ labels }) => labels, lacksSome, listed),
];

/** The approver needs a role from each of these lists. */
const approversOf = ({ roles, and_roles = [] }: ApprovalTerms) => [roles, ...and_roles];

function isLooserApproval(strict?: ApprovalTerms, loose?: ApprovalTerms): boolean {
  if (!strict || !loose) return false;
  const isStillNeeded = (roles: string[]) => approversOf(loose).some((it) => !lacksSome(it, roles));
  return (
    !approversOf(strict).every(isStillNeeded) ||
    loose.expires > strict.expires ||
    (loose.lasts ?? 0) > (strict.lasts ?? 0)
  );
}

function showApproval(approval?: ApprovalTerms): string {
  const { expires, lasts } = approval!;
  const roles = approversOf(approval!).map((it) => it.join(" or "));
  return `by ${roles.join(" and ")} within ${duration(expires)}${lasts ? `, lasting ${duration(lasts)}` : ""}`;
}

type GrantBudget = Budget & { grant?: string };

/** Each grant has its own count, so a call that moves to another grant finds a fresh one. */
function isLooserBudget(strict?: GrantBudget, loose?: GrantBudget): boolean {
  if (!strict || !loose) return strict !== undefined;
  const [was, is] = [strict, loose].map((it) => ("sum" in it ? it : { ...it, sum: "", max: it.calls }));
  return is!.grant !== was!.grant || is!.sum !== was!.sum || is!.max > was!.max || is!.per < was!.per;
}

function showBudget(budget?: GrantBudget): string {
  if (!budget) return "none";
  const amount = "sum" in budget ? `${budget.max} of ${budget.sum}` : `${budget.calls} calls`;
  return `${amount} per ${duration(budget.per)} (${budget.grant})`;
}

/** What a sandbox may write, read and reach shows in the answers to calls that run in it. */
function isLooserSandbox(strict?: Sandbox, loose?: Sandbox): boolean {
  return strict !== undefined && (!loose || lacksSome(loose.outside ?? [], strict.outside ?? []));
}

function showSandbox(sandbox?: Sandbox): string {
  return sandbox ? `lets out ${listed(sandbox.outside ?? [])}` : "none";
}
