export interface Groups<Item, Result> {
  /** Resolves to what `work` made of the item's whole group. */
  add(item: Item, size?: number): Promise<Result>;
  waiting(): number;
}

interface Group<Item, Result> {
  items: Item[];
  size: number;
  done: Promise<Result>;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Runs `work`, one group at a time, on all that arrived during its last run. No timer holds an item back.
 * A failure also fails the groups behind it, which would otherwise each wait out a time-out of their own.
 */
export function inGroups<Item, Result>(
  work: (items: Item[]) => Promise<Result>,
  most: { items: number; size?: number },
): Groups<Item, Result> {
  const waiting: Group<Item, Result>[] = [];
  let working = false;

  async function workThrough(): Promise<void> {
    for (let group; (group = waiting.shift());) {
      try {
        group.resolve(await work(group.items));
      } catch (error) {
        for (const failed of [group, ...waiting.splice(0)]) failed.reject(error);
      }
    }
    working = false;
  }

  return {
    add(item, size = 0) {
      let group = waiting.at(-1);
      if (!group || group.items.length >= most.items || group.size >= (most.size ?? Infinity))
        waiting.push((group = newGroup()));
      group.items.push(item);
      group.size += size;
      if (!working) setImmediate(() => void workThrough());
      working = true;
      return group.done;
    },
    waiting: () => waiting.reduce((count, group) => count + group.items.length, 0),
  };
}

function newGroup<Item, Result>(): Group<Item, Result> {
  const group = { items: [] as Item[], size: 0 } as Group<Item, Result>;
  group.done = new Promise((resolve, reject) => Object.assign(group, { resolve, reject }));
  return group;
}
