// Throwaway PostgreSQL clusters on loopback.
import { execFileSync } from "node:child_process";
import {
  chownSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { UNPRIVILEGED } from "../../scripts/toolchain/catalogue.js";
import { firstOnPath } from "../../scripts/toolchain/install.js";
import { withLock } from "../../scripts/toolchain/lock.js";
import { freePort } from "./ports.js";
import { programs } from "./programs.js";

/** Runs one of the programs that are installed beside `postgres`. */
export function runPostgresProgram(name, args) {
  const folder = dirname(realpathSync(firstOnPath("postgres", process.env)));
  execFileSync(join(folder, name), args, { ...UNPRIVILEGED, cwd: tmpdir(), stdio: "pipe" });
}

/** `fill` makes the data folder; by default it is a new cluster. `settings` are server parameters. */
export async function startPostgres({ settings = {}, fill = initialize } = {}) {
  await programs("postgres");
  const folder = mkdtempSync(join(tmpdir(), "octroi-postgres-"));
  if (UNPRIVILEGED.uid) chownSync(folder, UNPRIVILEGED.uid, UNPRIVILEGED.gid);
  const data = join(folder, "data");
  fill(data);
  const port = await freePort();
  const parameters = { port, listen_addresses: "127.0.0.1", unix_socket_directories: folder, ...settings };
  const options = Object.entries(parameters).map(([name, value]) => `-c ${name}=${value}`);
  const control = (...args) => runPostgresProgram("pg_ctl", ["-D", data, "-w", ...args]);
  const cluster = {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    data,
    control,
    start: () => control("-l", join(folder, "log"), "-o", options.join(" "), "start"),
    remove: () => removeCluster(data),
  };
  cluster.start();
  return cluster;
}

function initialize(data) {
  runPostgresProgram("initdb", ["-D", data, ..."-U postgres -A trust -E UTF8 --no-locale -N".split(" ")]);
}

function removeCluster(data) {
  if (existsSync(join(data, "postmaster.pid")))
    runPostgresProgram("pg_ctl", ["-D", data, "-w", "-m", "immediate", "stop"]);
  rmSync(dirname(data), { recursive: true, force: true });
}

const sharedClusterFile = () => join(process.env.TEST_FOLDER, "postgres.json");

/** The URL of the cluster that the suites of a run share. The first suite that asks starts it. */
export async function sharedCluster() {
  return (process.env.TEST_POSTGRES_URL ??= await joinSharedCluster(sharedClusterFile()));
}

async function joinSharedCluster(file) {
  await programs("postgres");
  // Durability is tested on other clusters, in the fault tests.
  const settings = { fsync: "off", full_page_writes: "off", autovacuum: "off", max_connections: 300 };
  await withLock(`${file}.lock`, async () => {
    if (!existsSync(file)) writeFileSync(file, JSON.stringify(await startPostgres({ settings })));
  });
  return JSON.parse(readFileSync(file, "utf8")).url;
}

export async function removeSharedCluster() {
  if (!existsSync(sharedClusterFile())) return;
  await programs("postgres");
  removeCluster(JSON.parse(readFileSync(sharedClusterFile(), "utf8")).data);
}
