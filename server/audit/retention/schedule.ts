import { dayOf } from "../days.js";
import { partitionsBefore } from "./drop.js";
import { expirePayloads, pruneRecords } from "./prune.js";
import type { Keeper } from "./removal.js";

/** How long each is kept, in milliseconds. Absent means forever. */
export interface Retention {
  records?: number;
  payloads?: number;
}

const BY = { id: "retention" };

/** Works in whole days, and records nothing when nothing is due. */
export async function applyRetention(keeper: Keeper, retention: Retention, now: number): Promise<void> {
  for (const [table, remove] of [
    ["records", pruneRecords],
    ["payloads", expirePayloads],
  ] as const) {
    const keptMs = retention[table];
    if (keptMs === undefined) continue;
    const day = dayOf(Math.max(now - keptMs, 0));
    if ((await partitionsBefore(keeper.store.reports, table, day)).length > 0) await remove(keeper, BY, day);
  }
}
