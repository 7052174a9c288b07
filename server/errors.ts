/** Every error code and its meaning, by kind. Each API maps a kind to its own status. A released code keeps its meaning. */
export const ERRORS = {
  invalid: {
    aborted: "The client cut the request off.",
    altered_bundle: "A file was added, changed or removed after the bundle was signed.",
    bundle_replaced: "The bundle in the database is not the one that was pushed.",
    cases_failed: "A policy case did not get the answer that it expects.",
    delta_bundle: "The bundle is a delta (patch.json). Push a whole one.",
    inexact_number: "A number would lose digits when it is read.",
    invalid_cases: "A file of policy cases is malformed.",
    invalid_cursor: "The cursor is not one that a search or an export returned.",
    invalid_data: "The bundle's data can't be loaded.",
    invalid_file: "A file that the command was given can't be used.",
    invalid_json: "The body is not JSON in UTF-8.",
    invalid_key: "A signing or public key can't be used.",
    invalid_listing: "The MCP server lists a tool with no name, or one name twice.",
    invalid_module: "The bundle's Wasm can't be loaded.",
    invalid_policy: "The policy folder can't be read, or its Rego does not compile.",
    invalid_request: "A field or header is missing or wrong.",
    invalid_revision: "The bundle's revision is not a valid name.",
    invalid_settings: "The settings or the configuration are wrong, or the pack is of another version.",
    invalid_sign_in: "The sign-in expired or does not match this browser.",
    malformed_bundle: "The archive is not a well-formed bundle.",
    misplaced_settings: "Settings are in a file that the build would not read.",
    no_case: "The recorded decision can't be made into a policy case.",
    no_cases: "There are no policy cases to run.",
    no_entrypoint: "The bundle has no entrypoint for what was asked.",
    not_reproducible: "The recorded call can't be tried again as it was sent.",
    source_only_bundle: "The bundle has no policy.wasm.",
    tests_failed: "The policy's Rego tests fail.",
    too_deep: "The JSON nests deeper than the limit.",
    too_slow: "The request took too long to arrive.",
    truncated_bundle: "The archive ends too soon.",
    unsafe_policy: "The policy has a finding that is an error, and is not accepted.",
    unsigned_bundle: "The bundle is not signed.",
    unsupported_builtin: "The policy calls a built-in that the service does not supply.",
    untrusted_signature: "No trusted key made the bundle's signature.",
    usage: "The command's arguments don't fit together.",
    warnings: "The policy has warnings, and --strict was given.",
    wrong_encoding: "The database's encoding is not UTF-8.",
  },
  unauthenticated: {
    invalid_subject_token: "The subject's token did not verify.",
    invalid_token: "The caller's token is missing, unknown, expired or revoked, or its sign-in has ended.",
  },
  forbidden: {
    bound_token: "OPA's API takes no caller that is bound to a tenant, server or subject.",
    cross_tenant: "The request names a tenant that is not the caller's.",
    forbidden: "The caller's role or bindings don't permit this.",
    manifest_active: "OPA's API is closed while the active bundle has a manifest.",
    not_yours: "Another caller got that decision or redeemed its ticket.",
    own_call: "Nobody approves their own call.",
    sign_in_refused: "The person who signed in may not use Octroi.",
    subject_token_required: "OPA's API is closed, since the service requires a subject token.",
    wrong_role: "The approver lacks the role that this approval asks for.",
  },
  not_found: {
    no_settings: "The named policy folder or settings file does not exist.",
    no_shadow: "No shadow bundle is running.",
    unknown_approval: "No approval has that id.",
    unknown_block: "No block that the caller may lift has that id, or it has already ended.",
    unknown_decision: "No decision has that id.",
    unknown_profile: "No profile has that name.",
    unknown_revision: "No stored bundle has that revision.",
    unknown_route: "The API has no such method and path.",
    unknown_server: "The settings list no such server.",
    unknown_session: "No console session matches.",
    unknown_ticket: "No allowed call has that ticket.",
    unknown_token: "No token has that id.",
  },
  conflict: {
    already_completed: "The call's outcome is already on the record.",
    approval_expired: "The approval has expired.",
    changed_since: "The active or shadow bundle is no longer the one expected.",
    data_dir_in_use: "Another process has the data folder open.",
    earlier_revision: "The pushed revision was active before. Activate it by name.",
    file_exists: "The command would overwrite a file.",
    key_exists: "The command would overwrite a key.",
    newer_schema: "A later release has migrated the database.",
    not_allowed: "That decision was a deny, so it has no outcome.",
    not_pending: "The approval was already answered, voided or ended.",
    nothing_behind: "There is no earlier bundle to roll back to, or to compare with.",
    nothing_held: "The call holds no idempotency key to release.",
    revision_taken: "A bundle with other content has that revision.",
    rule_exists: "The settings already have a rule with the id of one in the profile.",
    server_exists: "The settings already have that server.",
    ticket_blocked: "A block has voided the ticket.",
    ticket_expired: "The ticket has expired. Ask for a new decision.",
    ticket_spent: "The ticket was already redeemed.",
  },
  too_large: {
    bundle_too_large: "The bundle unpacks to more than the limit.",
    not_compared: "The two bundles take too long, or too much memory, for the service to compare.",
    too_large: "The request or the result is over a limit.",
  },
  overloaded: {
    overloaded: "Too many requests are in progress. Try again shortly.",
  },
  unavailable: {
    internal_error: "The service failed. Its log has the cause.",
    no_policy: "No bundle is active.",
    not_ready: "The replica can't decide yet.",
    opa_missing: "The command needs opa, which is not on the PATH.",
    provider_unavailable: "The identity provider did not answer.",
    screening_failed: "The result could not be screened, so it is withheld.",
    unavailable: "The service or its database can't be reached.",
  },
};

export type ErrorKind = keyof typeof ERRORS;
export type ErrorCode = { [Kind in ErrorKind]: keyof (typeof ERRORS)[Kind] }[ErrorKind];

const KINDS = Object.keys(ERRORS) as ErrorKind[];

/** An expected failure. `code` is stable API; the message names the cause and, where there is one, the cure. */
export class OctroiError extends Error {
  override readonly name = "OctroiError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  get kind(): ErrorKind {
    return KINDS.find((kind) => this.code in ERRORS[kind])!;
  }
}

export { messageOf } from "../clients/typescript/src/errors.js";
