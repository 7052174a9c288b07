import { stopListing } from "../../analysis/list-tools.js";
import { closeReader } from "../../audit/reader/reader.js";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import { setFlagsFromString } from "node:v8";
import { type Logger, pino } from "pino";
import { newSecret } from "../../access/tokens.js";
import { listenGrpc } from "../../api/grpc/server.js";
import { listenProbes } from "../../api/http/probes.js";
import { listenHttp } from "../../api/http/server.js";
import { type Address, hostAndPort, type Service, type Tls } from "../../api/service.js";
import { type AuditKey, auditKey } from "../../audit/key.js";
import { readTrustedKey, trust } from "../../bundle/keys.js";
import { installBundle } from "../../control/rollout.js";
import { messageOf, OctroiError } from "../../errors.js";
import { assemble } from "./assemble.js";
import { keptSecret } from "./data-dir.js";
import { openStore } from "./database.js";
import { devAdminToken, devKey, furnish, welcome } from "./dev.js";
import { readConfiguration, type ServeFlags, type Configuration } from "./configuration.js";
import type { Timing } from "./timing.js";
import { startUpkeep } from "./upkeep.js";

const MIN_SECRET_LENGTH = 24;

/** Runs the service until a signal, then drains it. Its caller ends the process, whether it resolves or rejects. */
export async function serve(flags: ServeFlags, timing: Timing): Promise<void> {
  // On a large machine V8 lets garbage grow to three times the live heap before it collects.
  setFlagsFromString("--heap-growing-percent=100");
  let draining = false;
  const signalled = new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  const config = await readConfiguration(flags, process.env);
  const { data_dir: dataDir } = config;
  const log = createLog(config);
  const tls = await readTls(config);
  const signingKey = flags.dev ? await devKey(dataDir) : undefined;
  const trusted = [
    ...(await Promise.all(config.trust.map(readTrustedKey))),
    ...(signingKey ? [trust(signingKey)] : []),
  ];
  if (trusted.length === 0)
    throw new Error(
      "no key is trusted to sign policy: give --trust KEY.pub.pem (`octroi keygen` makes one), or try --dev",
    );
  const adminToken = flags.dev ? await devAdminToken(dataDir, config.admin_token) : config.admin_token;

  const key = await readAuditKey(config, log);
  const store = await openStore(config, key, log);
  const service = await assemble({
    config,
    store,
    key,
    trusted,
    adminToken,
    timing,
    log,
    isDraining: () => draining,
  });
  if (config.bundle) await pushFirstBundle(service, config.bundle, log);
  if (signingKey) await furnish(service, dataDir, signingKey);

  const { http_idle, grpc_connection_age } = config.limits;
  const http = await listen("--http", config.http, (at) => listenHttp(service, at, tls, http_idle));
  const grpc = await listen("--grpc", config.grpc, (at) => listenGrpc(service, at, tls, grpc_connection_age));
  const probes =
    config.probes && (await listen("--probes", config.probes, (at) => listenProbes(service, at)));
  const stopUpkeep = startUpkeep(service, config, timing.intervals, log);
  log.info({ http: http.url, grpc: grpc.url, probes, revision: service.revisions.active?.name }, "listening");
  if (flags.dev) console.log(welcome(http.url, dataDir, config.admin_token !== undefined));

  await signalled;
  log.info("draining");
  draining = true;
  await Promise.race([Promise.all([http.drain(), grpc.drain()]), sleep(config.limits.drain)]);
  stopUpkeep();
  await service.signIn?.finishRenewals();
  await Promise.race([Promise.all([close(service), service.tracer?.close()]), sleep(config.limits.database)]);
  log.info("stopped");
}

function createLog({ log_level }: Configuration): Logger {
  const formatters = { level: (level: string) => ({ level }) };
  // A line that can't be written is dropped. Pino's own stream would retry it for ever on a full disk.
  const output = process.stdout.on("error", () => {});
  return pino(
    { level: log_level, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters },
    output,
  );
}

async function readTls({ tls }: Configuration): Promise<Tls | undefined> {
  if (!tls.cert || !tls.key) return undefined;
  try {
    const [cert, key] = await Promise.all([readFile(tls.cert), readFile(tls.key)]);
    const clientCa = tls.client_ca === undefined ? undefined : await readFile(tls.client_ca);
    createSecureContext({ cert, key, ca: clientCa });
    return { cert, key, clientCa };
  } catch (error) {
    throw new Error(
      `cannot use the TLS certificate and key, which must be a pair in PEM: ${messageOf(error)}`,
      { cause: error },
    );
  }
}

async function readAuditKey(
  { audit_key, former_audit_keys, admin_token, data_dir, database_url }: Configuration,
  log: Logger,
): Promise<AuditKey> {
  for (const [name, secret] of Object.entries({
    OCTROI_AUDIT_KEY: audit_key,
    OCTROI_ADMIN_TOKEN: admin_token,
  })) {
    if (secret && secret.length < MIN_SECRET_LENGTH)
      log.warn(`${name} is short enough to guess: make one with \`openssl rand -hex 32\``);
  }
  if (audit_key) return auditKey(audit_key, former_audit_keys);
  const file = join(data_dir, "audit.key");
  if (database_url)
    log.warn(
      { file },
      "OCTROI_AUDIT_KEY is not set, so the audit key is in a file: back it up, and give every replica the same key",
    );
  return auditKey(await keptSecret(file, newSecret), former_audit_keys);
}

/** A restart must not undo a later push, so a bundle that was active before is left where it is. */
async function pushFirstBundle(service: Service, file: string, log: Logger): Promise<void> {
  try {
    const { warnings } = await installBundle(
      service,
      { id: "serve --bundle" },
      await readFile(file),
      "active",
    );
    for (const warning of warnings) log.warn(warning);
  } catch (error) {
    if (error instanceof OctroiError && error.code === "earlier_revision")
      log.warn({ file }, "this bundle was not activated, because a later one is active");
    else throw new Error(`cannot use the bundle ${file}: ${messageOf(error)}`, { cause: error });
  }
}

function listen<T>(flag: string, address: Address, start: (at: Address) => Promise<T>): Promise<T> {
  return start(address).catch((error: unknown) => {
    const cause = /EADDRINUSE/.test(messageOf(error)) ? "the port is already in use" : messageOf(error);
    throw new Error(
      `cannot listen on ${hostAndPort(address)} (${cause}): choose another address with ${flag} HOST:PORT`,
    );
  });
}

async function close(service: Service): Promise<void> {
  const { shadowing, checkpointer, replica, revisions, screener, store, report } = service;
  await shadowing.flush().catch(report);
  await checkpointer.flush().catch(report);
  await service.lastUse.flush().catch(report);
  await replica.stop();
  revisions.close();
  await Promise.all([screener.close(), stopListing(), closeReader()]);
  await store.close();
}
