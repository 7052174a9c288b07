// Why a call was allowed or denied. A policy may also give codes of its own.

/** The codes that the service and the pack give, each with its meaning. They are stable API. */
export const REASONS = {
  granted: "The policy allows the call.",
  observed:
    "Allowed with no grant or no listing, because the server only observes. The would-be denial follows it.",
  denied: "A deny rule, the policy or an approver said no.",
  no_grant: "No grant covers the roles, the capability and the targets.",
  unknown_tool: "The manifest doesn't list the tool, or its pin has changed.",
  invalid_request: "An item of a batch could not be read.",
  invalid_arguments: "The arguments don't fit the tool's schema.",
  invalid_target: "A path, URL, email address, command or SQL statement is missing or can't be read safely.",
  secret_in_arguments: "The arguments hold a secret or a canary.",
  masked_content: "The call would write a mask or a cut mark to a file.",
  unauthenticated: "The subject is missing or unverified, or contradicts the caller's binding.",
  cross_tenant: "The call names another tenant.",
  too_sensitive: "A target is classified above the grant's `max_sensitivity`.",
  outside_hours: "The call is outside the grant's `hours`.",
  destination_denied: "The URL or the recipient is not granted.",
  statement_denied: "The SQL statement is not granted.",
  command_denied: "A command, or a file or URL that it names, is not granted.",
  approval_required: "A person must agree first.",
  confirm_required: "Neither an allow nor a deny: the call may run if the person at the keyboard agrees.",
  cannot_confirm: "The grant needs the person at the keyboard to agree, and the enforcer can't ask.",
  no_sandbox: "The grant requires a sandbox, and the call has none, or one that is less strict.",
  outside_sandbox: "The grant requires a sandbox, and a part of the command is let out of it.",
  budget_exhausted: "The grant's budget is spent.",
  tainted: "The grant excludes a label that the subject carries.",
  expired: "The same `requestId` was sent again after its allow had expired.",
  duplicate: "The same call has already run.",
  answer_too_large:
    "The same call has already run, and its result does not fit in this batch's answer. Send the call alone.",
  in_progress: "The same call was already allowed, and its outcome is not known yet.",
  blocked: "A responder's block stops the call.",
  no_policy: "No bundle is active, or it has no rule to decide with.",
  policy_error: "The policy failed, ran out of time or memory, or returned a malformed decision.",
  invalid_token: "From a client: its own token is unknown, expired or revoked, or its sign-in has ended.",
  too_complex: "Checking the arguments took more time or memory than one call may use.",
  unavailable: "The replica can't confirm its policy, or the client could not get an answer.",
  answered: "Through OPA's API only: the rule's value is not a permission.",
  no_entrypoint: "Through OPA's API only: the bundle has no entrypoint at or above the path.",
  manifest_active:
    "In a shadow or a replay only: the candidate has a manifest, so it would refuse OPA's API.",
} as const;

export type ReasonCode = keyof typeof REASONS;

/** A reason that the service itself gives. */
export interface ServiceReason {
  code: ReasonCode;
  message: string;
}
