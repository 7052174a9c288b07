// The steps that need no state: the same revision, call and facts always give the same result.
import type { Call } from "../call.js";
import type { Revision, Rule } from "../control/revision.js";
import type { Evaluation } from "../engine/policy.js";
import { isJsonObject, type JsonObject } from "../json/value.js";
import type { Entry } from "../manifest/manifest.js";
import { buildInput } from "../policy-input.js";
import type { ReasonCode } from "../reasons.js";
import { type ArgumentScreener, inlineScreener } from "../screen/screener.js";
import { checkMasks, findSecrets, SECRET_IN_ARGUMENTS } from "./arguments.js";
import { addedBy, type Facts } from "./input.js";
import { type Answer, denial, type PolicyResult, resultOfAllow, resultOfDecision } from "./result.js";
import type { Judgement, ScreenedCall } from "./steps.js";

/** These stop a call even on a server that only observes. */
const ALWAYS_ENFORCED = new Set<string>([
  "cross_tenant",
  "unauthenticated",
  "policy_error",
] satisfies ReasonCode[]);

const WOULD_WAIT = denial("approval_required", "a person would have to approve this call");

export function findEntry(
  revision: Revision | undefined,
  { action, environment }: Pick<Call, "action" | "environment">,
): Entry | undefined {
  return revision?.manifest?.find(environment?.server, action.method, action.name);
}

export function isObserved({ manifest }: Revision, { subject, environment }: Call): boolean {
  return manifest?.observes(environment?.server, subject.roles ?? []) ?? false;
}

/** Screens, admits and evaluates a call. Live calls, trials, the shadow, replays and cases all come through here. */
export async function evaluateCall(
  revision: Revision,
  call: Call,
  facts: Facts,
  screener: ArgumentScreener = inlineScreener,
): Promise<Judgement> {
  const entry = findEntry(revision, call);
  const masked = await findSecrets(screener, revision, call.action, entry, facts.callerId);
  const judgement = await judge({ revision, call, facts, entry, masked, action: call.action });
  return isObserved(revision, call) ? observe(judgement) : judgement;
}

async function judge(screened: ScreenedCall): Promise<Judgement> {
  const { revision, call, facts, entry, masked } = screened;
  const refused = (answer: Answer): Judgement => ({ ...screened, ...answer });
  // A bundle with no manifest leaves every call to its policy.
  const admission = revision.manifest?.admit(call);
  const fault = admission?.admitted === false ? admission.reason : undefined;
  // A secret in the arguments comes before other faults, whose messages could quote it.
  if (masked && !(fault && ALWAYS_ENFORCED.has(fault.code))) return refused(SECRET_IN_ARGUMENTS);
  if (admission?.admitted === false) return refused({ effect: "deny", reasons: [admission.reason] });
  const rule = revision.decides;
  if (!rule) return refused(denial("no_policy", "the active bundle has no rule in mcp.authz to decide with"));

  const added = addedBy(admission, facts);
  const input = buildInput(call, added);
  const evaluated = { added, input, json: JSON.stringify(input) };
  const ran = await revision.policy.evaluate(rule.entrypoint, evaluated.json, facts.now, facts.callerId);
  const decided = resultOf(rule, ran);
  const result = (decided.effect !== "deny" && admission && checkMasks(admission)) || decided;
  return { revision, call, facts, entry, action: input.action, evaluated, micros: ran.micros, ...result };
}

/** The rules of `mcp.authz` that an evaluation gave a value. */
export function ruleValues(rule: Rule, evaluation: Evaluation): JsonObject {
  if (evaluation.kind !== "value") return {};
  const value = JSON.parse(evaluation.json) as JsonObject;
  if (rule.name !== undefined) return { [rule.name]: value };
  return isJsonObject(value) ? value : {};
}

function resultOf(rule: Rule, evaluation: Evaluation): PolicyResult {
  if (evaluation.kind === "error") return denial("policy_error", `the policy failed: ${evaluation.message}`);
  const { decision, allow } = ruleValues(rule, evaluation);
  return decision === undefined ? resultOfAllow(allow) : resultOfDecision(decision);
}

function observe(judgement: Judgement): Judgement {
  const { effect, reasons, call } = judgement;
  if (effect === "deny" && reasons.some(({ code }) => ALWAYS_ENFORCED.has(code))) return judgement;
  const terms = { effect: "allow", approval: undefined, budget: undefined, observing: true } as const;
  if (effect === "allow") return { ...judgement, ...terms };
  const wouldBe = effect === "approval" ? WOULD_WAIT.reasons : reasons;
  const message = `allowed as sent; once enforced, the answer is ${wouldBe[0].code}`;
  const asSent = { action: call.action, grant: undefined, max_sensitivity: undefined };
  return { ...judgement, ...terms, ...asSent, reasons: [{ code: "observed", message }, ...wouldBe] };
}
