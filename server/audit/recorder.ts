import type { Clock } from "../time/clock.js";
import { idSource } from "./id.js";
import type { Row } from "./row.js";
import { outcomeWriter, rowWriter } from "./writers/groups.js";
import type { WriterOptions } from "./writers/options.js";
import { type Share, sharing } from "./writers/shared.js";
import { type Transact, transactions } from "./writers/transactions.js";

export interface Recorder {
  /** A new id. Append its row with no `await` between, so that a group's rows are in the order of their ids. */
  readonly nextId: () => string;
  /** Resolves once the row is committed, together with all that arrived during the last commit. */
  append(row: Row): Promise<void>;
  /** Like `append`, but writes nothing and returns false if the call may have been redeemed or completed. */
  appendOutcome(row: Row): Promise<boolean>;
  /** Like `appendOutcome`, for a call that ran and holds a claim. */
  appendClaimedOutcome(row: Row): Promise<boolean>;
  /** Runs `work` while no other transaction on any replica holds the lock of this name. */
  readonly transact: Transact;
  readonly share: Share;
  /** How many rows wait for the next group commit. */
  queued(): number;
}

export function createRecorder(options: WriterOptions & { clock: Clock }): Recorder {
  const rows = rowWriter(options);
  const [outcomes, claimed] = [outcomeWriter(options, false), outcomeWriter(options, true)];
  const transact = transactions(options);
  return {
    nextId: idSource(options.clock),
    append: (row) => rows.append(row),
    appendOutcome: (row) => outcomes.append(row),
    appendClaimedOutcome: (row) => claimed.append(row),
    transact,
    share: sharing(transact),
    queued: () => rows.queued() + outcomes.queued() + claimed.queued(),
  };
}
