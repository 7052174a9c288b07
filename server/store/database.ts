import { hash } from "node:crypto";
import { messageOf, OctroiError } from "../errors.js";

export interface Queryable {
  /** One statement, at READ COMMITTED. A `bigint` comes back as a number, a `timestamptz` as a Date. */
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Queryable {
  /** Several statements with no parameters. Resolves to the last one's rows. */
  script<Row>(sql: string): Promise<Row[]>;
}

export interface Database extends Queryable {
  /** Commits if `work` resolves. With a `lock`, it first waits for any transaction that holds the same. */
  transaction<T>(work: (tx: Transaction) => Promise<T>, lock?: bigint): Promise<T>;
}

/** One database behind several pools, so that no kind of work can use up another's connections. */
export interface Store {
  /** Batched writes to the record, and the replica's heartbeat. */
  record: Database;
  /** Transactions that read or change state. */
  state: Database;
  /** Searches and other reads that may take long. */
  reports: Database;
  /** Migrations and pruning, with no time limit. */
  owner: Database;
  /** Runs, as the owner, a statement that no transaction may contain, such as one with CONCURRENTLY. */
  outsideTransaction(sql: string): Promise<void>;
  /** Calls `onNotice` on each NOTIFY. A notice can be missed, so a listener must poll as well. */
  listen(channel: string, onNotice: () => void): void;
  close(): Promise<void>;
}

export function lockNamed(name: string): bigint {
  return hash("sha256", name, "buffer").readBigInt64BE();
}

/** Rethrows a driver's error. Whatever it was, the caller can't know that its write landed. */
export function databaseFailed(cause: unknown): never {
  throw new OctroiError("unavailable", `the database failed: ${messageOf(cause)}`, { cause });
}
