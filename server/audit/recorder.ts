import { hash } from "node:crypto";
import { OctroiError } from "../errors.js";
import type { Queryable, Store } from "../store/database.js";
import type { Clock } from "../time/clock.js";
import { takingTurns } from "../time/turns.js";
import { appendRows, type Head } from "./chain.js";
import { idSource } from "./id.js";
import type { AuditKey } from "./key.js";
import type { Row } from "./row.js";

/** A transaction whose rows on the record commit with its other changes, or not at all. */
export interface RecordedTransaction extends Queryable {
  /** Takes a row whose id was made inside this transaction. */
  record(row: Row): void;
}

export interface Recorder {
  /** A new id. Append its row with no `await` between, so that a group's rows are in the order of their ids. */
  readonly nextId: () => string;
  /** Resolves once the row is committed, together with all that arrived during the last commit. */
  append(row: Row): Promise<void>;
  /** Runs `work` while no other transaction on any replica holds the lock of this name. */
  transact<T>(lockName: string, work: (tx: RecordedTransaction) => Promise<T>, callerId?: string): Promise<T>;
  /** How many rows wait for the next group commit. */
  queued(): number;
}

export interface RecorderOptions {
  store: Store;
  key: AuditKey;
  clock: Clock;
  /** The longest that a transaction waits for its turn. */
  timeoutMs: number;
  onCommit(heads: Head[], rows: number, seconds: number): void;
  onFailure(error: unknown): void;
}

const CALLER_TRANSACTIONS = 8;
const MAX_GROUP_ROWS = 1000;
const MAX_GROUP_LENGTH = 4 << 20;

interface Group {
  rows: Row[];
  length: number;
  committed: Promise<void>;
  resolve(): void;
  reject(error: unknown): void;
}

function newGroup(): Group {
  const group = { rows: [] as Row[], length: 0 } as Group;
  group.committed = new Promise((resolve, reject) => Object.assign(group, { resolve, reject }));
  return group;
}

export function createRecorder(options: RecorderOptions): Recorder {
  return { nextId: idSource(options.clock), ...groupCommits(options), transact: transactions(options) };
}

function groupCommits(options: RecorderOptions): Pick<Recorder, "append" | "queued"> {
  const waiting: Group[] = [];
  let tail: Head | undefined;
  let writing = false;

  async function writeWaiting(): Promise<void> {
    for (let group; (group = waiting.shift());) {
      const started = performance.now();
      try {
        const heads = await appendRows(options.store.record, options.key, tail, group.rows);
        tail = heads.at(-1);
        options.onCommit(heads, group.rows.length, (performance.now() - started) / 1000);
        group.resolve();
      } catch (error) {
        // The commit may have landed all the same, so the chain's end is unknown: the next one starts anew.
        tail = undefined;
        options.onFailure(error);
        for (const failed of [group, ...waiting.splice(0)]) failed.reject(error);
      }
    }
    writing = false;
  }

  return {
    append(row) {
      let group = waiting.at(-1);
      if (!group || group.rows.length >= MAX_GROUP_ROWS || group.length >= MAX_GROUP_LENGTH) {
        waiting.push((group = newGroup()));
      }
      group.rows.push(row);
      group.length += row.body.length + (row.payload?.length ?? 0);
      if (!writing) setImmediate(() => void writeWaiting());
      writing = true;
      return group.committed;
    },
    queued: () => waiting.reduce((count, group) => count + group.rows.length, 0),
  };
}

function transactions(options: RecorderOptions): Recorder["transact"] {
  const idleChains: Head[] = [];
  // Callers of one lock wait here, not on a connection each, so a busy subject can't hold up the others.
  const byLock = takingTurns(1);
  // Nor can one token's many subjects fill the line for a connection.
  const byCaller = takingTurns(CALLER_TRANSACTIONS);

  async function run<T>(lockName: string, work: (tx: RecordedTransaction) => Promise<T>): Promise<T> {
    const rows: Row[] = [];
    let heads: Head[] = [];
    let started = 0;
    const lock = hash("sha256", lockName, "buffer").readBigInt64BE();
    try {
      const result = await options.store.state.transaction(async (tx) => {
        const value = await work({
          query: (sql, values) => tx.query(sql, values),
          record: (row) => rows.push(row),
        });
        started = performance.now();
        if (rows.length > 0) heads = await appendRows(tx, options.key, takeChain(idleChains, rows[0]!), rows);
        return value;
      }, lock);
      if (rows.length > 0) {
        idleChains.push(heads.at(-1)!);
        options.onCommit(heads, rows.length, (performance.now() - started) / 1000);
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
      throw new OctroiError(
        "overloaded",
        "overloaded",
        "too many calls of one subject or token are waiting: try again",
      );
    };
    return byLock(lockName, () => byCaller(callerId, take));
  };
}

/** A chain serves one transaction at a time. It is put back only after a commit that is known to have landed. */
function takeChain(idle: Head[], first: Row): Head | undefined {
  // A transaction that began before midnight can't continue a chain that began after.
  const index = idle.findLastIndex(({ chain }) => chain < first.id);
  return index < 0 ? undefined : idle.splice(index, 1)[0];
}
