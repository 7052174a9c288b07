import { dayOf, oldestId } from "../days.js";
import { timeOfId } from "../id.js";
import { expirePayloads, pruneRecords } from "./prune.js";
import type { Keeper } from "./removal.js";

/** How long each is kept, in milliseconds; for good when absent. */
export interface Retention {
  records?: number;
  payloads?: number;
}

const BY = { id: "retention" };

/** Works in whole days, and records nothing when nothing is due. */
export async function applyRetention(keeper: Keeper, retention: Retention): Promise<void> {
  for (const [table, remove] of [
    ["records", pruneRecords],
    ["payloads", expirePayloads],
  ] as const) {
    const keptMs = retention[table];
    if (keptMs === undefined) continue;
    const day = dayOf(keeper.clock() - keptMs);
    const oldest = await oldestId(keeper.store.reports, table);
    if (oldest !== undefined && timeOfId(oldest) < day) await remove(keeper, BY, day);
  }
}
