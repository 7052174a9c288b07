import { setImmediate } from "node:timers/promises";

/** Await the result between the steps of a long job. It lets waiting decisions run every few milliseconds. */
export function pacer(sliceMs = 5): () => Promise<void> | undefined {
  let sliceEnds = performance.now() + sliceMs;
  const resume = () => void (sliceEnds = performance.now() + sliceMs);
  return () => (performance.now() < sliceEnds ? undefined : setImmediate().then(resume));
}
