import type { Logger } from "pino";
import type { Service } from "../../api/service.js";
import { openDaysAhead } from "../../audit/partitions.js";
import { applyRetention } from "../../audit/retention/schedule.js";
import { messageOf } from "../../errors.js";
import { sweepState } from "../../state/sweep.js";
import { announceApprovals } from "../../state/webhook.js";
import { coalesced } from "../../concurrency/coalesced.js";

import type { Settings } from "./settings.js";

/** Starts the periodic maintenance jobs, and returns a function that stops them. */
export function startUpkeep(
  service: Service,
  { webhook: { url, secret }, retention }: Settings,
  log: Logger,
): () => void {
  const { store, clock, shadowing, checkpointer } = service;
  const timers: NodeJS.Timeout[] = [];

  function every(ms: number, what: string, chore: () => Promise<void>): void {
    const run = coalesced(chore, (error) => log.warn({ error: messageOf(error) }, `could not ${what}`));
    timers.push(setInterval(run, ms));
    run();
  }

  every(3_600_000, "make partitions ahead", () => openDaysAhead(store.reports, clock()));
  every(3_600_000, "apply the retention settings", () => applyRetention(service, retention));
  every(1000, "sign a checkpoint", () => checkpointer.flush());
  every(60_000, "sweep expired state", () => sweepState(store.reports, clock()));
  every(2000, "record the shadow's counts", () => shadowing.flush());
  if (url && secret)
    every(500, "announce approvals", () => announceApprovals(store.state, { url, secret }, clock(), log));
  return () => timers.forEach(clearInterval);
}
