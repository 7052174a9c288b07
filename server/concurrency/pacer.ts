import { setImmediate } from "node:timers/promises";

const SLICE_MS = 5;

/** Await the result between the steps of a long job. It lets waiting decisions run every few milliseconds. */
export function pacer(): () => Promise<void> {
  let sliceEnds = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < sliceEnds) return;
    await setImmediate();
    sliceEnds = performance.now() + SLICE_MS;
  };
}
