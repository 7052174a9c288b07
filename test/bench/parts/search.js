import { startService } from "../../support/service.js";
import { drive, indexed } from "../load.js";
import { firstPolicyBundle, startOctroi, withServers } from "../octroi.js";
import { figure, table, targets, timed, typical } from "../report.js";
import { firstPolicyCases } from "../workloads.js";

const PAGE_ROWS = 50;
const SEARCHES = [
  "subject=u-17",
  "subject=nobody",
  "tenant=tenant-3&allow=false",
  "session=s-17-1",
  "tool=query_database",
  "server=files&since=1h",
  "reason=tainted",
  "kind=destructive",
  "unfinished=true",
  "target=/srv/reports/2026/quarter-1",
  "target=/srv/reports/2026/quarter-1/summary-17.txt",
  "target=/srv/nowhere",
];

/** An answer may be short, so a page counts once it is full or the search has ended. */
async function fillPage(service, query) {
  for (let found = 0, cursor = ""; found < PAGE_ROWS;) {
    const { decisions, next } = await service.ok("GET", `/v1/decisions?${query}${cursor}`);
    if (!next) return;
    found += decisions.length;
    cursor = `&cursor=${next}`;
  }
}

/** Adds chains of copies of the first rows, ten to a millisecond from the day's start. Deciding them would take minutes. */
function copyRows(service, originals, copies) {
  const id = `(lpad(to_hex((extract(epoch FROM date_trunc('day', now(), 'UTC')) * 1000)::bigint + (copy * ${originals} + place) / 10), 12, '0')
    || '7' || lpad(to_hex(copy * ${originals} + place), 19, '0'))::uuid`;
  return service.sql(`
    WITH original AS MATERIALIZED (
      SELECT row_number() OVER (ORDER BY id) - 1 AS place, *
      FROM (SELECT * FROM octroi.records WHERE type = 'decision' ORDER BY id LIMIT ${originals}) first JOIN octroi.payloads USING (id)
    ), payload AS (
      INSERT INTO octroi.payloads SELECT ${id}, content FROM generate_series(0, ${copies - 1}) copy, LATERAL (TABLE original OFFSET 0 * copy) original
    )
    INSERT INTO octroi.records
    SELECT ${id}, md5('copies')::uuid, 1 + copy * ${originals} + place, type, decision, tenant, server, subject, agent,
      session, tool, kind, allow, reason, revision, body, payload_digest, hash
    FROM generate_series(0, ${copies - 1}) copy, LATERAL (TABLE original OFFSET 0 * copy) original`);
}

export default function measureSearch({ records }) {
  return withServers(async (own) => {
    const cases = firstPolicyCases();
    const octroi = await own(startOctroi(firstPolicyBundle(), cases));
    const { service } = octroi;
    const client = octroi.client();
    while (octroi.answers() < cases.length) await drive(client, 64, 0.2);
    await copyRows(service, cases.length, Math.ceil(records / cases.length));
    // A replica that starts indexes at once the rows that it did not write.
    const indexing = await timed(async () => {
      await own(startService({ databaseUrl: service.databaseUrl }));
      await indexed(service);
    });
    // Otherwise autovacuum and a checkpoint would still be at work on the bulk load.
    await service.sql("VACUUM ANALYZE");
    await service.sql("CHECKPOINT");

    const pages = [];
    for (const query of SEARCHES) pages.push(await typical(() => fillPage(service, query), 5));
    table(
      [`On ${figure(records)} records`, "ms"],
      [
        ...SEARCHES.map((query, index) => [query, figure(pages[index])]),
        ["The overview of 24 hours", figure(await typical(() => service.ok("GET", "/v1/overview"), 3))],
        ["Indexing them all", figure(indexing)],
      ],
    );
    targets([
      ["The slowest filtered page", Math.max(...pages), "≤", 200 * Math.max(records / 1e6, 1), " ms"],
    ]);
  });
}
