/** Every error code, under its kind. Each API maps a kind to its own status. A released code keeps its meaning. */
interface CodesByKind {
  invalid:
    | "aborted"
    | "altered_bundle"
    | "bundle_replaced"
    | "cases_failed"
    | "delta_bundle"
    | "inexact_number"
    | "invalid_cases"
    | "invalid_cursor"
    | "invalid_data"
    | "invalid_file"
    | "invalid_flags"
    | "invalid_json"
    | "invalid_key"
    | "invalid_listing"
    | "invalid_module"
    | "invalid_policy"
    | "invalid_request"
    | "invalid_revision"
    | "invalid_settings"
    | "invalid_sign_in"
    | "malformed_bundle"
    | "misplaced_settings"
    | "no_case"
    | "not_reproducible"
    | "no_cases"
    | "no_entrypoint"
    | "source_only_bundle"
    | "tests_failed"
    | "too_deep"
    | "too_slow"
    | "truncated_bundle"
    | "unsigned_bundle"
    | "unsupported_builtin"
    | "untrusted_signature"
    | "usage"
    | "warnings"
    | "wrong_encoding";
  unauthenticated: "invalid_subject_token" | "invalid_token";
  forbidden:
    | "bound_token"
    | "cross_tenant"
    | "forbidden"
    | "manifest_active"
    | "not_yours"
    | "own_call"
    | "sign_in_refused"
    | "subject_token_required"
    | "wrong_role";
  not_found:
    | "no_settings"
    | "no_shadow"
    | "unknown_approval"
    | "unknown_block"
    | "unknown_decision"
    | "unknown_profile"
    | "unknown_revision"
    | "unknown_route"
    | "unknown_server"
    | "unknown_session"
    | "unknown_ticket"
    | "unknown_token";
  conflict:
    | "already_completed"
    | "changed_since"
    | "approval_expired"
    | "data_dir_in_use"
    | "earlier_revision"
    | "file_exists"
    | "key_exists"
    | "newer_schema"
    | "not_allowed"
    | "not_pending"
    | "nothing_behind"
    | "nothing_held"
    | "older_replica"
    | "revision_taken"
    | "rule_exists"
    | "server_exists"
    | "ticket_blocked"
    | "ticket_expired"
    | "ticket_spent";
  too_large: "bundle_too_large" | "too_large";
  overloaded: "overloaded";
  unavailable:
    | "internal_error"
    | "no_policy"
    | "not_ready"
    | "opa_missing"
    | "provider_unavailable"
    | "screening_failed"
    | "unavailable"
    | "upstream_failed";
}

export type ErrorKind = keyof CodesByKind;
export type ErrorCode<Kind extends ErrorKind = ErrorKind> = CodesByKind[Kind];

/** An expected failure. `code` is stable API; the message names the cause and, where there is one, the cure. */
export class OctroiError extends Error {
  override readonly name = "OctroiError";

  constructor(
    readonly kind: ErrorKind,
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The text of anything thrown: Wasm hosts and sockets throw more than errors with a message. */
export function messageOf(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  const { message, code } = thrown as { message?: string; code?: string };
  return message || code || JSON.stringify(thrown);
}
