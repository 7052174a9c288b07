import type { Store } from "../../store/database.js";
import type { Head } from "../chain.js";
import type { AuditKey } from "../key.js";

export interface WriterOptions {
  store: Store;
  key: AuditKey;
  /** The longest that a transaction waits for its turn. */
  timeoutMs: number;
  onCommit(heads: Head[], rows: number, seconds: number): void;
  onFailure(error: unknown): void;
}
