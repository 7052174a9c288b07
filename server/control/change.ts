import { type AdminEvent, adminEventRow } from "../audit/admin-events.js";
import type { Recorder } from "../audit/recorder.js";
import type { Queryable, Store } from "../store/database.js";
import type { Clock } from "../time/clock.js";
import { CHANNEL, type Replica } from "./replica.js";

export interface Control {
  store: Store;
  recorder: Recorder;
  replica: Replica;
  clock: Clock;
}

/**
 * Changes tokens, blocks or bundles, records the change, and waits for the replicas to load it. `work` returns the
 * admin event to record, or nothing if it changed nothing.
 */
export async function change(
  { recorder, replica }: Control,
  work: (tx: Queryable) => Promise<AdminEvent | undefined>,
): Promise<AdminEvent | undefined> {
  const { event, epoch } = await recorder.transact("control", async (tx) => {
    const event = await work(tx);
    if (event) tx.record(adminEventRow(recorder.nextId(), event));
    const [control] = await tx.query<{ epoch: number }>(
      "UPDATE octroi.control SET epoch = epoch + 1 RETURNING epoch, pg_notify($1, '')",
      [CHANNEL],
    );
    return { event, epoch: control!.epoch };
  });
  await replica.spread(epoch);
  return event;
}
