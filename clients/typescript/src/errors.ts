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

export function messageOf(error: unknown): string {
  return (error as Error | undefined)?.message || codeOf(error) || String(error);
}
