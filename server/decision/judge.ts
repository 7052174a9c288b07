// The part of a decision that needs no state: the same revision, call and facts always give the same judgement.
import type { Action, Call } from "../call.js";
import type { Revision, Rule } from "../control/revision.js";
import type { Evaluation } from "../engine/policy.js";
import { isJsonObject, type JsonObject } from "../json/value.js";
import type { Admitted } from "../manifest/manifest.js";
import { type Facts, type PolicyInput, policyInput } from "./input.js";
import { denial, type Verdict, verdictOfAllow, verdictOfDecision } from "./verdict.js";

export interface Judgement {
  verdict: Verdict;
  /** The call that an allow covers. */
  action?: Pick<Action, "name" | "arguments" | "properties">;
  /** Absent when the call did not reach the policy. */
  evaluated?: { input: PolicyInput; json: string; micros: number };
  /** Whether its server only observes this subject, so that no approval, budget or dedupe window applies. */
  observing?: boolean;
}

/** These stop a call even on a server that only observes. */
const ALWAYS_ENFORCED = new Set(["cross_tenant", "unauthenticated", "policy_error"]);

export async function judge(revision: Revision, call: Call, facts: Facts): Promise<Judgement> {
  const { manifest } = revision;
  const admission = manifest?.admit(call);
  const judgement =
    admission?.admitted === false
      ? { verdict: { allow: false, reasons: [admission.reason] } }
      : await evaluate(revision, call, admission, facts);
  return manifest?.observes(call.environment?.server, call.subject.roles ?? [])
    ? observe(call, judgement)
    : judgement;
}

async function evaluate(
  revision: Revision,
  call: Call,
  admitted: Admitted | undefined,
  facts: Facts,
): Promise<Judgement> {
  const rule = revision.decides;
  if (!rule)
    return { verdict: denial("no_policy", "the active bundle has no rule in mcp.authz to decide with") };
  const input = policyInput(call, admitted, facts);
  const json = JSON.stringify(input);
  const evaluation = await revision.policy.evaluate(rule.entrypoint, json, facts.now, facts.callerId);
  return {
    verdict: verdictOf(rule, evaluation),
    action: input.action,
    evaluated: { input, json, micros: evaluation.micros },
  };
}

/** The rules of `mcp.authz` that an evaluation gave a value. */
export function ruleValues(rule: Rule, evaluation: Evaluation): JsonObject {
  if (evaluation.kind !== "value") return {};
  const value = JSON.parse(evaluation.json) as JsonObject;
  if (rule.name !== undefined) return { [rule.name]: value };
  return isJsonObject(value) ? value : {};
}

function verdictOf(rule: Rule, evaluation: Evaluation): Verdict {
  if (evaluation.kind === "error") return denial("policy_error", `the policy failed: ${evaluation.message}`);
  const { decision, allow } = ruleValues(rule, evaluation);
  return decision === undefined ? verdictOfAllow(allow) : verdictOfDecision(decision);
}

function observe(call: Call, judgement: Judgement): Judgement {
  const { allow, reasons, approval, grant, max_sensitivity } = judgement.verdict;
  if (!allow && reasons.some(({ code }) => ALWAYS_ENFORCED.has(code))) return judgement;
  if (allow && !approval)
    return { ...judgement, verdict: { allow, reasons, grant, max_sensitivity }, observing: true };
  const wouldBe = allow
    ? [{ code: "approval_required", message: "a person would have to approve this call" }]
    : reasons;
  const observed = {
    code: "observed",
    message: `allowed as sent; once enforced, the answer is ${wouldBe[0]!.code}`,
  };
  return {
    ...judgement,
    verdict: { allow: true, reasons: [observed, ...wouldBe] },
    action: call.action,
    observing: true,
  };
}
