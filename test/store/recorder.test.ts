// The recorder, behind PgBouncer and on a database whose session settings are all unusual.
import { pino } from "pino";
import { idSource, timeOfId } from "../../server/audit/id.js";
import { auditKey } from "../../server/audit/key.js";
import { createRecorder } from "../../server/audit/recorder.js";
import { decisionLock } from "../../server/audit/writers/groups.js";
import { migrate } from "../../server/store/migrate.js";
import { openPostgres } from "../../server/store/postgres.js";
import { DAY_MS } from "../../clients/common/duration.js";
import { createOddDatabase } from "./odd-database.js";
import { startPgBouncer } from "./pgbouncer.js";

const MIDNIGHT = Date.parse("2031-05-06");
const log = pino({ level: "silent" });
let bouncer, store, now, recorder;

const row = (more) => ({ id: recorder.nextId(), type: "admin", facets: {}, body: "{}", ...more });
const chainOf = async ({ id }) =>
  (
    await store.record.query(
      "SELECT chain, seq, seal IS NOT NULL AS sealed, (SELECT 'octroi.' || relname FROM pg_class WHERE oid = records.tableoid) AS part FROM octroi.records WHERE id = $1",
      [id],
    )
  )[0];

const recorderOn = (on) =>
  createRecorder({
    store: on,
    key: auditKey("test"),
    clock: () => now,
    timeoutMs: 5000,
    withOutcomes: (tx) => tx.query("SELECT 1 / 0"),
    onCommit() {},
    onFailure() {},
  });

beforeAll(async () => {
  bouncer = await startPgBouncer(await createOddDatabase());
  store = openPostgres({ url: bouncer.url, timeoutMs: 5000, log });
  await migrate(store);
});
beforeEach(() => {
  now = MIDNIGHT - 1;
  recorder = recorderOn(store);
});
afterAll(() => store.close().then(bouncer.stop));

test("ids rise through a crowded millisecond and a small step back of the clock, and follow a jump back", () => {
  const next = idSource(() => now);
  const ids = Array.from({ length: 10_000 }, (_, index) => ((now -= index === 5000 ? 5000 : 0), next()));
  expect(ids).toEqual([...new Set(ids)].sort());
  expect(timeOfId(ids[0])).toBe(MIDNIGHT - 1);
  now -= 60_000;
  expect(timeOfId(next())).toBe(now);
});

test("rows of one turn share a commit, and midnight starts a new chain in a new partition", async () => {
  const rows = [row(), row()];
  now = MIDNIGHT;
  rows.push(row());
  await Promise.all(rows.map(recorder.append));
  expect(await Promise.all(rows.map(chainOf))).toEqual([
    { chain: rows[0].id, seq: 1, sealed: false, part: "octroi.records_20310505" },
    { chain: rows[0].id, seq: 2, sealed: true, part: "octroi.records_20310505" },
    { chain: rows[2].id, seq: 1, sealed: true, part: "octroi.records_20310506" },
  ]);
});

test("a row from a clock that jumped back starts a chain in its own day", async () => {
  const rows = [row()];
  now -= 3 * DAY_MS;
  rows.push(row());
  await Promise.all(rows.map(recorder.append));
  expect(await Promise.all(rows.map(chainOf))).toEqual([
    { chain: rows[0].id, seq: 1, sealed: true, part: "octroi.records_20310505" },
    { chain: rows[1].id, seq: 1, sealed: true, part: "octroi.records_20310502" },
  ]);
});

test("after a failed commit the writer starts a new chain", async () => {
  const first = row();
  await recorder.append(first);
  await expect(recorder.append(first)).rejects.toMatchObject({ kind: "unavailable" });
  const next = row();
  await recorder.append(next);
  expect(await chainOf(next)).toMatchObject({ chain: next.id, seq: 1 });
});

test("a transaction's rows go with its other changes", async () => {
  const undone = row();
  const failing = recorder.transact("lock", async (tx) => {
    tx.record(undone);
    await tx.query("UPDATE octroi.control SET epoch = 99");
    throw new Error("changed my mind");
  });
  await expect(failing).rejects.toThrow("changed my mind");
  expect([await chainOf(undone), await store.record.query("SELECT epoch FROM octroi.control")]).toEqual([
    undefined,
    [{ epoch: 0 }],
  ]);
});

