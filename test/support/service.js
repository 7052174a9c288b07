// The built service as its users run it: a child process on loopback.
import { execFile, spawn } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import pg from "pg";
import { testKey } from "./bundles.js";
import { repository, tempFolder } from "./files.js";
import { QUICK_WASM, withEmptyPglite } from "./pglite.js";
import { sharedCluster } from "./postgres.js";

const bundled = process.env.TEST_BUNDLED;
export const cliPath = join(bundled ?? join(repository, "dist/server"), "cli/main.js");
const timedServePath = join(bundled ?? join(repository, "test/support"), "timed-serve.js");
export const adminToken = randomBytes(24).toString("base64url");
export const auditKey = randomBytes(32).toString("base64url");

/**
 * The parent's environment without the settings that would point a child at someone's real service, and without extra
 * certificates, which Node parses at every start.
 */
export function cleanEnvironment() {
  return Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(OCTROI_|DATABASE_|CLAUDE|CODEX_|OTEL_|NODE_EXTRA_CA_CERTS$)/.test(name),
    ),
  );
}

/** Runs the command line to its end. Resolves to `{ code, stdout, stderr }`, whatever the code. */
export function octroi(args, { env, cwd, input, program = cliPath } = {}) {
  const options = { cwd, env: { ...cleanEnvironment(), ...env }, maxBuffer: 1 << 28 };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [program, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

export async function sql(databaseUrl, text, values) {
  // Without a URL, the driver would connect to whatever PostgreSQL this machine runs.
  if (!databaseUrl) throw new Error("SQL needs a service on PostgreSQL");
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

export async function createDatabase(clusterUrl) {
  clusterUrl ??= await sharedCluster();
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await sql(clusterUrl, `CREATE DATABASE ${name}`);
  return new URL(`/${name}`, clusterUrl).href;
}

/** A `config` for suites that send bursts and are not about time limits, which a busy machine would reach. */
export const PATIENT = { limits: { database: "60s", stale: "60s", evaluation: "10s" } };

/**
 * Options, all optional:
 * - bundle: an archive to push
 * - store: "postgres" (a new database) or "pglite"; databaseUrl: an existing database, as for a second replica
 * - config: the settings file's content; args and env: more flags and variables; dataDir; http: HOST:PORT
 * - timing: `{ shifts: { host, database }, intervals }`, to move the clocks or change how often jobs run
 * - program: the command line's entry point, if it is not this checkout's
 */
export async function startService(options = {}) {
  const { store = "postgres", http = "127.0.0.1:0", args = [], config } = options;
  const { program = options.timing ? timedServePath : cliPath } = options;
  const databaseUrl = options.databaseUrl ?? (store === "postgres" ? await createDatabase() : undefined);
  const dataDir = options.dataDir ?? (databaseUrl ? tempFolder() : await withEmptyPglite());
  const flags = ["--http", http, "--grpc", "127.0.0.1:0", "--data-dir", dataDir];
  flags.push("--trust", testKey().publicFile, ...args);
  if (config) flags.push("--config", join(tempFolder({ "c.yaml": JSON.stringify(config) }), "c.yaml"));
  const env = { OCTROI_ADMIN_TOKEN: adminToken, OCTROI_AUDIT_KEY: auditKey, DATABASE_URL: databaseUrl };
  const child = spawn(process.execPath, [...(databaseUrl ? [] : [QUICK_WASM]), program, "serve", ...flags], {
    env: { ...cleanEnvironment(), ...env, ...options.env, TEST_TIMING: JSON.stringify(options.timing) },
    stdio: options.timing && ["pipe", "pipe", "pipe", "ipc"],
  });
  const exited = once(child, "close").then(([code]) => code);
  const output = [];
  createInterface(child.stderr).on("line", (line) => output.push(line));
  const listening = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      output.push(line);
      if (line.includes('"msg":"listening"')) resolve(JSON.parse(line));
    });
    void exited.then(() => reject(new Error(`the service did not start:\n${output.join("\n")}`)));
  });

  /** Resolves to `{ status, headers, body }`. Strings and buffers are sent as they are. */
  async function api(method, path, { body, token = adminToken, headers } = {}) {
    const binary = ArrayBuffer.isView(body);
    const response = await fetch(listening.http + path, {
      method,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { "content-type": binary ? "application/gzip" : "application/json" }),
        ...headers,
      },
      body: binary || typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = /[/+]json/.test(response.headers.get("content-type") ?? "");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  /** As `api`, but resolves to the body and rejects unless the call succeeded. */
  async function ok(method, path, request) {
    const { status, body } = await api(method, path, request);
    if (status >= 300) throw new Error(`${method} ${path}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  const end = (signal) => (child.kill(signal), exited);
  const service = {
    url: listening.http,
    grpcUrl: listening.grpc,
    probesUrl: listening.probes,
    pid: child.pid,
    databaseUrl,
    dataDir,
    output,
    adminToken,
    api,
    ok,
    token: async (role, binding) => (await ok("POST", "/v1/tokens", { body: { role, ...binding } })).token,
    push: (archive, query = "") => ok("POST", `/v1/bundles${query}`, { body: archive }),
    decide: (request, token) => ok("POST", "/v1/decide", { body: request, token }),
    record: (id) => ok("GET", `/v1/decisions/${id}`),
    cli: (cliArgs, more = {}) =>
      octroi(cliArgs, {
        program,
        ...more,
        env: { OCTROI_URL: listening.http, OCTROI_TOKEN: adminToken, ...more.env },
      }),
    sql: (text, values) => sql(databaseUrl, text, values),
    /** Needs the option `timing`. */
    shiftClocks: (shifts) => (child.send(shifts), once(child, "message")),
    /** Both resolve to the exit code. */
    stop: () => end("SIGTERM"),
    kill: () => end("SIGKILL"),
  };
  if (options.bundle) {
    await service.push(options.bundle).catch(async (error) => {
      await service.kill();
      throw error;
    });
  }
  return service;
}
