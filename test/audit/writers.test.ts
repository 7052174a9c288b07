// The record while several replicas write to it, stop, die and change their key.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { verifyFile } from "../../server/audit/evidence/verify-file.js";
import { exportRecord } from "../../server/audit/export/export.js";
import { auditKey as keyOf } from "../../server/audit/key.js";
import { openPostgres } from "../../server/store/postgres.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { adminToken, auditKey, cliPath, startService } from "../support/service.js";
import {
  call,
  DAY,
  exportText,
  fileOf,
  officeBundle,
  parseLines,
  run,
  startShifted,
  verify,
} from "./archive.js";

const replicas = [];
let service, databaseUrl;
beforeAll(async () => ({ databaseUrl } = service = await startService({ bundle: officeBundle() })));
afterAll(() => Promise.all([service, ...replicas].map((each) => each.stop())));

const allIds = async () =>
  (await service.sql("SELECT id FROM octroi.records ORDER BY id")).map(({ id }) => id);
const verifyOffline = (file) =>
  verifyFile(file, [], { key: keyOf(auditKey), span: { since: 0, until: Infinity } });

/** The rows that no checkpoint reaches. */
async function unsignedRows() {
  const rows = await service.sql("SELECT chain, seq::integer, type, body FROM octroi.records");
  const heads = rows
    .filter(({ type }) => type === "checkpoint")
    .flatMap(({ body }) => JSON.parse(body).heads);
  return rows
    .filter((row) => !heads.some(({ chain, seq }) => chain === row.chain && seq >= row.seq))
    .map(({ type }) => type);
}

/** Keeps a few calls in flight, with and without state, until the returned function is called. */
function keepBusy(replica) {
  let busy = true;
  const callers = ["u-1", "u-2", "u-3"].map(async (subject, index) => {
    while (busy)
      await run(
        replica,
        call("send", {}, { subject, idempotencyKey: index > 0 ? randomUUID() : undefined }),
      ).catch(() => sleep(20));
  });
  return () => ((busy = false), Promise.all(callers));
}

test("a checkpoint follows progress, and an idle service's record does not grow", async () => {
  await run(service, call());
  await eventually(async () => expect(await unsignedRows()).toEqual(["checkpoint"]));
  const before = await allIds();
  await sleep(1200);
  await service.ok("GET", "/v1/audit/checkpoints");
  expect(await allIds()).toEqual(before);
});

test("replicas that write, disagree on the day and die raise no alarm, and a follower misses none of their rows", async () => {
  const [behind, ahead] = await Promise.all([-DAY, DAY].map((ms) => startShifted(ms, { databaseUrl })));
  const [output, cursor] = ["feed.jsonl", "cursor"].map((name) => join(tempFolder(), name));
  const follow = ["audit", "export", "--cursor", cursor, "-o", output];
  const env = { OCTROI_URL: service.url, OCTROI_TOKEN: adminToken };
  const follower = spawn(process.execPath, [cliPath, ...follow, "--follow"], { env });
  const stops = [service, behind, ahead].map(keepBusy);
  try {
    await eventually(() => expect(readFileSync(cursor, "utf8")).not.toBe(""));
    for (let round = 0; round < 2; round++) {
      expect((await verify(service)).faults).toEqual([]);
      expect((await verifyOffline(fileOf(await exportText(service)))).faults).toEqual([]);
    }
  } finally {
    follower.kill();
    await Promise.all([once(follower, "close"), behind.kill()]);
    await Promise.all(stops.map((stop) => stop()));
    await ahead.stop();
  }
  await service.ok("GET", "/v1/audit/checkpoints");
  expect((await verify(service)).faults).toEqual([]);

  expect((await service.cli(follow)).code).toBe(0);
  const followed = parseLines(readFileSync(output, "utf8"));
  expect(followed.map(({ id }) => id).sort()).toEqual(await allIds());
  expect(new Set(followed.map(({ time }) => time.slice(0, 10))).size).toBeGreaterThanOrEqual(3);
  expect((await verifyOffline(output)).faults).toEqual([]);
});

