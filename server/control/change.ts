import { type Act, actRow } from "../audit/acts.js";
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
 * Makes one change to what replicas keep a copy of, records it, and resolves once it has reached them.
 * `work` resolves to the act that it did, or to nothing when there was nothing to do.
 */
export async function change(
  { recorder, replica }: Control,
  work: (tx: Queryable) => Promise<Act | undefined>,
): Promise<Act | undefined> {
  const { act, epoch } = await recorder.transact("control", async (tx) => {
    const act = await work(tx);
    if (act) tx.record(actRow(recorder.nextId(), act));
    const [control] = await tx.query<{ epoch: number }>(
      "UPDATE octroi.control SET epoch = epoch + 1 RETURNING epoch, pg_notify($1, '')",
      [CHANNEL],
    );
    return { act, epoch: control!.epoch };
  });
  await replica.spread(epoch);
  return act;
}
