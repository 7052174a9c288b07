/** What kind of refusal an error is. Each API maps a kind to its own status. */
export type ErrorKind =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "too_large"
  | "overloaded"
  | "unavailable";

/** An expected failure. `code` is stable API; the message names the cause and, where there is one, the cure. */
export class OctroiError extends Error {
  override readonly name = "OctroiError";

  constructor(
    readonly kind: ErrorKind,
    readonly code: string,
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
