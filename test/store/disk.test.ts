// What reaches the disk before an answer, and what happens once the disk is full.
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, closeSync, mkdtempSync, openSync, readFileSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UNPRIVILEGED } from "../../scripts/toolchain/catalogue.js";
import { regoBundle, testKey } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { withEmptyPglite } from "../support/pglite.js";
import { freePort } from "../support/ports.js";
import { startPostgres } from "../support/postgres.js";
import { programs } from "../support/programs.js";
import { cleanEnvironment, cliPath, createDatabase, sql, startService } from "../support/service.js";

const canMount = spawnSync("unshare", ["-Urm", "true"], UNPRIVILEGED).status === 0;
const withMounts = canMount ? test : test.skip;
if (canMount) await programs("strace");

const call = { subject: { id: "u-1" }, action: { name: "t" } };
const options = { bundle: regoBundle("allow := true"), timing: { intervals: { disk: 100 } } };
const becomes = (service, status) =>
  eventually(async () => expect((await service.api("GET", "/readyz")).status).toBe(status));
const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

async function start(more) {
  const service = await startService({ ...options, ...more });
  cleanups.push(() => service.kill());
  return service;
}

/** A tmpfs in a mount namespace of its own, which is reached through the process that holds it. */
async function smallDisk(megabytes, user) {
  const point = mkdtempSync(join(tmpdir(), "octroi-disk-"));
  chmodSync(point, 0o755);
  const script = `mount -t tmpfs -o size=${megabytes}m tmpfs "$0" && echo && read line`;
  const holder = spawn("unshare", ["-Urm", "sh", "-c", script, point], user);
  cleanups.push(() => (holder.kill(), rmdirSync(point)));
  await once(holder.stdout, "data");
  const path = `/proc/${holder.pid}/root${point}`;
  // Only the namespace's own user can make files there.
  const shell = (line) => spawnSync("sh", ["-c", line, path], user).status;
  return {
    path,
    fill(spareBytes = 0) {
      const steps = `cd "$0" && head -c ${spareBytes} /dev/zero > spare && ! cat /dev/zero > filler && rm spare`;
      expect(shell(steps)).toBe(0);
    },
    free: () => expect(shell('rm "$0/filler"')).toBe(0),
  };
}

withMounts("PGlite syncs a decision before the answer is sent", async () => {
  const service = await start({
    store: "pglite",
    timing: { intervals: { heartbeat: 8000, checkpoint: 60_000 } },
  });
  const file = join(tempFolder(), "trace");
  const flags = ["-y", "-s", "20000", "-e", "trace=pwrite64,fsync,write,writev", "-o", file];
  const strace = spawn("strace", [...flags, "-p", String(service.pid)]);
  await once(strace.stderr, "data");
  await service.decide({ ...call, action: { name: "traced-tool" } });
  strace.kill();
  await once(strace, "close");
  const lines = readFileSync(file, "utf8").split("\n");
  const written = lines.findIndex((line) => /^pwrite64.*pg_wal.*traced-tool/.test(line));
  const answered = lines.findIndex((line) => line.includes("HTTP/1.1 200"));
  expect(written).toBeGreaterThanOrEqual(0);
  expect(lines.slice(written, answered)).toContainEqual(expect.stringMatching(/^fsync.*pg_wal.* = 0$/));
});

withMounts(
  "PGlite is not ready on a full disk, exits when its log can't grow, and loses no decision",
  async () => {
    const disk = await smallDisk(100);
    const dataDir = await withEmptyPglite(disk.path);
    const service = await start({ store: "pglite", dataDir });
    const { decisionId } = await service.decide(call);
    disk.fill();
    await becomes(service, 503);
    disk.free();
    await becomes(service, 200);

    // Rows can fill this much, but a segment of the write-ahead log needs 16 MB.
    disk.fill(15 << 20);
    const big = () => ({
      ...call,
      action: { name: "t", arguments: { text: randomBytes(450_000).toString("hex") } },
    });
    await expect(async () => {
      for (let sent = 0; sent < 40; sent++) await service.decide(big());
    }).rejects.toThrow("fetch failed");
    expect(await service.stop()).toBe(1);
    expect(service.output.join()).toContain("free space and start again");
    disk.free();
    expect(
      (await (await start({ store: "pglite", dataDir, bundle: undefined })).record(decisionId)).allow,
    ).toBe(true);
  },
);

withMounts("a replica is not ready while PostgreSQL's disk is full", async () => {
  const disk = await smallDisk(32, UNPRIVILEGED);
  const cluster = await startPostgres({ settings: { fsync: "off" } });
  cleanups.push(() => cluster.remove());
  await sql(cluster.url, `CREATE TABLESPACE small LOCATION '${disk.path}'`);
  await sql(cluster.url, "CREATE DATABASE octroi TABLESPACE small");
  const service = await start({ databaseUrl: new URL("/octroi", cluster.url).href });
  await becomes(service, 200);
  disk.fill();
  await becomes(service, 503);
  disk.free();
  await becomes(service, 200);
});

withMounts(
  "a feed that meets a full disk leaves whole lines, and goes on with no gap or repeat",
  async () => {
    const [disk, service] = [await smallDisk(1), await start()];
    const feed = () =>
      service.cli(["audit", "export", "--cursor", `${disk.path}/cursor`, "-o", `${disk.path}/feed`], {
        program: cliPath,
      });
    await feed();
    await service.decide({ ...call, action: { name: "t", arguments: { text: "x ".repeat(20_000) } } });
    await service.ok("GET", "/v1/audit/checkpoints");
    disk.fill(8192);
    const ids = () =>
      readFileSync(`${disk.path}/feed`, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).id);
    expect((await feed()).stderr).toContain("no space left");
    expect(ids()).not.toEqual([]);
    disk.free();
    await feed();
    expect(ids().sort()).toEqual(
      (await service.sql("SELECT id FROM octroi.records ORDER BY id")).map(({ id }) => id),
    );
  },
);

withMounts("a service that can't write its log goes on, and stops on SIGTERM", async () => {
  const [http, full] = [`127.0.0.1:${await freePort()}`, openSync("/dev/full", "w")];
  const flags = [
    "--http",
    http,
    "--grpc",
    "127.0.0.1:0",
    "--data-dir",
    tempFolder(),
    "--trust",
    testKey().publicFile,
  ];
  const env = { ...cleanEnvironment(), DATABASE_URL: await createDatabase() };
  const child = spawn(process.execPath, [cliPath, "serve", ...flags], { env, stdio: ["ignore", full, full] });
  cleanups.push(() => (child.kill("SIGKILL"), closeSync(full)));
  await eventually(async () => expect((await fetch(`http://${http}/healthz`)).status).toBe(200));
  child.kill();
  expect(await once(child, "close")).toEqual([0, null]);
});
