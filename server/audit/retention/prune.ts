import { setImmediate } from "node:timers/promises";
import { OctroiError } from "../../errors.js";
import { isoTime } from "../../time/clock.js";
import type { Actor } from "../admin-events.js";
import { dayOf } from "../days.js";
import { firstIdAt } from "../id.js";
import { forgetDays, forgetTargets } from "../index/upkeep.js";
import { pruneBundles } from "./bundles.js";
import { dropDays } from "./drop.js";
import { type Keeper, recordRemoval } from "./removal.js";

export interface Pruned {
  before: string;
  days: string[];
  bundles: string[];
}

export interface Expired {
  before: string;
}

const DELETED_AT_ONCE = 1000;

/** Drops the whole days before `moment`, and the bundles that nothing needs any more. */
export async function pruneRecords(keeper: Keeper, by: Actor, moment: number): Promise<Pruned> {
  const day = dayOf(pastMoment(keeper, moment));
  const before = isoTime(day);
  await recordRemoval(keeper, by, { name: "record.prune", before });
  await dropDays(keeper.store, "payloads", day);
  const days = await dropDays(keeper.store, "records", day);
  await forgetDays(keeper.store.owner, day, keeper.clock());
  return { before, days, bundles: await pruneBundles(keeper, by) };
}

/** Removes the arguments and results from before `moment`. Their rows stay. */
export async function expirePayloads(keeper: Keeper, by: Actor, moment: number): Promise<Expired> {
  const { owner } = keeper.store;
  const before = isoTime(pastMoment(keeper, moment));
  await recordRemoval(keeper, by, { name: "record.expire", before });
  await dropDays(keeper.store, "payloads", dayOf(moment), (day) => forgetTargets(owner, day));
  for (let after: string | undefined = firstIdAt(0); after;) {
    const last: { id: string }[] = await owner.query(
      `WITH gone AS (
         DELETE FROM octroi.payloads WHERE id < $2 AND id = ANY (ARRAY(
           SELECT id FROM octroi.payloads WHERE id > $1 AND id < $2 ORDER BY id LIMIT ${DELETED_AT_ONCE})) RETURNING id)
       SELECT id FROM gone ORDER BY id DESC LIMIT 1`,
      [after, firstIdAt(moment)],
    );
    after = last[0]?.id;
    await setImmediate();
  }
  await forgetTargets(owner, dayOf(moment), moment);
  return { before };
}

/** A removal that reached into the future would account for rows that are yet to be written. */
function pastMoment({ clock }: Keeper, moment: number): number {
  if (moment <= clock()) return Math.max(moment, 0);
  throw new OctroiError(
    "invalid_request",
    `${isoTime(moment)} is in the future: give a time that has passed`,
  );
}
