/** Runs at most `limit` tasks of each key at a time, in the order of their arrival. */
export function keyedSemaphore(limit: number): <T>(key: string, task: () => Promise<T>) => Promise<T> {
  const queues = new Map<string, { size: number; waiting: (() => void)[] }>();
  return async (key, task) => {
    const queue = queues.get(key) ?? { size: 0, waiting: [] };
    queues.set(key, queue);
    if (++queue.size > limit) await new Promise<void>((resolve) => queue.waiting.push(resolve));
    try {
      return await task();
    } finally {
      if (--queue.size === 0) queues.delete(key);
      queue.waiting.shift()?.();
    }
  };
}
