import type { Queryable, Store } from "../../store/database.js";
import type { Head } from "../chain.js";
import type { AuditKey } from "../key.js";
import type { Row } from "../row.js";

export interface WriterOptions {
  store: Store;
  key: AuditKey;
  /** The longest that a transaction waits for its turn. */
  timeoutMs: number;
  /** Changes the state of calls that hold a claim, in the transaction that records their outcomes. */
  withOutcomes(tx: Queryable, decisions: string[]): Promise<void>;
  onCommit(heads: Head[], rows: readonly Row[], seconds: number): void;
  onFailure(error: unknown): void;
}
