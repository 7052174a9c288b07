export interface Memory<T> {
  get(key: string): T | undefined;
  /** An entry takes `size` of the capacity, on behalf of its `owner`. */
  set(key: string, value: T, size?: number, owner?: string): void;
  delete(key: string): void;
}

interface Share {
  owner: string;
  keys: Set<string>;
  size: number;
}

/** A bounded map whose entries expire. When it is full, the owner that holds the most loses its oldest entry. */
export function createMemory<T>(capacity: number, lifetimeMs: number): Memory<T> {
  const entries = new Map<string, { value: T; until: number; size: number; share: Share }>();
  const shares = new Map<string, Share>();
  let total = 0;

  function forget(key: string): void {
    const entry = entries.get(key);
    if (!entry) return;
    const { size, share } = entry;
    entries.delete(key);
    share.keys.delete(key);
    share.size -= size;
    total -= size;
    if (share.keys.size === 0) shares.delete(share.owner);
  }

  return {
    get(key) {
      const entry = entries.get(key);
      return entry && entry.until > Date.now() ? entry.value : undefined;
    },
    set(key, value, size = 1, owner = "") {
      forget(key);
      for (const [oldest, { until }] of entries) {
        if (until > Date.now()) break;
        forget(oldest);
      }
      const share = shares.get(owner) ?? { owner, keys: new Set<string>(), size: 0 };
      shares.set(owner, share);
      entries.set(key, { value, until: Date.now() + lifetimeMs, size, share });
      share.keys.add(key);
      share.size += size;
      for (total += size; total > capacity;) {
        const largest = [...shares.values()].reduce((a, b) => (b.size > a.size ? b : a));
        forget(largest.keys.values().next().value!);
      }
    },
    delete: forget,
  };
}
