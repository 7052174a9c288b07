import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { verifyFile } from "../../server/audit/evidence/verify-file.js";
import { auditKey as keyOf } from "../../server/audit/key.js";
import { auditKey, octroi, startService } from "../support/service.js";
import {
  call,
  DAY,
  dayName,
  decideAll,
  exportText,
  fileOf,
  officeBundle,
  parseLines,
  run,
  startShifted,
  verify,
} from "./archive.js";
import { hashOf, verifyAsDocumented } from "./documented.js";

// Three writers, one after another: three days ago, today, and the one that is still running.
let service, rows, checkpoints, victim, outcome, lastOutcome;

const rowAt = ({ chain }, seq) => rows.find((row) => row.chain === chain && row.seq === seq);
const update = (row, change) => service.sql(`UPDATE octroi.records SET ${change} WHERE id = '${row.id}'`);
const remove = (where) => service.sql(`DELETE FROM octroi.records WHERE ${where}`);

beforeAll(async () => {
  const old = await startShifted(-3 * DAY, { bundle: officeBundle() });
  await run(old, call());
  await old.stop();
  const { databaseUrl } = old;

  const earlier = await startService({ databaseUrl, timing: { intervals: { checkpoint: DAY } } });
  const calls = Array.from({ length: 6 }, (_, n) =>
    call("note", { n }, { session: "s", agent: n === 2 ? "bot" : undefined }),
  );
  const ids = [];
  for (const request of calls) ids.push(await run(earlier, request));
  await decideAll(earlier, Array(1000).fill(call()));
  await earlier.stop();

  service = await startService({ databaseUrl });
  await service.token("auditor", { tenant: "acme" });
  await run(service, call());
  checkpoints = (await service.ok("GET", "/v1/audit/checkpoints")).checkpoints;
  rows = parseLines(await exportText(service));
  victim = rows.find(({ id }) => id === ids[2]);
  outcome = rows.find(({ decision }) => decision === ids[2]);
  lastOutcome = rows.findLast(({ chain }) => chain === outcome.chain);
  await service.sql(
    "CREATE TABLE records AS TABLE octroi.records; CREATE TABLE payloads AS TABLE octroi.payloads",
  );
});

afterEach(() =>
  service.sql(`DELETE FROM octroi.records; DELETE FROM octroi.payloads; SELECT octroi.open_day('${dayName(Date.parse(rows[0].time))}');
    INSERT INTO octroi.records TABLE records; INSERT INTO octroi.payloads TABLE payloads`),
);
afterAll(() => service.stop());

async function offline(outside = [], key = keyOf(auditKey)) {
  return verifyFile(fileOf(await exportText(service)), outside, {
    key: key ?? undefined,
    span: { since: 0, until: Infinity },
  });
}

/** Both the service and an export's verifier name this first. */
async function expectFirst(fault) {
  for (const verification of [await verify(service), await offline()]) {
    expect([verification.intact, verification.faults[0]]).toMatchObject([false, fault]);
  }
}

/** Does what someone who knows the format, and lacks the key, can do. */
async function rehash(from) {
  let previous = rowAt(from, from.seq - 1)?.hash ?? "";
  const changed = parseLines(await exportText(service)).filter(
    ({ chain, seq }) => chain === from.chain && seq >= from.seq,
  );
  const hashes = changed.map((row) => (previous = hashOf(previous, row)));
  await service.sql(
    "UPDATE octroi.records r SET hash = decode(n.hash, 'hex') FROM unnest($1::uuid[], $2::text[]) n (id, hash) WHERE r.id = n.id",
    [changed.map(({ id }) => id), hashes],
  );
}

/** A copy of `row` with these changes, whose hash follows on from `previous`. */
async function forge(row, previous, changes) {
  const forged = {
    ...row,
    id: row.id.slice(0, 24) + randomUUID().slice(24),
    payloadDigest: null,
    seal: null,
    ...changes,
  };
  const stored = { ...forged, hash: `\\x${hashOf(previous, forged)}` };
  await service.sql(
    "INSERT INTO octroi.records SELECT * FROM json_populate_record(NULL::octroi.records, $1)",
    [stored],
  );
  return forged;
}

test("an untouched record verifies, also by the manual's description alone", async () => {
  const expected = { intact: true, rows: rows.length, sealsChecked: true, faults: [] };
  expect(await verify(service, { checkpoints })).toMatchObject(expected);
  expect(await offline(checkpoints)).toMatchObject(expected);
  expect(verifyAsDocumented(rows, checkpoints, auditKey)).toBe(true);
  expect(verifyAsDocumented(rows, checkpoints, "another key")).toBe(false);
});

