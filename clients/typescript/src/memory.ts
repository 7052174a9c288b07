export interface Memory<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): void;
  delete(key: string): void;
}

/** A bounded map whose entries expire. */
export function createMemory<T>(capacity: number, lifetimeMs: number): Memory<T> {
  const entries = new Map<string, { value: T; until: number }>();
  return {
    get(key) {
      const entry = entries.get(key);
      return entry && entry.until > Date.now() ? entry.value : undefined;
    },
    set(key, value) {
      entries.delete(key);
      for (const [oldest, { until }] of entries) {
        if (entries.size < capacity && until > Date.now()) break;
        entries.delete(oldest);
      }
      entries.set(key, { value, until: Date.now() + lifetimeMs });
    },
    delete: (key) => void entries.delete(key),
  };
}
