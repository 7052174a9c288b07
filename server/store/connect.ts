// Opens a connection to the first of a URL's hosts that will do, as libpq does.
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { messageOf, OctroiError } from "../errors.js";
import { type Host, hostsOf, isSocket } from "./hosts.js";
import { passwordFromFile } from "./password-file.js";
import { TLS_ATTEMPTS, tlsAdvice, tlsOptions, tlsPolicyOf } from "./tls.js";
import { badUrl, type Parameters, parseDatabaseUrl } from "./url.js";

export class Client extends pg.Client {
  /** The process id that the server gave at the login, where a pooler makes one up. */
  loginPid?: number;
}

export type Connect = () => Promise<Client>;

/** A host that did not answer is tried last for this long, so that it doesn't delay every new connection. */
const SILENT_HOST_MS = 30_000;
const CANNOT_CONNECT_NOW = "57P03";

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** Throws at once if the URL can't be honoured. Without `connect_timeout`, the hosts share `timeoutMs`. */
export function connector(url: string, timeoutMs: number, env = process.env): Connect {
  const parsed = parseDatabaseUrl(url, env);
  const { parameters } = parsed;
  const policy = tlsPolicyOf(parsed);
  const requiresTls = !TLS_ATTEMPTS[policy.mode].includes(false);
  if (parameters.sslnegotiation === "direct" && !requiresTls)
    throw badUrl("sslnegotiation=direct needs sslmode=verify-full");
  const hosts = hostsOf(parameters, requiresTls);
  const hostMs = Number(parameters.connect_timeout) * 1000 || timeoutMs / hosts.length;
  const home = env.HOME ?? homedir();
  const silentUntil = new Map<Host, number>();
  const isSilent = (host: Host): number => Number((silentUntil.get(host) ?? 0) > performance.now());

  /** Resolves to a connection, or else to why each attempt failed. */
  async function tryHost(host: Host): Promise<Client | unknown[]> {
    const errors: unknown[] = [];
    for (const useTls of isSocket(host) ? [false] : TLS_ATTEMPTS[policy.mode]) {
      const ssl = useTls && tlsOptions(parameters, policy.mode, host.name, home);
      const outcome = await attempt(parameters, host, { ssl, home, timeoutMs: hostMs });
      if (outcome instanceof Client) return outcome;
      const { error, failedAt, declinedTls } = outcome;
      if (failedAt === "timeout") silentUntil.set(host, performance.now() + SILENT_HOST_MS);
      if (failedAt === "tls" && requiresTls) return [`${messageOf(error)}; ${tlsAdvice(policy)}`];
      if (!declinedTls) errors.push(error);
      if (failedAt !== "tls" && failedAt !== "login") break;
    }
    return errors;
  }

  return async () => {
    const failures = new Set<string>();
    for (const host of hosts.toSorted((a, b) => isSilent(a) - isSilent(b))) {
      const outcome = await tryHost(host);
      if (outcome instanceof Client) return outcome;
      const prefix = hosts.length > 1 ? `${host.address}:${host.port}: ` : "";
      for (const error of outcome) failures.add(prefix + messageOf(error));
      // A server that refuses the login ends the search.
      const last = outcome.at(-1);
      if (last instanceof pg.DatabaseError && last.code !== CANNOT_CONNECT_NOW && !host.isDefault) break;
    }
    throw new Error([...failures].join("; "));
  };
}

/** Closes at once, without waiting for a server that may never answer. */
export function disconnect(client: pg.Client, reason?: Error): void {
  if (!reason) void client.end();
  client.connection.stream.destroy(reason);
}

interface Attempt {
  ssl: pg.ClientConfig["ssl"];
  home: string;
  timeoutMs: number;
}

interface Failure {
  error: unknown;
  failedAt: "network" | "tls" | "login" | "session" | "timeout";
  declinedTls: boolean;
}