test.each([
  ...[
    "type",
    "tenant",
    "server",
    "subject",
    "agent",
    "session",
    "tool",
    "kind",
    "reason",
    "revision",
    "body",
  ].map((column) => `${column} = 'x'`),
  "allow = false",
  "allow = NULL",
  "agent = NULL",
  "decision = id",
  "payload_digest = NULL",
  "hash = sha256(hash)",
  "subject = subject || agent, agent = NULL",
])("a decision with %s is named", async (change) => {
  await update(victim, change);
  await expectFirst({ id: victim.id, code: "edited" });
});

test.each([
  "reason = 'error'",
  "body = replace(body, 'worker-1', 'worker-2')",
  "revision = ''",
  "decision = NULL",
])("an outcome with %s is named, and no other row", async (change) => {
  await update(outcome, change);
  expect((await verify(service)).faults).toMatchObject([{ id: outcome.id, code: "edited" }]);
});

test("a row that was given another id is named by it", async () => {
  const id = `${victim.id.slice(0, 24)}000000000000`;
  await update(victim, `id = '${id}'`);
  await expectFirst({ id, code: "edited" });
});

test("a removed row is named by its neighbours", async () => {
  await remove(`id = '${victim.id}'`);
  const [before, after] = [rowAt(victim, victim.seq - 1), rowAt(victim, victim.seq + 1)];
  await expectFirst({ id: after.id, code: "removed", after: before.id, missingRows: 1 });
});

test("two rows that have changed places are caught at the earlier", async () => {
  await update(rowAt(victim, victim.seq + 1), "seq = seq - 1");
  await update(victim, "seq = seq + 1");
  await expectFirst({ id: victim.id, code: "edited" });
});

test.each([-1, "9223372036854775807"])("a row that was moved to place %s is named", async (seq) => {
  await update(victim, `seq = ${seq}`);
  await expectFirst({ id: victim.id });
});

test("a row that was inserted is caught: within a chain, at a page's edge, at its end, or as a new one", async () => {
  const edge = rowAt(victim, 1000);
  const id = `${victim.id.slice(0, 24)}ffffffffffff`;
  const forged = [
    await forge(victim, victim.hash, { seq: victim.seq + 1 }),
    await forge(edge, rowAt(victim, 999).hash, {}),
    await forge(lastOutcome, lastOutcome.hash, { seq: lastOutcome.seq + 1 }),
    await forge(victim, "", { id, chain: id, seq: 1, seal: victim.seal }),
  ];
  const { faults } = await verify(service);
  const named = faults.flatMap(({ id, after }) => [id, after]);
  expect(named).toEqual(expect.arrayContaining(forged.map(({ id }) => id)));
  expect(faults.map(({ code }) => code).sort()).toEqual(["bad_seal", "inserted", "inserted", "unsealed"]);
});

test("a chain that was rewritten is caught by its seals, and without the key by checkpoints", async () => {
  await update(outcome, "reason = 'error'");
  await rehash(outcome);
  await expectFirst({ id: outcome.id, code: "bad_seal" });

  await service.sql(`UPDATE octroi.records SET seal = '00000000.x' WHERE chain = '${outcome.chain}'`);
  expect((await verify(service)).faults).toContainEqual(
    expect.objectContaining({ code: "unknown_key", keyId: "00000000" }),
  );
  expect((await offline(checkpoints, null)).faults).toMatchObject([
    { id: lastOutcome.id, code: "rewritten" },
  ]);
});

test.each([
  ["payload_edited", "UPDATE octroi.payloads SET content = replace(content, 'done', 'none') WHERE id = $1"],
  ["payload_missing", "DELETE FROM octroi.payloads WHERE id = $1"],
])("%s is named", async (code, statement) => {
  await service.sql(statement, [outcome.id]);
  await expectFirst({ id: outcome.id, code });
});

test("a payload that was given to a row that had none is named", async () => {
  await service.sql("INSERT INTO octroi.payloads VALUES ($1, '{}')", [rows[0].id]);
  await expectFirst({ id: rows[0].id, code: "payload_edited" });
});

test("a forged erasure explains no missing payload", async () => {
  const details = {
    before: new Date().toISOString(),
    subject: "u-1",
    signature: `${victim.seal.slice(0, 9)}x`,
  };
  await forge(lastOutcome, "", { type: "admin", reason: "record.erase", body: JSON.stringify({ details }) });
  await service.sql("DELETE FROM octroi.payloads WHERE id = $1", [victim.id]);
  await expectFirst({ id: victim.id, code: "payload_missing" });
});

