// Reaching an identity provider, which may be down.
import { messageOf, OctroiError } from "../errors.js";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export function providerDown(what: string, error: unknown): OctroiError {
  const cause = messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error);
  return new OctroiError("provider_unavailable", `${what} (${cause}): try again shortly`);
}

/** Callers share one run of `work`. After a failure they get that failure, for a pause that doubles each time. */
export function withBackoff<T>(
  work: () => Promise<T>,
  monotonic = () => performance.now(),
): () => Promise<T> {
  let running: Promise<T> | undefined;
  let retryAt = Infinity;
  let failures = 0;
  return () => {
    if (running && monotonic() < retryAt) return running;
    retryAt = Infinity;
    running = work();
    running.then(
      () => ([running, failures] = [undefined, 0]),
      () => (retryAt = monotonic() + Math.min(FIRST_PAUSE_MS * 2 ** failures++, LONGEST_PAUSE_MS)),
    );
    return running;
  };
}
