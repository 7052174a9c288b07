/** A call that failed. `code` is the service's own, or `unavailable` when no usable answer came. */
export class ServiceError extends Error {
  override readonly name = "ServiceError";

  constructor(
    readonly code: string,
    message: string,
    /** What a caller can do: `retry` later or elsewhere, `mend` (correct the invalid request), or `stop`. */
    readonly remedy: "retry" | "mend" | "stop",
  ) {
    super(message);
  }
}

export function unavailable(message: string): ServiceError {
  return new ServiceError("unavailable", message, "retry");
}

export function invalidRequest(message: string): ServiceError {
  return new ServiceError("invalid_request", message, "mend");
}

export function remedyFor(error: unknown): ServiceError["remedy"] {
  return error instanceof ServiceError ? error.remedy : "stop";
}

export function isInvalidRequest(error: unknown): boolean {
  return remedyFor(error) === "mend";
}

export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** The text of anything thrown: Wasm hosts and sockets throw more than errors with a message. */
export function messageOf(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  const { message, code } = thrown as { message?: string; code?: string };
  return message || code || JSON.stringify(thrown);
}
