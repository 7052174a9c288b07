// Rows that commit together with a change of state, under a lock.
import { OctroiError } from "../../errors.js";
import { lockNamed, type Queryable } from "../../store/database.js";
import { keyedSemaphore } from "../../concurrency/semaphore.js";
import { appendChained, type Chained, chainRows, type Head } from "../chain.js";
import type { Row } from "../row.js";
import type { WriterOptions } from "./options.js";

/** A transaction whose rows on the record commit with its other changes, or not at all. */
export interface RecordedTransaction extends Queryable {
  /** Adds a row to the commit. Its id must be made inside this transaction. */
  record(row: Row): void;
}

export type Transact = <T>(
  lockName: string,
  work: (tx: RecordedTransaction) => Promise<T>,
  callerId?: string,
) => Promise<T>;

const CALLER_TRANSACTIONS = 8;

export function transactions(options: WriterOptions): Transact {
  const idleChains: Head[] = [];
  // Callers of one lock wait here, not on a connection each, so a busy subject can't hold up the others.
  const byLock = keyedSemaphore(1);
  // Limits each token's transactions, so that one token with many subjects can't take every connection.
  const byCaller = keyedSemaphore(CALLER_TRANSACTIONS);

  async function run<T>(lockName: string, work: (tx: RecordedTransaction) => Promise<T>): Promise<T> {
    const rows: Row[] = [];
    let chained: Chained | undefined;
    let started = 0;
    try {
      const result = await options.store.state.transaction(async (tx) => {
        const value = await work({
          query: (sql, values) => tx.query(sql, values),
          record: (row) => rows.push(row),
        });
        started = performance.now();
        if (rows.length === 0) return value;
        chained = chainRows(options.key, takeChain(idleChains, rows[0]!), rows);
        await appendChained(tx, chained);
        return value;
      }, lockNamed(lockName));
      if (chained) {
        idleChains.push(chained.heads.at(-1)!);
        options.onCommit(chained, (performance.now() - started) / 1000);
      }
      return result;
    } catch (error) {
      if (error instanceof OctroiError && error.kind === "unavailable") options.onFailure(error);
      throw error;
    }
  }

  return (lockName, work, callerId = "") => {
    const deadline = performance.now() + options.timeoutMs;
    const take = (): ReturnType<typeof work> => {
      if (performance.now() < deadline) return run(lockName, work);
      throw new OctroiError("overloaded", "too many calls of one subject or caller are waiting: try again");
    };
    return byLock(lockName, () => byCaller(callerId, take));
  };
}

/** Takes an idle chain for one transaction. It is returned only after a confirmed commit. */
function takeChain(idle: Head[], first: Row): Head | undefined {
  // A transaction that began before midnight can't continue a chain that began after.
  const index = idle.findLastIndex(({ chain }) => chain < first.id);
  return index < 0 ? undefined : idle.splice(index, 1)[0];
}
