/** Time that a caller used is forgotten after about this long. */
const MEMORY_MS = 10_000;

/** Keeps each caller's items in order, and serves first the caller that has lately used the least time. */
export interface FairQueue<Item> {
  push(item: Item): void;
  /** Puts items that were taken back at the front. */
  restore(items: Item[]): void;
  /** Each waiting caller's items, in the order in which to serve them. Take items off their start. */
  inTurn(): Item[][];
  charge(callerId: string, ms: number): void;
}

export function fairQueue<Item extends { callerId: string }>(): FairQueue<Item> {
  const waiting = new Map<string, Item[]>();
  const used = new Map<string, number>();
  let forgetAt = 0;
  const itemsOf = (callerId: string) => waiting.get(callerId) ?? waiting.set(callerId, []).get(callerId)!;
  const usedBy = ([item]: Item[]) => used.get(item!.callerId) ?? 0;

  return {
    push: (item) => void itemsOf(item.callerId).push(item),
    restore(items) {
      for (const item of items.toReversed()) itemsOf(item.callerId).unshift(item);
    },
    inTurn() {
      if (performance.now() > forgetAt) {
        used.clear();
        forgetAt = performance.now() + MEMORY_MS;
      }
      for (const [callerId, items] of waiting) if (items.length === 0) waiting.delete(callerId);
      return [...waiting.values()].sort((a, b) => usedBy(a) - usedBy(b));
    },
    charge: (callerId, ms) => void used.set(callerId, (used.get(callerId) ?? 0) + ms),
  };
}
