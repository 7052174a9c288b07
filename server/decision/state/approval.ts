import { isDeepStrictEqual } from "node:util";
import { parsePayload } from "../../audit/compact.js";
import { withoutMembers } from "../../json/pointer.js";
import {
  type Approval,
  approvalUrl,
  askApproval,
  countPending,
  findApprovals,
  type ShownCall,
  shownIn,
} from "../../state/approvals.js";
import { keyOf } from "../../state/keys.js";
import { readLabels } from "../../state/labels.js";
import { settleRequests, useLasting } from "../../state/lasting.js";
import { asKept } from "../record.js";
import { type ApprovalTerms, denial } from "../result.js";
import type { CallVerdict } from "../steps.js";
import type { LockedCall } from "./step.js";

const MAX_PENDING_APPROVALS = 100;

/** Allows only a call that a person has approved, or whose grant they have opened. If nobody was asked yet, it asks. */
export async function findOrAskApproval(locked: LockedCall, terms: ApprovalTerms): Promise<CallVerdict> {
  const { recording, tx, asked, subjectKey, claim } = locked;
  const { now, facets } = asKept(asked, locked.policy.kept!);
  const { roles } = terms;
  const fingerprint = keyOf(claim.fingerprint, ...roles.toSorted());
  const call = await shownCall(locked, terms);
  const open = await findApprovals(tx, { subjectKey, fingerprint }, now);
  // A refusal stands for the same call through any agent.
  const same = open.filter((request) => covers(shownIn(request), call));
  const answered =
    open.find(({ status }) => status === "refused") ?? same.find(({ status }) => status === "approved");
  if (answered) return verdictOf(locked, answered);
  const lasting =
    call.opens && (await useLasting(tx, { subjectKey, roles, facets, opening: call.opens }, now));
  if (lasting) {
    await settleRequests(tx, same, lasting);
    return verdictOf(locked, lasting);
  }
  // A request that shows an older form of the grant can't open it, so another is made.
  const waiting = same.find((request) => shownIn(request).opens?.digest === call.opens?.digest);
  if (waiting) return verdictOf(locked, waiting);

  if ((await countPending(tx, now, subjectKey)) >= MAX_PENDING_APPROVALS)
    return denial("denied", `${MAX_PENDING_APPROVALS} of this subject's calls already wait for approval`);
  const [id, decisionId] = [recording.recorder.nextId(), recording.recorder.nextId()];
  const expiresAt = new Date(now + terms.expires);
  await askApproval(tx, { id, subjectKey, fingerprint, roles, decisionId, call, facets, expiresAt }, now);
  return { ...verdictOf(locked, { id, status: "pending", expiresAt, decidedBy: null }), decisionId };
}

async function shownCall(
  { tx, policy }: LockedCall,
  { and_roles: andRoles, lasts }: ApprovalTerms,
): Promise<ShownCall> {
  const { revision, facts, grant } = policy;
  const labels =
    facts.labels ??
    (revision.manifest?.labels.length ? await readLabels(tx, policy.call.subject, facts.now) : []);
  const { input, withheld = [] } = parsePayload(policy.kept!.payload);
  const { subject, action, resource, environment, targets } = input!;
  // The signed settings bound it, whatever a bundle's own Rego says.
  const opens = lasts && grant && !andRoles ? revision.manifest?.openings.get(grant) : undefined;
  const call = {
    subject,
    action: { ...action, arguments: action.arguments && withoutMembers(action.arguments, withheld) },
    resource,
    environment,
    grant,
    labels,
    andRoles,
    withheld,
    targets,
    opens,
  };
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
    // One with no `withheld` shows all the defaults, and its fingerprint has matched those.
    shown.withheld ? action : { ...action, arguments: null },
    ...[resource, grant, andRoles],
  ];
  return (
    labelsOf(call).every((label) => labelsOf(shown).includes(label)) &&
    isDeepStrictEqual(termsOf(shown), termsOf(call))
  );
}

function verdictOf(
  { recording, policy }: LockedCall,
  { id, status, expiresAt, decidedBy }: Pick<Approval, "id" | "status" | "expiresAt" | "decidedBy">,
): CallVerdict {
  const approval = { id, status, expiresAt: expiresAt.toISOString(), decidedBy: decidedBy ?? undefined };
  if (status === "approved" || status === "lasting")
    return { effect: "allow", reasons: policy.reasons, approval };
  if (status === "refused") return { ...denial("denied", "an approver refused this call"), approval };
  const url = approvalUrl(recording.publicUrl, id);
  const message = `a person must approve this call (approval ${id}${url ? `, at ${url} ` : ""}); send it again once they have`;
  return { ...denial("approval_required", message), effect: "approval", approval };
}
