// Lets the calls that wait for one lock share a transaction, and so a commit.
import type { RecordedTransaction, Transact } from "./transactions.js";

const MAX_SHARERS = 32;

type Work<T> = (tx: RecordedTransaction) => Promise<T>;

interface Group {
  works: Work<unknown>[];
  requestIds: Set<string | undefined>;
  results: Promise<unknown[]>;
}

/**
 * Like `Transact`. Each `work` runs alone, in order, and sees the state that those before it left, but not their rows
 * on the record. So two tries of one request never share. If one fails, all do.
 */
export type Share = <T>(lockName: string, work: Work<T>, callerId: string, requestId?: string) => Promise<T>;

export function sharing(transact: Transact): Share {
  /** The groups whose transactions have not begun. */
  const waiting = new Map<string, Group>();

  function startGroup(key: string, lockName: string, callerId: string): Group {
    const works: Work<unknown>[] = [];
    const close = (): void => void (waiting.get(key)?.works === works && waiting.delete(key));
    async function runAll(tx: RecordedTransaction): Promise<unknown[]> {
      close();
      const results = [];
      for (const work of works) results.push(await work(tx));
      return results;
    }
    const results = transact(lockName, runAll, callerId).finally(close);
    const group: Group = { works, requestIds: new Set(), results };
    waiting.set(key, group);
    return group;
  }

  return async <T>(lockName: string, work: Work<T>, callerId: string, requestId?: string) => {
    const key = `${lockName} ${callerId}`;
    let group = waiting.get(key);
    if (!group || group.works.length >= MAX_SHARERS || (requestId && group.requestIds.has(requestId)))
      group = startGroup(key, lockName, callerId);
    group.requestIds.add(requestId);
    const place = group.works.push(work) - 1;
    return (await group.results)[place] as T;
  };
}
