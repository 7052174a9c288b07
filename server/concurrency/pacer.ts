import { setImmediate } from "node:timers/promises";

/** Await the result between the steps of a long job. It lets waiting decisions run every few milliseconds. */
export function pacer(sliceMs = 5): () => Promise<void> {
  let sliceEnds = performance.now() + sliceMs;
  return async () => {
    if (performance.now() < sliceEnds) return;
    await setImmediate();
    sliceEnds = performance.now() + sliceMs;
  };
}
