// A replica indexes its own rows from memory. The result must be what reading the table gives.
import { pino } from "pino";
import { ownSummaries } from "../../server/audit/index/own.js";
import { indexAll, indexOwn } from "../../server/audit/index/upkeep.js";
import { closeReader } from "../../server/audit/reader/reader.js";
import { auditKey } from "../../server/audit/key.js";
import { createRecorder } from "../../server/audit/recorder.js";
import { payloadText } from "../../server/audit/row.js";
import { openPostgres } from "../../server/store/postgres.js";
import { eventually } from "../support/eventually.js";
import { auditKey as secret, startService } from "../support/service.js";
import { call, DAY, decideAll, officeBundle } from "./archive.js";

let service, store;

beforeAll(async () => {
  service = await startService({
    bundle: officeBundle(),
    timing: { intervals: { index: 50, backfill: DAY } },
  });
  store = openPostgres({ url: service.databaseUrl, timeoutMs: 30_000, log: pino({ level: "silent" }) });
});
afterAll(() => Promise.all([store.close(), service.stop(), closeReader()]));

const readIndex = async () => ({
  segments: await service.sql("SELECT * FROM octroi.segments ORDER BY chain, last_seq"),
  totals: await service.sql("SELECT * FROM octroi.totals ORDER BY width, start, key"),
});

async function expectSameAsFromTable() {
  const fromMemory = await readIndex();
  await service.sql("TRUNCATE octroi.segments, octroi.totals");
  // A time at which no row is old enough for a short segment or for a review.
  await indexAll(store.reports, Date.now() - DAY);
  expect(await readIndex()).toEqual(fromMemory);
}

/** A second replica's writer, whose index job runs only when the test says so. */
function replica() {
  const own = ownSummaries();
  const onCommit = (committed) => own.add(committed);
  const recorder = createRecorder({ store, key: auditKey(secret), clock: Date.now, onCommit });
  const row = (subject, n, padding) => ({
    id: recorder.nextId(),
    type: "decision",
    facets: { subject },
    allow: false,
    reason: "denied",
    body: "{}",
    payload: payloadText({
      request: JSON.stringify({ action: { arguments: [`/srv/${subject}/${n}`, padding] } }),
    }),
  });
  return {
    decide: (subject, length, padding) =>
      Promise.all(Array.from({ length }, (_, n) => recorder.append(row(subject, n, padding)))),
    index: () => indexOwn(store.reports, own, Date.now()),
    forget: () => own.take(Date.now()),
  };
}

test("segments and totals are those that the table gives", async () => {
  const kinds = [
    (n) => call("read", { path: `reports/${n}.txt` }, { session: `s-${n % 7}` }),
    (n) => call("read", { path: `/etc/${n}` }, { tenant: "globex", agent: "a\u0000" }),
    (n) => call("unlisted", { url: `https://host-${n}.example/`, to: ["ann@example.org"] }),
    () => ({ action: {} }),
  ];
  for (const length of [100, 300, 1, 200])
    await decideAll(
      service,
      Array.from({ length }, (_, n) => kinds[n % kinds.length](n)),
    );
  await eventually(async () => expect((await readIndex()).segments).toHaveLength(2));
  await expectSameAsFromTable();
});

test("summaries that were lost are made up for from the table", async () => {
  const other = replica();
  await other.decide("gap", 300);
  other.forget();
  await other.decide("gap", 300);
  await other.index();
  expect((await readIndex()).segments).toHaveLength(4);
  await expectSameAsFromTable();
});

test("a long payload that comes with no terms is read from the table", async () => {
  const other = replica();
  await other.decide("long", 256, "/srv/far ".repeat(300));
  expect(other.forget().size).toBe(0);
  await other.decide("long", 256);
  await other.index();
  expect((await readIndex()).segments).toHaveLength(6);
  await expectSameAsFromTable();
});

test("a target that is erased before it is indexed leaves no trace", async () => {
  const other = replica();
  await other.decide("erin", 256);
  await service.ok("POST", "/v1/audit/erase", { body: { subject: "erin" } });
  await other.index();
  const [{ bloom }] = await service.sql("SELECT bloom FROM octroi.segments ORDER BY least_id DESC LIMIT 1");
  // Only the subject, the reason and the answer remain.
  expect(bloom).toHaveLength(16 + 2 * 3);
});