async function attempt(parameters: Parameters, host: Host, options: Attempt): Promise<Client | Failure> {
  const { ssl, home, timeoutMs } = options;
  const user = parameters.user ?? userInfo().username;
  const database = parameters.dbname ?? user;
  const client = new Client({
    ...driverOptions(parameters),
    host: host.address,
    port: host.port,
    user,
    database,
    ssl,
    sslnegotiation: ssl && parameters.sslnegotiation === "direct" ? "direct" : "postgres",
    password() {
      binding.assertOffered();
      const file = parameters.passfile ?? join(home, ".pgpass");
      return parameters.password ?? passwordFromFile(file, [host.name, String(host.port), database, user]);
    },
  });
  // A lost connection also fails its current or next query, which is where the error is reported.
  client.on("error", () => {});
  const binding = watchChannelBinding(client, parameters.channel_binding === "require");

  let stage: Failure["failedAt"] = "network";
  let declinedTls = false;
  // The driver's error for this has no code, but the protocol has: the server's first byte is "N".
  if (ssl && parameters.sslnegotiation !== "direct")
    client.connection.stream.once("data", (reply: Buffer) => (declinedTls = reply.toString() === "N"));
  client.connection.once("backendKeyData", (key: { processID: number }) => (client.loginPid = key.processID));
  client.connection.once("connect", () => (stage = ssl ? "tls" : "login"));
  client.connection.once("sslconnect", () =>
    client.connection.stream.once("secureConnect", () => (stage = "login")),
  );
  const timer = setTimeout(() => {
    stage = "timeout";
    disconnect(client, new Error(`no connection within ${Math.round(timeoutMs)} ms`));
  }, timeoutMs);
  try {
    await client.connect();
    binding.assertCompleted();
    stage = "session";
    await checkSession(client, parameters.target_session_attrs ?? "any");
    return client;
  } catch (error) {
    disconnect(client);
    if (error instanceof OctroiError) throw error;
    return { error, failedAt: stage, declinedTls };
  } finally {
    clearTimeout(timer);
  }
}

function driverOptions(parameters: Parameters): pg.ClientConfig {
  const number = (name: keyof Parameters): number | undefined => Number(parameters[name]) || undefined;
  return {
    types,
    pipeline: true,
    options: parameters.options,
    application_name: parameters.application_name ?? parameters.fallback_application_name ?? "octroi",
    enableChannelBinding: parameters.channel_binding !== "disable",
    keepAlive: parameters.keepalives !== "0",
    keepAliveInitialDelayMillis: (number("keepalives_idle") ?? 10) * 1000,
    statement_timeout: number("statement_timeout"),
    lock_timeout: number("lock_timeout"),
    idle_in_transaction_session_timeout: number("idle_in_transaction_session_timeout"),
    query_timeout: number("query_timeout"),
  };
}

/** The driver uses channel binding when the server offers it, but can't insist on it. */
function watchChannelBinding(client: pg.Client, isRequired: boolean) {
  let offered = false;
  let completed = false;
  client.connection
    .on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
      offered = Boolean(client.ssl) && mechanisms.includes("SCRAM-SHA-256-PLUS");
    })
    .on("authenticationSASLFinal", () => (completed = offered));
  function assert(holds: boolean): void {
    if (isRequired && !holds)
      throw badUrl("channel_binding=require needs a server with TLS and SCRAM-SHA-256");
  }
  return { assertOffered: () => assert(offered), assertCompleted: () => assert(completed) };
}

async function checkSession(client: pg.Client, wanted: string): Promise<void> {
  if (wanted === "any") return;
  const unfit =
    wanted === "primary"
      ? "pg_catalog.pg_is_in_recovery()"
      : "pg_catalog.current_setting('transaction_read_only')::bool";
  const { rows } = await client.query<{ unfit: boolean }>(`SELECT ${unfit} AS unfit`);
  if (rows[0]!.unfit) throw new Error(`the server is read-only, and target_session_attrs is ${wanted}`);
}
