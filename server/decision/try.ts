// What a call would be told. Nothing is recorded, claimed or spent.
import type { Reason } from "../call.js";
import type { PolicyInput } from "../policy-input.js";
import { subjectKeyOf } from "../state/keys.js";
import type { Queryable } from "../store/database.js";
import { maskedFields } from "./answer.js";
import { checkCall, identifyCall } from "./check.js";
import { evaluateCall } from "./evaluate.js";
import { type Origin, type Pipeline, type Recording, withRevision } from "./pipeline.js";
import type { TrialRequest } from "./requests.js";
import type { ApprovalTerms, Budget } from "./result.js";
import { inRequiredSandbox } from "./sandbox.js";
import { applyState, needsState } from "./state/apply.js";
import type { CallVerdict, IdentifiedCall, Judgement } from "./steps.js";

/** It has no `allow`, id or ticket, so that no client can take it for a decision. */
export interface Trial {
  would: "allow" | "deny" | "need_confirmation" | "need_approval";
  reasons: Reason[];
  revision?: string;
  grant?: string;
  /** What the call would have to meet, with spans in milliseconds. */
  approval?: ApprovalTerms;
  budget?: Budget;
  maskedFields?: string[];
  input?: PolicyInput;
  /** Set if the answer rests on the text of the call's paths, and what lies on disk could change it. */
  diskUnseen?: true;
  /** How the trial differs from the real call. */
  caveats: string[];
}

const DISK_UNSEEN =
  "The disk can't be seen from here. The enforcer follows links, expands globs and looks below folders, " +
  "and what it finds may change the answer.";

const WOULD = { allow: "allow", confirm: "need_confirmation", approval: "need_approval" } as const;

/** `verified` says whether the subject counts as verified. Nobody has another person's token to try with. */
export function tryCall(
  pipeline: Pipeline & Recording,
  origin: Origin,
  { requestId, sandbox, ...request }: TrialRequest,
  verified = pipeline.identity.requireToken,
): Promise<Trial> {
  return withRevision(pipeline, async (revision) => {
    const lenient = { clock: pipeline.clock, identity: { ...pipeline.identity, requireToken: false } };
    const { identity, ...found } = await identifyCall(lenient, origin, revision, request);
    const asked = { ...found, identity: { ...identity, verified: identity.verified || verified } };
    if (sandbox && revision && !identity.refusal) {
      const call = { subject: identity.subject, action: request.action, environment: identity.environment };
      const facts = { now: asked.now, verified: asked.identity.verified };
      asked.identity.environment = (await inRequiredSandbox(revision, call, facts)).environment;
    }
    const checked = await checkCall(pipeline, asked);
    const { effect, reasons, policy } =
      checked.policy && needsState(asked, checked.policy)
        ? await tryState(pipeline, asked, checked.policy)
        : checked;
    const { grant, budget } = policy ?? {};
    // What the record would keep of the input is masked.
    const { input: json } = policy ? await evaluateCall(policy.revision, policy.call, policy.facts) : {};
    const input = json === undefined ? undefined : (JSON.parse(json) as PolicyInput);
    const diskUnseen = (policy && restsOnText(policy, input)) || undefined;
    const caveats = diskUnseen ? [DISK_UNSEEN] : [];
    const told = { revision: revision?.name, grant, budget, input, diskUnseen, caveats };
    if (effect === "deny" || !policy) return { would: "deny", reasons, ...told };
    // A request for approval was undone, so the policy's reasons stand in for the one that names it.
    const terms = { reasons: policy.reasons, approval: policy.approval, maskedFields: maskedFields(policy) };
    return { would: WOULD[effect], ...terms, ...told };
  });
}

/** The disk can only narrow a call, except that a glob or a `..` counts for more until it is resolved. */
function restsOnText({ call, effect }: Judgement, input: PolicyInput | undefined): boolean {
  const files = input?.targets?.filter(({ type }) => type === "file") ?? [];
  return (
    !call.environment?.resolved &&
    files.some(({ glob, unresolved }) => effect !== "deny" || glob || unresolved)
  );
}

/** Meets the state that a live call would, and rolls back what that changes. */
function tryState(recording: Recording, asked: IdentifiedCall, policy: Judgement): Promise<CallVerdict> {
  async function work(tx: Queryable): Promise<CallVerdict> {
    await tx.query("SAVEPOINT trial");
    const verdict = await applyState(recording, tx, asked, policy);
    await tx.query("ROLLBACK TO trial");
    return verdict;
  }
  return recording.recorder.transact(subjectKeyOf(policy.call.subject), work, asked.origin.caller.id);
}
