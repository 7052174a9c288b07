// A throwaway MariaDB server that listens only on a socket in its own folder.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import mysql from "mysql2/promise";
import { UNPRIVILEGED } from "../../scripts/toolchain/catalogue.js";
import { programs } from "./programs.js";

const paths = await programs("mariadbd", "mariadb-install-db");

export async function startMariadb() {
  const folder = mkdtempSync(join(tmpdir(), "octroi-mariadb-"));
  if (UNPRIVILEGED.uid) chownSync(folder, UNPRIVILEGED.uid, UNPRIVILEGED.gid);
  const socketPath = join(folder, "socket");
  const options = { ...UNPRIVILEGED, cwd: folder };
  const storage = ["--no-defaults", `--datadir=${join(folder, "data")}`, "--innodb-log-file-size=4M"];
  const accounts = ["--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"];
  execFileSync(paths["mariadb-install-db"], [...storage, ...accounts], { ...options, stdio: "pipe" });

  const server = spawn(paths.mariadbd, [...storage, "--skip-networking", `--socket=${socketPath}`], options);
  const exited = once(server, "exit");
  await new Promise((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (text) => (log += text).includes("ready for connections") && resolve());
    exited.then(() => reject(new Error(`MariaDB did not start:\n${log}`)), reject);
  });

  const connections = [];
  return {
    async connect(settings) {
      connections.push(await mysql.createConnection({ socketPath, user: "root", ...settings }));
      return connections.at(-1);
    },
    async remove() {
      await Promise.all(connections.map((connection) => connection.end()));
      server.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
