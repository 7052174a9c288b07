interface Queue {
  used: number;
  waiting: [weight: number, start: () => void][];
}

/** Runs each key's tasks in order, as many at a time as weigh at most `limit`. A heavier task runs alone. */
export function keyedSemaphore(limit: number) {
  const queues = new Map<string, Queue>();

  function startWaiting(queue: Queue): void {
    while (queue.waiting[0] && (queue.used === 0 || queue.used + queue.waiting[0][0] <= limit)) {
      const [weight, start] = queue.waiting.shift()!;
      queue.used += weight;
      start();
    }
  }

  return async <T>(key: string, task: () => T | Promise<T>, weight = 1): Promise<T> => {
    const queue = queues.get(key) ?? { used: 0, waiting: [] };
    queues.set(key, queue);
    await new Promise<void>((start) => {
      queue.waiting.push([weight, start]);
      startWaiting(queue);
    });
    try {
      return await task();
    } finally {
      queue.used -= weight;
      startWaiting(queue);
      if (queue.used === 0) queues.delete(key);
    }
  };
}
