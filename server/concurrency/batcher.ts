export interface Batcher<Item, Result> {
  /** Resolves to what `work` made of the item's whole batch. */
  add(item: Item, size?: number): Promise<Result>;
  waiting(): number;
}

interface Batch<Item, Result> {
  items: Item[];
  size: number;
  done: Promise<Result>;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Runs `work`, one batch at a time, on all that arrived during its last run. No timer holds an item back.
 * An idle batcher starts at the end of the tick. Once `startAt` items wait, it starts after the current event, so
 * that one request's items stay together and the next request's work overlaps theirs.
 * A failure also fails the batches behind it, which would otherwise each wait out a time-out of their own.
 */
export function createBatcher<Item, Result>(
  work: (items: Item[]) => Promise<Result>,
  limits: { items: number; size?: number; startAt?: number },
): Batcher<Item, Result> {
  const waiting: Batch<Item, Result>[] = [];
  let working = false;

  async function drain(): Promise<void> {
    if (working) return;
    working = true;
    for (let batch; (batch = waiting.shift());) {
      try {
        batch.resolve(await work(batch.items));
      } catch (error) {
        for (const failed of [batch, ...waiting.splice(0)]) failed.reject(error);
      }
    }
    working = false;
  }

  return {
    add(item, size = 0) {
      let batch = waiting.at(-1);
      if (!batch || batch.items.length >= limits.items || batch.size >= (limits.size ?? Infinity))
        waiting.push((batch = newBatch()));
      batch.items.push(item);
      batch.size += size;
      if (batch.items.length === limits.startAt) process.nextTick(() => void drain());
      else if (!working && batch.items.length === 1) setImmediate(() => void drain());
      return batch.done;
    },
    waiting: () => waiting.reduce((count, batch) => count + batch.items.length, 0),
  };
}

function newBatch<Item, Result>(): Batch<Item, Result> {
  const batch = { items: [] as Item[], size: 0 } as Batch<Item, Result>;
  batch.done = new Promise((resolve, reject) => Object.assign(batch, { resolve, reject }));
  return batch;
}
