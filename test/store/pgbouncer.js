import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UNPRIVILEGED } from "../../scripts/toolchain/catalogue.js";
import { eventually } from "../support/eventually.js";
import { freePort } from "../support/ports.js";
import { programs } from "../support/programs.js";
import { sql } from "../support/service.js";

const { pgbouncer } = await programs("pgbouncer");

/** PgBouncer on loopback, in transaction mode. Successive transactions get different server connections. */
export async function startPgBouncer(databaseUrl) {
  const url = new URL(databaseUrl);
  const folder = mkdtempSync(join(tmpdir(), "octroi-pgbouncer-"));
  chmodSync(folder, 0o755);
  const [file, port] = [join(folder, "pgbouncer.ini"), await freePort()];
  const settings = [
    "[databases]",
    `* = host=${url.hostname} port=${url.port} user=${url.username}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    "pool_mode = transaction",
    "server_round_robin = 1",
  ];
  writeFileSync(file, settings.join("\n"));
  const child = spawn(pgbouncer, [file], { ...UNPRIVILEGED, stdio: "ignore" });
  const exited = once(child, "close").then(() => rmSync(folder, { recursive: true }));
  url.port = port;
  await eventually(() => sql(url.href, "SELECT"));
  return { url: url.href, stop: () => (child.kill("SIGKILL"), exited) };
}
