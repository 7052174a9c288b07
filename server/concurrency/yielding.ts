import { pacer } from "./pacer.js";

/** `Promise.allSettled` over `items`, which yields to the event loop whenever starting them has taken `sliceMs`. */
export async function allSettledYielding<Item, Result>(
  items: readonly Item[],
  start: (item: Item) => Promise<Result>,
  sliceMs?: number,
): Promise<PromiseSettledResult<Result>[]> {
  const results: Promise<PromiseSettledResult<Result>>[] = [];
  const pause = pacer(sliceMs);
  for (const item of items) {
    results.push(
      start(item).then(
        (value) => ({ status: "fulfilled", value }),
        (reason: unknown) => ({ status: "rejected", reason }),
      ),
    );
    // An item does most of its work after its first `await`. Waiting here lets that work count against the slice.
    await pause();
  }
  return Promise.all(results);
}
