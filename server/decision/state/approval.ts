import { isDeepStrictEqual } from "node:util";
import type { Decision } from "../../call.js";
import {
  type Approval,
  approvalUrl,
  askApproval,
  countPending,
  findApprovals,
  type ShownCall,
} from "../../state/approvals.js";
import { keyOf } from "../../state/keys.js";
import { readLabels } from "../../state/labels.js";
import type { PolicyResult } from "../result.js";
import { concealAction } from "../secrets.js";
import { deny, record, type TransactionContext } from "./transaction.js";

const MAX_PENDING_APPROVALS = 100;

/** Resolves to nothing if a person has approved the call. Otherwise it denies, and asks for approval if need be. */
export async function checkApproval(state: TransactionContext): Promise<Decision | PolicyResult | undefined> {
  const { context, result, tx, subjectKey, claim } = state;
  const fingerprint = keyOf(claim.fingerprint, ...result.approval!.roles.toSorted());
  const call = await shownCall(state);
  const open = await findApprovals(tx, { subjectKey, fingerprint }, context.now);
  // A refusal also stands for the same call through another agent.
  const approval =
    open.find((request) => covers(JSON.parse(request.call) as ShownCall, call)) ??
    open.find(({ status }) => status === "refused");
  return approval ? answerWith(state, approval) : ask(state, fingerprint, call);
}

async function shownCall({ pipeline, context, result, tx }: TransactionContext): Promise<ShownCall> {
  const { subject, action, resource, environment } = result.evaluated!.input;
  const hasLabels = context.revision!.manifest?.labels.length;
  const labels = context.labels ?? (hasLabels ? await readLabels(tx, subject, context.now) : []);
  const concealed = concealAction(pipeline.key, action, context.entry);
  const andRoles = result.approval!.and_roles;
  const call = { subject, action: concealed, resource, environment, grant: result.grant, labels, andRoles };
  // It is compared with stored calls, which have no undefined members.
  return JSON.parse(JSON.stringify(call)) as ShownCall;
}

/** A retry comes later, and maybe on a new connection. All else must be as shown, with no new label. */
function covers(shown: ShownCall, call: ShownCall): boolean {
  const labelsOf = ({ labels, environment }: ShownCall): string[] =>
    (shown.labels ? labels : environment.labels) ?? [];
  const termsOf = ({ subject, action, resource, environment, grant, andRoles }: ShownCall): unknown[] => [
    { ...subject, roles: subject.roles?.toSorted() },
    shown.labels ? { ...environment, time: null, session: null, labels: null } : environment.properties,
    ...[action, resource, grant, andRoles],
  ];
  return (
    labelsOf(call).every((label) => labelsOf(shown).includes(label)) &&
    isDeepStrictEqual(termsOf(shown), termsOf(call))
  );
}

function answerWith(
  state: TransactionContext,
  { id, status, expiresAt, decidedBy }: Pick<Approval, "id" | "status" | "expiresAt" | "decidedBy">,
): PolicyResult | undefined {
  state.context.approval = {
    id,
    status,
    expiresAt: expiresAt.toISOString(),
    decidedBy: decidedBy ?? undefined,
  };
  if (status === "approved") return undefined;
  if (status === "refused") return deny(state, "denied", "an approver refused this call");
  const url = approvalUrl(state.pipeline.publicUrl, id);
  const message = `a person must approve this call (approval ${id}${url ? `, at ${url} ` : ""}); send it again once they have`;
  return deny(state, "approval_required", message);
}

async function ask(
  state: TransactionContext,
  fingerprint: string,
  call: ShownCall,
): Promise<Decision | PolicyResult> {
  const { pipeline, context, result, tx, subjectKey } = state;
  const { now, facets } = context;
  if ((await countPending(tx, now, subjectKey)) >= MAX_PENDING_APPROVALS)
    return deny(
      state,
      "denied",
      `${MAX_PENDING_APPROVALS} of this subject's calls already wait for approval`,
    );
  const { roles, expires } = result.approval!;
  const id = pipeline.recorder.nextId();
  const expiresAt = new Date(now + expires);
  const decision = record(state, answerWith(state, { id, status: "pending", expiresAt, decidedBy: null })!);
  const { decisionId } = decision;
  await askApproval(tx, { id, subjectKey, fingerprint, roles, decisionId, call, facets, expiresAt }, now);
  return decision;
}