test("rows removed from a chain's end are caught", async () => {
  await remove(`chain = '${outcome.chain}' AND seq > ${outcome.seq}`);
  await expectFirst({ id: outcome.id, code: "cut_tail", missingRows: lastOutcome.seq - outcome.seq });
});

test("a writer that is missing with all its checkpoints is caught by the next one's", async () => {
  await remove(`chain IN ('${victim.chain}', '${outcome.chain}')`);
  await expectFirst({ id: victim.chain, code: "missing_chain" });
});

test("a day that was dropped with no recorded prune is caught", async () => {
  const day = rows[0].time.slice(0, 10).replaceAll("-", "");
  await service.sql(`DROP TABLE octroi.records_${day}, octroi.payloads_${day}`);
  await expectFirst({ code: "missing_chain" });
});

test("a record that was cut back to an earlier state needs a running writer, or exported checkpoints", async () => {
  const last = rows.findLast(({ chain }) => chain === victim.chain);
  await remove(`id > '${last.id}'`);
  expect((await offline()).intact).toBe(true);
  expect((await offline(checkpoints)).faults[0].code).toBe("missing_chain");
  expect((await verify(service)).faults[0].code).toBe("missing_chain");
});

test("saving checkpoints again keeps the saved ones that show a cut", async () => {
  const file = fileOf("");
  await service.cli(["audit", "checkpoints", "-o", file]);
  await remove(`id > '${victim.id}' OR chain = '${victim.chain}'`);
  expect((await service.cli(["audit", "checkpoints", "-o", file])).code).toBe(0);
  const { faults } = await offline(parseLines(readFileSync(file, "utf8")));
  expect(faults).toContainEqual(expect.objectContaining({ id: victim.chain, code: "missing_chain" }));
});

test("a checkpoint that was altered outside is refused", async () => {
  const [{ heads, ...checkpoint }] = checkpoints;
  const { faults } = await verify(service, { checkpoints: [{ ...checkpoint, heads: heads.slice(1) }] });
  expect(faults).toMatchObject([{ id: checkpoint.id, code: "bad_signature" }]);
});

describe("on the command line", () => {
  const env = { OCTROI_AUDIT_KEY: auditKey };

  test("verify exits non-zero and names the first bad row", async () => {
    const file = fileOf((await service.cli(["audit", "checkpoints"])).stdout);
    expect(await service.cli(["audit", "verify", "--checkpoints", file])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("intact"),
    });
    await update(outcome, "reason = 'error'");
    await update(victim, "allow = false");
    expect(await service.cli(["audit", "verify"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`First bad row ${victim.id}`),
    });
  });

  test("an export verifies with no service, as Windows saves it or a JSON tool rewrites it", async () => {
    const { stdout } = await service.cli(["audit", "export"]);
    const sorted = parseLines(stdout).map((row) =>
      JSON.stringify(Object.fromEntries(Object.entries(row).sort())),
    );
    const verified = await octroi(
      ["audit", "verify", "--json", "--file", fileOf(`\ufeff${sorted.join("\r\n")}\r\n\r\n`)],
      { env },
    );
    expect(JSON.parse(verified.stdout)).toMatchObject({
      intact: true,
      rows: rows.length,
      sealsChecked: true,
    });
    expect((await octroi(["audit", "verify", "--file", fileOf(stdout)])).stdout).toContain(
      "Seals were not checked",
    );
  });
});

test.each([
  ["the time of row", (text) => text.replace(victim.time, "2001-01-01T00:00:00.000Z")],
  ["expected JSON Lines", (text) => text.slice(0, -20)],
  ["has no rows", () => ""],
])("a spoiled export is refused: %s", async (cause, spoil) => {
  const file = fileOf(spoil(await exportText(service)));
  await expect(verifyFile(file, [], { span: { since: 0, until: Infinity } })).rejects.toThrow(cause);
});

test("a bound auditor learns of its own rows' faults, and only that there are others", async () => {
  const [acme, globex] = [
    await service.token("auditor", { tenant: "acme" }),
    await service.token("auditor", { tenant: "globex" }),
  ];
  await service.sql("UPDATE octroi.payloads SET content = '{}' WHERE id = $1", [victim.id]);
  const message = expect.any(String);
  expect((await verify(service, {}, acme)).faults).toEqual([
    { id: victim.id, code: "payload_edited", message },
  ]);
  expect(await verify(service, {}, globex)).toMatchObject({ intact: false, rows: 1, faultCount: 1 });
  expect((await verify(service, {}, globex)).faults).toEqual([{ code: "out_of_scope", message }]);
});