test("an export holds every row that its checkpoints name, though two days grow between its statements", async () => {
  const behind = await startShifted(-DAY, { databaseUrl });
  replicas.push(behind);
  await run(behind, call());
  const store = openPostgres({ url: databaseUrl, timeoutMs: 5000, log: pino({ enabled: false }) });
  async function query(tx, sql, values) {
    for (const replica of sql.includes("RECURSIVE ends") ? [service, behind] : []) {
      await run(replica, call());
      await replica.ok("GET", "/v1/audit/checkpoints");
    }
    return tx.query(sql, values);
  }
  const transaction = (work) =>
    store.reports.transaction((tx) => work({ ...tx, query: (sql, values) => query(tx, sql, values) }));
  const exported = await text(exportRecord({ transaction }, {}, { format: "jsonl" }, Date.now()));
  await Promise.all([store.close(), behind.stop()]);
  expect((await verifyOffline(fileOf(exported))).faults).toEqual([]);
});

test("a feed removes the half of a row that a killed run left, and keeps other text", async () => {
  const folder = tempFolder({ feed: "a note" });
  const feed = () => service.cli(["audit", "export", "--cursor", "cursor", "-o", "feed"], { cwd: folder });
  await feed();
  appendFileSync(join(folder, "feed"), `{"time":"2026-01-01","body":"${"é".repeat(70_000)}`);
  const id = await run(service, call());
  await feed();
  const [note, ...lines] = readFileSync(join(folder, "feed"), "utf8").trim().split("\n");
  expect(note).toBe("a note");
  expect(lines.map((line) => JSON.parse(line).id)).toContain(id);
});

test("a replica that lacks the key of the latest rows does not start, until that key is declared lost", async () => {
  const withoutKey = { OCTROI_AUDIT_KEY: "" };
  const first = await startService({ bundle: officeBundle(), env: withoutKey });
  await first.stop();
  const next = (env) => startService({ databaseUrl: first.databaseUrl, env });
  const { message } = await next(withoutKey).then(
    (started) => started.stop(),
    (error) => error,
  );
  const { id } = keyOf(readFileSync(join(first.dataDir, "audit.key"), "utf8"));
  expect(message).toContain(`OCTROI_LOST_AUDIT_KEYS=${id};`);

  const resumed = await next({ OCTROI_LOST_AUDIT_KEYS: id });
  replicas.push(resumed);
  expect((await resumed.record(await run(resumed, call()))).allow).toBe(true);
  expect((await verify(resumed)).faults).toMatchObject([{ code: "unknown_key", keyId: id }]);
  await expect(next({ ...withoutKey, OCTROI_LOST_AUDIT_KEYS: id })).rejects.toThrow(keyOf(auditKey).id);
});

test("after the audit key is rotated, the former one still verifies, and a service that lacks a key says so", async () => {
  const { cursor } = await service.ok("POST", "/v1/audit/feed");
  const newKey = randomUUID();
  const env = { OCTROI_AUDIT_KEY: newKey, OCTROI_FORMER_AUDIT_KEYS: `${randomUUID()}, ${auditKey}\n` };
  const rotated = await startService({ databaseUrl, env });
  replicas.push(rotated);
  const id = await run(rotated, call());
  expect((await verify(rotated)).faults).toEqual([]);
  const next = await rotated.ok("POST", "/v1/audit/feed", { body: { cursor } });
  const [{ chain, seq }] = await service.sql("SELECT chain, seq::integer FROM octroi.records WHERE id = $1", [
    await run(rotated, call()),
  ]);
  await rotated.stop();

  const { checkpoints } = await service.ok("GET", "/v1/audit/checkpoints");
  expect(
    checkpoints.flatMap(({ heads }) => heads).some((head) => head.chain === chain && head.seq >= seq),
  ).toBe(true);
  expect((await service.api("POST", "/v1/audit/feed", { body: { cursor: next.cursor } })).body.code).toBe(
    "invalid_cursor",
  );
  expect((await verify(service)).faults).toMatchObject([{ code: "unknown_key", keyId: keyOf(newKey).id }]);
  expect((await service.record(id)).allow).toBe(true);
});
