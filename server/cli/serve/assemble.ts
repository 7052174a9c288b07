// The one place that wires the service's parts together.
import { hostname } from "node:os";
import type { Logger } from "pino";
import { tracerFromEnvironment } from "../../../clients/common/tracing/environment.js";
import { sharedCapacity } from "../../access/capacity.js";
import { subjectVerifier } from "../../access/issuers.js";
import { trackLastUse } from "../../access/last-use.js";
import type { SignInParts } from "../../access/sign-in/parts.js";
import { sessionAuthenticator, type SessionCache } from "../../access/sign-in/sessions.js";
import { followTokens } from "../../access/tokens.js";
import { errorReporter, type Service, type SignIn } from "../../api/service.js";
import { createCheckpointer } from "../../audit/evidence/checkpointer.js";
import { decidedFinder } from "../../audit/history.js";
import { ownSummaries } from "../../audit/index/own.js";
import type { AuditKey } from "../../audit/key.js";
import { recentDecisions } from "../../audit/recent.js";
import { createRecorder } from "../../audit/recorder.js";
import type { TrustedKey } from "../../bundle/bundle.js";
import { followBlocks } from "../../control/blocks.js";
import { startReplica } from "../../control/replica.js";
import { reviewBundle } from "../../authoring/warnings/bundle.js";
import { followRevisions } from "../../control/revisions.js";
import type { Limits } from "../../decision/pipeline.js";
import { createMetrics } from "../../metrics/metrics.js";
import { createShadowing } from "../../simulation/shadow.js";
import { createScreener } from "../../screen/screener.js";
import { countPending } from "../../state/approvals.js";
import { finishClaims } from "../../state/claims.js";
import type { Store } from "../../store/database.js";
import { watchDisk } from "../../store/disk.js";
import { syncedClock } from "../../time/synced-clock.js";
import { loadOptions, type Configuration } from "./configuration.js";
import type { Timing } from "./timing.js";

export interface Materials {
  config: Configuration;
  store: Store;
  key: AuditKey;
  trusted: TrustedKey[];
  adminToken?: string;
  timing: Timing;
  log: Logger;
  isDraining(): boolean;
}

export async function assemble(materials: Materials): Promise<Service> {
  const { config, store, key, timing, log } = materials;
  const time = syncedClock({
    host: timing.hostClock,
    monotonic: () => performance.now(),
    readDatabase: () => timing.databaseClock(store.record),
  });
  const clock = time.now;
  const limits = limitsOf(config);
  const identity = {
    verifySubject: await subjectVerifier(config.identity.issuers),
    requireToken: config.identity.require_token,
  };

  const tokens = followTokens(clock, materials.adminToken);
  const sessions: SessionCache = new Map();
  const blocks = followBlocks();
  const onLost = (cause: string, token?: string) => log.warn({ cause, token }, "a worker was stopped");
  const { engine, ...loading } = loadOptions(materials.trusted, config.limits);
  const revisions = followRevisions({ ...loading, engine: { ...engine, onLost }, key }, log, reviewBundle);
  const running = (): { revision?: string; shadow?: string } => ({
    revision: revisions.active?.name,
    shadow: revisions.shadow?.name,
  });
  const name = `${hostname()}:${process.pid}`;
  const replica = await startReplica({
    store,
    name,
    followers: [tokens, blocks, revisions, { refresh: () => Promise.resolve(sessions.clear()) }],
    running,
    time,
    heartbeatMs: timing.intervals.heartbeat,
    staleMs: config.limits.stale,
    log,
  });

  // After a failover, a report's connection can stay silent for a minute, and readiness must not wait for it.
  const disk = watchDisk(store.state);

  function notReady(): string | undefined {
    if (materials.isDraining()) return "the service is shutting down";
    if (replica.isOutdated()) return replica.doubt();
    if (!replica.isConnected()) return "the database does not answer";
    if (disk.isFull()) return "the database's disk is full";
    return time.fault() ?? (revisions.active ? undefined : "no bundle is active");
  }

  // One caller may use half of each capacity, which fits three results or one bundle of the largest size.
  const capacity = {
    decisions: sharedCapacity(config.limits.decisions_in_flight, "decisions"),
    signIns: sharedCapacity(256, "sign-ins"),
    replays: sharedCapacity(4, "replays and usage reports"),
    bytes: sharedCapacity(
      2 * Math.max(3 * limits.resultBytes, limits.batchBytes, limits.requestBytes, limits.bundleBytes),
      "bytes",
    ),
  };
  const metrics = createMetrics({
    ready: () => notReady() === undefined,
    running,
    queued: () => recorder.queued(),
    inHand: () => capacity.decisions.used(),
    pendingApprovals: () =>
      replica.isConnected() ? countPending(store.record, clock()).catch(() => NaN) : Promise.resolve(NaN),
  });
  const recent = recentDecisions();
  const summaries = ownSummaries();
  const recorder = createRecorder({
    store,
    key,
    clock,
    timeoutMs: config.limits.database,
    withOutcomes: (tx, decisions) => finishClaims(tx, decisions, clock() + limits.keyMs),
    onCommit(committed, seconds) {
      const { heads, rows } = committed;
      checkpointer.committed(heads, rows.length);
      recent.add(rows);
      summaries.add(committed);
      metrics.committed(rows.length, seconds);
    },
    onFailure(error) {
      metrics.recordFailed();
      disk.noteFailure(error);
    },
  });
  const checkpointer = createCheckpointer({ db: store.record, recorder, key, writer: name });
  const screener = createScreener({
    digestKey: key.derive("result"),
    setup: { secret: key.secret() },
    onLost,
  });
  const report = errorReporter(metrics, log);
  const shadowing = createShadowing({ recorder, revisions, metrics, store });

  return {
    store,
    key,
    clock,
    earliestTime: time.earliest,
    limits,
    identity,
    tokens,
    lastUse: trackLastUse(store.reports, clock),
    signIn: await signInOf(config, { store, recorder, replica, clock, key, log }, sessions),
    publicUrl: config.public_url,
    blocks,
    revisions,
    replica,
    capacity,
    metrics,
    tracer: await tracerFromEnvironment("octroi", (message) => log.warn(message)),
    recorder,
    findDecided: decidedFinder(store.state, recent),
    checkpointer,
    summaries,
    disk,
    screener,
    shadowing,
    report,
    notReady,
  };
}

async function signInOf(
  { sign_in: config, public_url: publicUrl }: Configuration,
  others: Omit<SignInParts, "config" | "provider">,
  sessions: SessionCache,
): Promise<SignIn | undefined> {
  if (!config || !publicUrl) return undefined;
  const { connectProvider } = await import("../../access/sign-in/oidc.js");
  const parts = { ...others, config, provider: connectProvider(config, `${publicUrl}/auth/callback`) };
  return { ...parts, publicUrl, ...sessionAuthenticator(parts, sessions) };
}

function limitsOf({ limits }: Configuration): Limits {
  return {
    requestBytes: limits.request_bytes,
    requestDepth: limits.request_depth,
    batchBytes: limits.batch_bytes,
    resultBytes: limits.result_bytes,
    bundleBytes: limits.bundle_bytes,
    receiveMs: limits.receive,
    allowMs: limits.allow,
    keyMs: limits.idempotency_key,
  };
}
