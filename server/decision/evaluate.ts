// The steps that need no state: the same revision, call and facts always give the same result.
import type { Call } from "../call.js";
import type { Revision, Rule } from "../control/revision.js";
import type { Evaluation } from "../engine/policy.js";
import { isJsonObject, type JsonObject } from "../json/value.js";
import type { Admitted, Entry, Refused } from "../manifest/manifest.js";
import { type ArgumentScreener, inlineScreener } from "../screen/screener.js";
import { checkMasks, findSecrets, SECRET_IN_ARGUMENTS } from "./arguments.js";
import { type Facts, policyInput } from "./input.js";
import { denial, type PolicyResult, resultOfAllow, resultOfDecision } from "./result.js";

/** What the manifest makes of a call. A bundle with no manifest leaves every call to its policy. */
export type Admission = Admitted | Refused | undefined;

/** These stop a call even on a server that only observes. */
const ALWAYS_ENFORCED = new Set(["cross_tenant", "unauthenticated", "policy_error"]);

export function findEntry(
  revision: Revision | undefined,
  { action, environment }: Pick<Call, "action" | "environment">,
): Entry | undefined {
  return revision?.manifest?.find(environment?.server, action.method, action.name);
}

export function isObserved({ manifest }: Revision, { subject, environment }: Call): boolean {
  return manifest?.observes(environment?.server, subject.roles ?? []) ?? false;
}

/** Admits and evaluates a call as a live decision does, for a shadow, a replay or a test. */
export async function evaluateCall(
  revision: Revision,
  call: Call,
  facts: Facts,
  screener: ArgumentScreener = inlineScreener,
): Promise<PolicyResult> {
  const masked = await findSecrets(
    screener,
    revision,
    call.action,
    findEntry(revision, call),
    facts.callerId,
  );
  return evaluate(revision, call, admit(revision, call, masked !== undefined), facts);
}

/** A secret in the arguments comes before other faults, whose messages could quote it. */
export function admit(revision: Revision, call: Call, hasSecret: boolean): Admission {
  const admission = revision.manifest?.admit(call);
  if (!hasSecret || (admission?.admitted === false && ALWAYS_ENFORCED.has(admission.reason.code)))
    return admission;
  return { admitted: false, reason: SECRET_IN_ARGUMENTS };
}

export async function evaluate(
  revision: Revision,
  call: Call,
  admission: Admission,
  facts: Facts,
): Promise<PolicyResult> {
  const result =
    admission?.admitted === false
      ? { allow: false, reasons: [admission.reason] }
      : await runPolicy(revision, call, admission, facts);
  return isObserved(revision, call) ? observe(call, result) : result;
}

async function runPolicy(
  { decides: rule, policy }: Revision,
  call: Call,
  admitted: Admitted | undefined,
  facts: Facts,
): Promise<PolicyResult> {
  if (!rule) return denial("no_policy", "the active bundle has no rule in mcp.authz to decide with");
  const input = policyInput(call, admitted, facts);
  const json = JSON.stringify(input);
  const evaluation = await policy.evaluate(rule.entrypoint, json, facts.now, facts.callerId);
  const decided = resultOf(rule, evaluation);
  const result = (decided.allow && admitted && checkMasks(admitted)) || decided;
  result.action = input.action;
  result.evaluated = { input, json };
  result.micros = evaluation.micros;
  return result;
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

function observe(call: Call, result: PolicyResult): PolicyResult {
  const { allow, reasons, approval, evaluated, micros } = result;
  if (!allow && reasons.some(({ code }) => ALWAYS_ENFORCED.has(code))) return result;
  if (allow && !approval) return { ...result, budget: undefined, observing: true };
  const wouldBe = allow
    ? [{ code: "approval_required", message: "a person would have to approve this call" }]
    : reasons;
  const observed = {
    code: "observed",
    message: `allowed as sent; once enforced, the answer is ${wouldBe[0]!.code}`,
  };
  return {
    allow: true,
    reasons: [observed, ...wouldBe],
    action: call.action,
    evaluated,
    micros,
    observing: true,
  };
}
