import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { coalesced } from "../concurrency/coalesced.js";
import { messageOf, OctroiError } from "../errors.js";
import type { Queryable, Store } from "../store/database.js";
import { schemaFault } from "../store/migrate.js";
import type { SyncedClock } from "../time/synced-clock.js";

export const CHANNEL = "octroi";

/** An in-memory copy of tokens, blocks or bundles, reloaded when an administrator changes them. */
export interface Follower {
  refresh(db: Queryable): Promise<void>;
}

export interface Replica {
  /** Why it can't allow anything now, if it can't: its schema is outdated, its copies are stale or its clock is wrong. */
  doubt(): string | undefined;
  /** Whether its copies were confirmed recently and its last database check succeeded. */
  isConnected(): boolean;
  /** Whether the database was migrated past this replica's schema. It then stays in doubt, and must run no jobs. */
  isOutdated(): boolean;
  /** Waits for this replica to reach `epoch`, then up to a second for the other live replicas. */
  spread(epoch: number): Promise<void>;
  stop(): Promise<void>;
}

export interface ReplicaOptions {
  store: Store;
  name: string;
  followers: Follower[];
  running(): { revision?: string; shadow?: string };
  time: SyncedClock;
  heartbeatMs: number;
  staleMs: number;
  log: Logger;
}

export interface ReplicaStatus {
  id: string;
  name: string;
  revision: string | null;
  shadow: string | null;
  seenAt: Date;
}

interface Copy {
  follower: Follower;
  epoch: number;
  confirmedAt: number;
  busy: boolean;
}

const SPREAD_MS = 1000;
const SPREAD_POLL_MS = 10;
const LIVE = "seen_at > now() - interval '3 seconds'";

/**
 * Watches the database's change counter, the epoch, by notification and by polling. Each follower reloads
 * independently, so a slow bundle never delays a block.
 */
export async function startReplica(options: ReplicaOptions): Promise<Replica> {
  const { store, time, staleMs, log } = options;
  const syncClock = loggingSync(time, log);
  const id = randomUUID();
  const copies = options.followers.map((follower): Copy => ({
    follower,
    epoch: -1,
    confirmedAt: -Infinity,
    busy: false,
  }));
  const reached = (): number => Math.min(...copies.map((copy) => copy.epoch));
  const isCurrent = (): boolean => copies.every((copy) => performance.now() - copy.confirmedAt < staleMs);
  let connected = true;
  let stopped = false;
  let outdated: string | undefined;

  async function confirm(copy: Copy, epoch: number, askedAt: number): Promise<void> {
    if (copy.busy) return;
    if (copy.epoch !== epoch) {
      copy.busy = true;
      await copy.follower.refresh(store.record).finally(() => (copy.busy = false));
      copy.epoch = epoch;
      poll();
    }
    copy.confirmedAt = askedAt;
  }

  function lost(error: unknown): void {
    if (connected && !stopped)
      log.error({ error: messageOf(error) }, "cannot confirm policy, tokens and blocks");
    connected = false;
  }

  const poll = coalesced(async () => {
    const askedAt = performance.now();
    const [control] = await Promise.all([readControl(store.record), syncClock()]);
    if (stopped) return;
    outdated = schemaFault(control.schema);
    if (outdated) return lost(outdated);
    for (const copy of copies) confirm(copy, control.epoch, askedAt).catch(lost);
    await sendHeartbeat(store.record, id, options, reached());
    if (!connected) log.info("the database answers again");
    connected = true;
  }, lost);

  await syncClock();
  const { epoch: firstEpoch } = await readControl(store.record);
  await Promise.all(copies.map((copy) => confirm(copy, firstEpoch, performance.now())));
  await sendHeartbeat(store.record, id, options, firstEpoch);
  store.listen(CHANNEL, poll);
  const timer = setInterval(poll, options.heartbeatMs);

  return {
    doubt: () => outdated ?? (isCurrent() ? time.fault() : "this replica can't confirm the active policy"),
    isConnected: () => connected && isCurrent(),
    isOutdated: () => outdated !== undefined,
    async spread(epoch) {
      poll();
      await until(() => reached() >= epoch, staleMs);
      await until(() => allReached(store.record, epoch), SPREAD_MS).catch(lost);
    },
    async stop() {
      stopped = true;
      clearInterval(timer);
      await store.record.query("DELETE FROM octroi.replicas WHERE id = $1", [id]).catch(lost);
    },
  };
}

/** For the requests that have no deny to give. */
export function assertNoDoubt(replica: Replica): void {
  const doubt = replica.doubt();
  if (doubt) throw new OctroiError("unavailable", doubt);
}

export function listReplicas(db: Queryable): Promise<ReplicaStatus[]> {
  return db.query(
    `SELECT id, name, revision, shadow, seen_at AS "seenAt" FROM octroi.replicas WHERE ${LIVE} ORDER BY name, id`,
  );
}

/** Returns a function that syncs the clock, and logs each jump and each start or end of a disagreement. */
function loggingSync(time: SyncedClock, log: Logger): () => Promise<void> {
  let agreed = true;
  return async () => {
    const seconds = Math.round((await time.sync()) / 1000);
    if (seconds)
      log.warn({ seconds }, "this replica's clock and the database's both jumped, and expiries follow them");
    const fault = time.fault();
    if (fault && agreed) log.error(`${fault}. Every call is denied until then`);
    if (!fault && !agreed) log.info("this replica's clock and the database's agree again");
    agreed = !fault;
  };
}

/** One statement reads both, so a replica never follows a change that was made under a newer schema. */
async function readControl(db: Queryable): Promise<{ epoch: number; schema: number }> {
  const [control] = await db.query<{ epoch: number; schema: number }>(
    "SELECT epoch, (SELECT max(version) FROM octroi.migrations) AS schema FROM octroi.control",
  );
  return control!;
}

async function sendHeartbeat(
  db: Queryable,
  id: string,
  options: ReplicaOptions,
  epoch: number,
): Promise<void> {
  const { revision, shadow } = options.running();
  await db.query(
    `INSERT INTO octroi.replicas VALUES ($1, $2, $3, $4, $5, now())
     ON CONFLICT (id) DO UPDATE SET reached_epoch = $3, revision = $4, shadow = $5, seen_at = now()`,
    [id, options.name, epoch, revision, shadow],
  );
}

async function allReached(db: Queryable, epoch: number): Promise<boolean> {
  return (
    (await db.query(`SELECT id FROM octroi.replicas WHERE reached_epoch < $1 AND ${LIVE}`, [epoch]))
      .length === 0
  );
}

async function until(holds: () => boolean | Promise<boolean>, timeoutMs: number): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!(await holds()) && performance.now() < deadline) await sleep(SPREAD_POLL_MS);
}
