// Sharing time between callers.
import { setImmediate } from "node:timers/promises";

const TURN_MS = 5;

/** `Promise.allSettled` over `items`, but it lets other callers in whenever starting them has held the thread too long. */
export async function settleInTurns<Item, Result>(
  items: readonly Item[],
  start: (item: Item) => Promise<Result>,
  turnMs = TURN_MS,
): Promise<PromiseSettledResult<Result>[]> {
  const results: Promise<PromiseSettledResult<Result>>[] = [];
  let turnEnds = performance.now() + turnMs;
  for (const item of items) {
    results.push(
      start(item).then(
        (value) => ({ status: "fulfilled", value }),
        (reason: unknown) => ({ status: "rejected", reason }),
      ),
    );
    // An item does most of its work after its first `await`, so those already started get a step here.
    await Promise.resolve();
    if (performance.now() < turnEnds) continue;
    await setImmediate();
    turnEnds = performance.now() + turnMs;
  }
  return Promise.all(results);
}

export type Turns = <T>(key: string, work: () => Promise<T>) => Promise<T>;

/** First come, first served, and `atOnce` of each key at a time. */
export function takingTurns(atOnce: number): Turns {
  const lines = new Map<string, { present: number; waiting: (() => void)[] }>();
  return async (key, work) => {
    const line = lines.get(key) ?? { present: 0, waiting: [] };
    lines.set(key, line);
    if (++line.present > atOnce) await new Promise<void>((resolve) => line.waiting.push(resolve));
    try {
      return await work();
    } finally {
      if (--line.present === 0) lines.delete(key);
      line.waiting.shift()?.();
    }
  };
}
