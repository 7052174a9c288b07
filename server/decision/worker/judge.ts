// Screens, admits and evaluates a call. Live calls, trials, the shadow, replays and cases all come through here.
import type { Call } from "../../call.js";
import { finish, type Steps } from "../../concurrency/steps.js";
import type { Rule } from "../../control/rules.js";
import { type Evaluate, type Evaluation, failedEvaluation } from "../../engine/policy.js";
import { type Added, buildInput, type PolicyInput } from "../../policy-input.js";
import { findEntry } from "../evaluate.js";
import { addedBy } from "../input.js";
import type { Question } from "../jobs.js";
import { admitUnlisted, isObserved, observe } from "../observe.js";
import { denial, type PolicyResult, resultOfAllow, resultOfDecision, ruleValues } from "../result.js";
import { checkMasks, checkOutgoing, checkSecrets } from "./arguments.js";
import { withholdDefaults } from "./defaults.js";
import { stricterOf } from "./older-pack.js";
import type { LocalRevision } from "./revision.js";

export interface LocalJudgement {
  call: Call;
  result: PolicyResult;
  /** What the policy was given. A call that the manifest refuses is not evaluated. */
  evaluated?: { added: Added; input: PolicyInput; json: string };
  /** The pointers of the defaults that the policy judged, and that the tool does not get. */
  withheld?: string[];
}

const PACK_RULE: Rule = { entrypoint: "mcp/authz/decision", name: "decision" };

const NO_RULE = denial("no_policy", "the active bundle has no rule in mcp.authz to decide with");
const CANNOT_CONFIRM = denial("cannot_confirm", "a person must confirm this call, and none can be asked");

export function judgeCall(revision: LocalRevision, call: Call, question: Question): LocalJudgement {
  return finish(judging(revision, call, question));
}

export function* judging(revision: LocalRevision, call: Call, question: Question): Steps<LocalJudgement> {
  const screened = { secrets: revision.secrets, call, entry: findEntry(revision, call) };
  // A bundle with no manifest leaves every call to its policy.
  const { manifest, decides } = revision;
  const listed = manifest?.admit(call, false, question.facts.now);
  yield;
  const observing = !question.facts.enforce && isObserved(revision, call);
  const unlisted =
    observing && listed?.admitted === false && listed.reason.code === "unknown_tool" ? listed : undefined;
  const admission = unlisted ? admitUnlisted(manifest!, call, unlisted) : listed;
  const fault = admission?.admitted === false ? admission.reason : undefined;
  // A secret in the arguments comes before other faults, whose messages could quote it.
  const leak = checkSecrets(screened);
  if (leak && fault?.code !== "cross_tenant") return { call, result: leak };
  if (admission?.admitted === false) return { call, result: { effect: "deny", reasons: [admission.reason] } };
  if (!decides) return { call, result: NO_RULE };

  const added = addedBy(admission, question.facts, observing);
  const input = buildInput(call, added);
  const evaluated = { added, input, json: JSON.stringify(input) };
  yield;
  const ran = runPolicy(revision, decides, evaluated.json, question);
  yield;
  const answer = answerOf(revision, decides, ran);
  const ask = (json: string) => answerOf(revision, decides, runPolicy(revision, decides, json, question));
  let [result, withheld] =
    answer.effect !== "deny" && admission?.defaults.length
      ? withholdDefaults(input, answer, admission.defaults, ask)
      : [answer];
  if (result.confirm && !call.environment?.canConfirm) result = CANNOT_CONFIRM;
  if (observing) result = observe(manifest!, call, admission, unlisted, result);
  if (result.effect !== "deny" && admission)
    result = checkMasks(admission) ?? checkOutgoing(screened, admission) ?? result;
  if (result.effect === "deny") withheld = undefined;
  return { call, result: Object.assign({ micros: ran[0].micros }, result), evaluated, withheld };
}

type Ran = [own: Evaluation, byTodaysPack?: Evaluation];

function runPolicy(
  { evaluate, todaysPack }: LocalRevision,
  rule: Rule,
  input: string,
  { facts, failure }: Question,
): Ran {
  const run = (policy: Evaluate, { entrypoint }: Rule) =>
    failure === undefined ? policy(entrypoint, input, facts.now) : failedEvaluation(failure);
  return [run(evaluate, rule), todaysPack && run(todaysPack, PACK_RULE)];
}

function answerOf({ hasOwnRego }: LocalRevision, rule: Rule, [own, byTodaysPack]: Ran): PolicyResult {
  const result = resultOf(rule, own);
  return byTodaysPack ? stricterOf(result, resultOf(PACK_RULE, byTodaysPack), hasOwnRego) : result;
}

function resultOf(rule: Rule, evaluation: Evaluation): PolicyResult {
  if (evaluation.kind === "error") return denial("policy_error", `the policy failed: ${evaluation.message}`);
  const { decision, allow } = ruleValues(rule, evaluation);
  return decision === undefined ? resultOfAllow(allow) : resultOfDecision(decision);
}
