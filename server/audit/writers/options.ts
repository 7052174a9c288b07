import type { Queryable, Store } from "../../store/database.js";
import type { Chained } from "../chain.js";
import type { AuditKey } from "../key.js";

export interface WriterOptions {
  store: Store;
  key: AuditKey;
  /** The longest that a transaction waits for its turn. */
  timeoutMs: number;
  /** Changes the state of calls that hold a claim, in the transaction that records their outcomes. */
  withOutcomes(tx: Queryable, decisions: string[]): Promise<void>;
  onCommit(committed: Chained, seconds: number): void;
  onFailure(error: unknown): void;
}
