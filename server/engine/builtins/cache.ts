const MAX_KEY_LENGTH = 16_384;

/** Remembers up to `size` results, dropping the oldest first. Keys may come from a caller's input. */
export function cached<T extends object>(size: number, make: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>();
  return (key) => {
    const known = results.get(key);
    if (known) return known;
    const result = make(key);
    if (key.length <= MAX_KEY_LENGTH) results.set(key, result);
    if (results.size > size) results.delete(results.keys().next().value!);
    return result;
  };
}
