/** Runs one task at a time. Each key's tasks keep their order, and the key that was just served goes to the back. */
export function roundRobin(): <T>(key: string, task: () => Promise<T>) => Promise<T> {
  /** In the order in which the keys will be served. The first key has the running task. */
  const waiting = new Map<string, (() => void)[]>();

  function serveNext(served: string): void {
    const others = waiting.get(served)!;
    waiting.delete(served);
    if (others.length > 0) waiting.set(served, others);
    waiting.values().next().value?.shift()!();
  }

  return async (key, task) => {
    const isIdle = waiting.size === 0;
    if (!waiting.has(key)) waiting.set(key, []);
    if (!isIdle) await new Promise<void>((resolve) => waiting.get(key)!.push(resolve));
    try {
      return await task();
    } finally {
      serveNext(key);
    }
  };
}
