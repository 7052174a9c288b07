// A throwaway PostgreSQL cluster on loopback.
import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { freePort } from "./ports.js";

// PostgreSQL refuses to run as root.
const NOBODY = 65534;
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

function programFolder() {
  const postgres = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "postgres"))
    .find((path) => existsSync(path));
  if (!postgres) throw new Error("postgres is not on PATH: run the tests with `npm test`, which finds it");
  return dirname(realpathSync(postgres));
}

export function runPostgresProgram(name, args) {
  execFileSync(join(programFolder(), name), args, { ...user, cwd: tmpdir(), stdio: "pipe" });
}

/** `fill` makes the data folder; by default it is a new cluster. `settings` are server parameters. */
export async function startPostgres({ settings = {}, fill = initialize } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "octroi-postgres-"));
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const data = join(folder, "data");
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
    remove() {
      if (existsSync(join(data, "postmaster.pid"))) control("-m", "immediate", "stop");
      rmSync(folder, { recursive: true, force: true });
    },
  };
  fill(data);
  cluster.start();
  return cluster;
}

function initialize(data) {
  runPostgresProgram("initdb", [
    "-D",
    data,
    "-U",
    "postgres",
    "-A",
    "trust",
    "-E",
    "UTF8",
    "--no-locale",
    "-N",
  ]);
}