test("a subject that waits for its lock holds up neither another subject nor a group commit", async () => {
  let open;
  const gate = new Promise((resolve) => (open = resolve));
  const waiting = Array.from({ length: 50 }, () => recorder.transact("busy", () => gate));
  await recorder.append(row());
  expect(await recorder.transact("other", async () => "done")).toBe("done");
  open();
  await Promise.all(waiting);
});

test("calls that wait for one lock share a commit, but two tries of one request do not", async () => {
  const transactionOf = async (tx) => (await tx.query("SELECT pg_current_xact_id()::text AS id"))[0].id;
  const [a, b, again, other] = await Promise.all(
    [
      ["token", "a"],
      ["token", "b"],
      ["token", "a"],
      ["other token", "c"],
    ].map((who) => recorder.share("subject", transactionOf, ...who)),
  );
  expect(b).toBe(a);
  expect(new Set([a, again, other]).size).toBe(3);
});

test("if one call of a shared commit fails, none is answered or recorded", async () => {
  const first = row();
  const results = await Promise.allSettled([
    recorder.share("subject", async (tx) => tx.record(first), "token"),
    recorder.share("subject", (tx) => tx.query("SELECT 1 / 0"), "token"),
  ]);
  expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  expect(await chainOf(first)).toBeUndefined();
});

test.each(["append('', '{}')", "append_outcomes('{}', NULL, '{}', '', '{}')"])(
  "%s commits synchronously even where the database would not",
  async (call) => {
    const setting = await store.state.transaction(async (tx) => {
      await tx.script("SET LOCAL synchronous_commit = off");
      const before = await tx.query("SHOW synchronous_commit");
      await tx.query(`SELECT octroi.${call}`);
      return [...before, ...(await tx.query("SHOW synchronous_commit"))];
    });
    expect(setting).toEqual([{ synchronous_commit: "off" }, { synchronous_commit: "on" }]);
  },
);

describe("outcomes that share a commit", () => {
  const outcome = (decision = recorder.nextId()) => row({ type: "outcome", decision });
  const placesOf = (rows) => Promise.all(rows.map(async (each) => (await chainOf(each))?.seq));

  test("one that is repeated, redeemed or completed is left out, and the others are chained without it", async () => {
    const [twice, redeemed, completed, screened] = Array.from({ length: 4 }, recorder.nextId);
    await recorder.append(row({ type: "redemption", decision: redeemed }));
    await recorder.append(outcome(completed));
    await recorder.append(row({ type: "screening", decision: screened }));
    const rows = [redeemed, twice, twice, completed, screened].map((decision) => outcome(decision));
    expect(await Promise.all(rows.map(recorder.appendOutcome))).toEqual([false, true, false, false, true]);
    expect(await placesOf(rows)).toEqual([undefined, 1, undefined, undefined, 2]);
  });

  test("one whose claim can't be finished is not recorded", async () => {
    const failing = outcome();
    await expect(recorder.appendClaimedOutcome(failing)).rejects.toThrow("division by zero");
    expect(await chainOf(failing)).toBeUndefined();
  });

  test("one whose lock is held is left out at once", async () => {
    const rows = [outcome(), outcome()];
    const taken = await recorder.transact(decisionLock(rows[0].decision), () =>
      Promise.all(rows.map(recorder.appendOutcome)),
    );
    expect(taken).toEqual([false, true]);
  });

  test("an outcome of yesterday still stands in the way", async () => {
    const first = outcome();
    expect(await recorder.appendOutcome(first)).toBe(true);
    now = MIDNIGHT + 60_000;
    expect(await recorder.appendOutcome(outcome(first.decision))).toBe(false);
  });

  test("so does one from a clock that is days behind its decision's", async () => {
    const decision = recorder.nextId();
    now -= 3 * DAY_MS;
    expect(await recorder.appendOutcome(outcome(decision))).toBe(true);
    expect(await recorder.appendOutcome(outcome(decision))).toBe(false);
  });

  test("of replicas that race, at most one records each", async () => {
    const replicas = [recorder, recorderOn(store), recorderOn(store)];
    const decisions = Array.from({ length: 200 }, recorder.nextId);
    const taken = await Promise.all(
      decisions.map((decision) => Promise.all(replicas.map((each) => each.appendOutcome(outcome(decision))))),
    );
    const counts = await store.record.query(
      "SELECT count(*) FROM octroi.records WHERE decision = ANY ($1::uuid[]) GROUP BY decision",
      [decisions],
    );
    expect(counts).toEqual(
      taken
        .flat()
        .filter(Boolean)
        .map(() => ({ count: 1 })),
    );
    expect(counts.length).toBeGreaterThan(0);
  });
});
