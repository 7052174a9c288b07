// Runs cases through the manifest and the policy, as the service would run the same calls.
import type { Revision } from "../../control/revision.js";
import { evaluateCall } from "../../decision/evaluate.js";
import { type Answer, denial } from "../../decision/result.js";
import { inRequiredSandbox } from "../../decision/sandbox.js";
import { neverFits } from "../../decision/state/budget.js";
import type { Judgement } from "../../decision/steps.js";
import type { Case } from "./file.js";

export interface CaseAnswer extends Answer {
  grant?: string;
}

export interface CaseResult extends Omit<Case, "facts" | "enforce" | "sandbox"> {
  passed: boolean;
  answer: CaseAnswer;
}

export async function runCases(revision: Revision, cases: Case[]): Promise<CaseResult[]> {
  const results: CaseResult[] = [];
  for (const { facts, enforce, sandbox, ...shown } of cases) {
    const call = sandbox ? await inRequiredSandbox(revision, shown.call, facts) : shown.call;
    const result = await evaluateCall(revision, call, { ...facts, enforce });
    const answer = answerOf(result);
    results.push({ ...shown, passed: isExpected(shown, answer), answer });
  }
  return results;
}

/** What a live call would be told if it were its subject's first. */
function answerOf(judgement: Judgement): CaseAnswer {
  const { effect, reasons, grant, approval } = judgement;
  const misfit = effect !== "deny" && neverFits(judgement);
  if (misfit) return { ...misfit, grant };
  if (!approval) return { effect, reasons, grant };
  const message = `a person with the role ${approval.roles.join(" or ")} must approve this call`;
  return { ...denial("approval_required", message), effect, grant };
}

function isExpected({ expect, grant }: Pick<Case, "expect" | "grant">, answer: CaseAnswer): boolean {
  const { code } = answer.reasons[0];
  if (grant !== undefined && grant !== answer.grant) return false;
  // A broken policy denies every call, which says nothing about the rule that a case is meant to test.
  return expect === code || (expect === answer.effect && code !== "policy_error" && code !== "no_policy");
}
