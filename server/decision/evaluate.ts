// The steps that need no state: the same revision, call and facts always give the same result.
import type { Call } from "../call.js";
import type { Revision, Rule } from "../control/revision.js";
import type { Evaluation } from "../engine/policy.js";
import { isJsonObject, type JsonObject } from "../json/value.js";
import type { Entry } from "../manifest/manifest.js";
import { buildInput } from "../policy-input.js";
import { type ArgumentScreener, inlineScreener } from "../screen/screener.js";
import { checkMasks, checkOutgoing, checkSecrets } from "./arguments.js";
import { withholdDefaults } from "./defaults.js";
import { addedBy, type Facts } from "./input.js";
import { admitUnlisted, isObserved, observe } from "./observe.js";
import { stricterOf } from "./older-pack.js";
import { type Answer, denial, type PolicyResult, resultOfAllow, resultOfDecision } from "./result.js";
import type { Judgement, ScreenedCall } from "./steps.js";

const PACK_RULE: Rule = { entrypoint: "mcp/authz/decision", name: "decision" };

const CANNOT_CONFIRM = denial("cannot_confirm", "a person must confirm this call, and none can be asked");

export function findEntry(
  revision: Revision | undefined,
  { action, environment }: Pick<Call, "action" | "environment">,
): Entry | undefined {
  return revision?.manifest?.find(environment?.server, action.method, action.name);
}

/** Screens, admits and evaluates a call. Live calls, trials, the shadow, replays and cases all come through here. */
export async function evaluateCall(
  revision: Revision,
  call: Call,
  facts: Facts,
  screener: ArgumentScreener = inlineScreener,
): Promise<Judgement> {
  const screened = { revision, call, facts, entry: findEntry(revision, call), action: call.action };
  const refused = (answer: Answer): Judgement => ({ ...screened, ...answer });
  // A bundle with no manifest leaves every call to its policy.
  const { manifest, decides } = revision;
  const listed = manifest?.admit(call);
  const observing = isObserved(revision, call);
  const unlisted =
    observing && listed?.admitted === false && listed.reason.code === "unknown_tool" ? listed : undefined;
  const admission = unlisted ? admitUnlisted(manifest!, call, unlisted) : listed;
  const fault = admission?.admitted === false ? admission.reason : undefined;
  // A secret in the arguments comes before other faults, whose messages could quote it.
  const leak = await checkSecrets(screener, screened);
  if (leak && fault?.code !== "cross_tenant") return refused(leak);
  if (admission?.admitted === false) return refused({ effect: "deny", reasons: [admission.reason] });
  if (!decides)
    return refused(denial("no_policy", "the active bundle has no rule in mcp.authz to decide with"));

  const added = addedBy(admission, facts, observing);
  const input = buildInput(call, added);
  const evaluated = { added, input, json: JSON.stringify(input) };
  const ask = (json: string) => askPolicy(screened, decides, json);
  const [answer, micros] = await ask(evaluated.json);
  let result = answer;
  if (result.effect !== "deny" && admission?.defaults.length)
    result = await withholdDefaults(input, result, admission.defaults, async (json) => (await ask(json))[0]);
  if (result.confirm && !call.environment?.canConfirm) result = CANNOT_CONFIRM;
  if (observing) result = observe(manifest!, call, admission, unlisted, result);
  if (result.effect !== "deny" && admission)
    result = checkMasks(admission) ?? (await checkOutgoing(screener, screened, admission)) ?? result;
  return { ...screened, action: input.action, evaluated, micros, ...result };
}

async function askPolicy(
  { revision, facts }: ScreenedCall,
  rule: Rule,
  input: string,
): Promise<[PolicyResult, micros?: number]> {
  const ran = await revision.policy.evaluate(rule.entrypoint, input, facts.now, facts.callerId);
  const result = resultOf(rule, ran);
  if (!revision.todaysPack) return [result, ran.micros];
  const again = await revision.todaysPack.evaluate(PACK_RULE.entrypoint, input, facts.now, facts.callerId);
  return [stricterOf(result, resultOf(PACK_RULE, again), revision.hasOwnRego), ran.micros];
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
