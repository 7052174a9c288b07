// A database whose disk is full still answers, and still takes the writes that fit in the pages that it has.
import { OctroiError } from "../errors.js";
import type { Database } from "./database.js";

export interface DiskWatch {
  isFull(): boolean;
  noteFailure(error: unknown): void;
  /** Rejects if the database can't take more space. */
  check(): Promise<void>;
}

const DISK_FULL = "53100";

/** Makes PostgreSQL write a temporary file of 256 kB, which takes no privilege and leaves nothing behind. */
const WRITE_TEMPORARY_FILE =
  "SET LOCAL work_mem = '64kB'; SELECT count(*) FROM unnest(array_fill(repeat('x', 1000), ARRAY[256]))";

export function watchDisk(db: Database): DiskWatch {
  let full = false;

  function noteFailure(error: unknown): void {
    full ||=
      error instanceof OctroiError && (error.cause as { code?: string } | undefined)?.code === DISK_FULL;
  }

  return {
    isFull: () => full,
    noteFailure,
    async check() {
      try {
        await db.transaction((tx) => tx.script(WRITE_TEMPORARY_FILE));
        full = false;
      } catch (error) {
        noteFailure(error);
        throw error;
      }
    },
  };
}
