// A request is decoded on the main thread, and may then take many times its size. So a token's large ones take turns.
import { keyedSemaphore } from "../concurrency/semaphore.js";
import { OctroiError } from "../errors.js";

const LARGE_BYTES = 16 << 10;
const DECODED_BYTES = 256 << 10;

const byCaller = keyedSemaphore(DECODED_BYTES);

export function cutOff(): OctroiError {
  return new OctroiError("aborted", "the request was cut off");
}

/** Runs `work` on a request of this size. Results and bundles are not decoded here, and need no turn. */
export function inTurn<T>(
  callerId: string,
  limit: string | number,
  bytes: number,
  isAbandoned: () => boolean,
  work: () => T,
): T | Promise<T> {
  if (bytes <= LARGE_BYTES || limit === "resultBytes" || limit === "bundleBytes") return work();
  return byCaller(callerId, () => (isAbandoned() ? Promise.reject(cutOff()) : work()), bytes);
}
