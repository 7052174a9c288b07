import type { Logger } from "pino";
import type { Service } from "../../api/service.js";
import { openDaysAhead } from "../../audit/days.js";
import { indexAll, indexOwn } from "../../audit/index/upkeep.js";
import { applyRetention } from "../../audit/retention/schedule.js";
import { messageOf } from "../../errors.js";
import { sweepState } from "../../state/sweep.js";
import { announceApprovals } from "../../state/webhook.js";
import { applyDeferredChanges } from "../../store/deferred.js";
import { coalesced } from "../../concurrency/coalesced.js";
import type { Configuration } from "./configuration.js";
import type { Timing } from "./timing.js";

/** Starts the periodic maintenance jobs, and returns a function that stops them. */
export function startUpkeep(
  service: Service,
  { webhook, retention, limits }: Configuration,
  intervals: Timing["intervals"],
  log: Logger,
): () => void {
  const { store, clock, earliestTime, shadowing, checkpointer, summaries } = service;
  const timers: NodeJS.Timeout[] = [];
  const yetToRun = new Set<string>();

  function every(ms: number, what: string, job: () => Promise<void>): void {
    async function runOnce(): Promise<void> {
      if (service.replica.isOutdated()) return;
      await job();
      // After an upgrade, this tells the operator that the index is built and the schema is finished.
      if (yetToRun.delete(what) && yetToRun.size === 0) log.info("every background job has run");
    }
    const run = coalesced(runOnce, (error) => log.warn({ error: messageOf(error) }, `could not ${what}`));
    yetToRun.add(what);
    timers.push(setInterval(run, ms));
    run();
  }

  every(intervals.partitions, "make partitions ahead", () => openDaysAhead(store.reports, clock()));
  every(intervals.retention, "apply the retention limits", () =>
    applyRetention(service, retention, earliestTime()),
  );
  every(intervals.partitions, "finish the schema's upgrade", () =>
    applyDeferredChanges(store, limits.database / 2),
  );
  every(intervals.index, "index this replica's rows", () => indexOwn(store.reports, summaries, clock()));
  every(intervals.backfill, "index the record", () => indexAll(store.reports, earliestTime()));
  every(intervals.checkpoint, "sign a checkpoint", () => checkpointer.flush());
  every(intervals.sweep, "sweep expired state", () => sweepState(store.reports, earliestTime()));
  every(intervals.sweep, "save when tokens were last used", () => service.lastUse.flush());
  every(intervals.shadow, "record the shadow's counts", () => shadowing.flush());
  every(intervals.disk, "write to the database's disk", () => service.disk.check());
  const { url } = webhook;
  if (url)
    every(intervals.webhook, "announce approvals", () =>
      announceApprovals(store.state, { ...webhook, url, publicUrl: service.publicUrl }, clock(), log),
    );
  return () => timers.forEach(clearInterval);
}
