import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Octroi } from "octroi/client";
import pg from "pg";
import { eventually } from "../../support/eventually.js";
import { tempFolder } from "../../support/files.js";
import { releaseOf } from "../../support/release.js";
import { auditKey, cleanEnvironment, cliPath, startService } from "../../support/service.js";
import { drive } from "../load.js";
import { firstPolicyBundle, withServers } from "../octroi.js";
import { figure, targets, timed } from "../report.js";
import { firstPolicyCases } from "../workloads.js";

const DAYS = 3650;
/** The default of `limits.database`. */
const TIME_LIMIT_MS = 5000;
const SEARCHES = [
  "subject=nobody",
  "target=/srv/nowhere",
  "unfinished=true",
  "tool=query_database&order=asc",
];

function contenderOn(client) {
  const cases = firstPolicyCases();
  async function ask(index) {
    const { decisionId, reasons } = await client.decide(cases[index % cases.length].request);
    if (!decisionId) throw new Error(`a call got no decision: ${reasons[0].message}`);
  }
  return { caller: () => ({ ask }) };
}

/** Keeps one call after another going while `work` runs. Resolves to the time of the slowest. */
async function slowestCallDuring(contender, work) {
  let [slowest, working] = [0, true];
  async function call() {
    while (working) slowest = Math.max(slowest, await timed(() => contender.caller().ask(contender.asked++)));
  }
  await Promise.all([call(), work().finally(() => (working = false))]);
  return slowest;
}

/** Kills a replica whose migration is half done, and held up by a lock on the list of migrations. */
async function killMigration(databaseUrl) {
  const db = new pg.Client(databaseUrl);
  await db.connect();
  await db.query("BEGIN; LOCK octroi.migrations IN SHARE MODE");
  const env = { ...cleanEnvironment(), DATABASE_URL: databaseUrl, OCTROI_AUDIT_KEY: auditKey };
  const child = spawn(process.execPath, [cliPath, "serve", "--dev", "--data-dir", tempFolder()], { env });
  try {
    await eventually(async () => {
      if ((await db.query("SELECT FROM pg_locks WHERE NOT granted")).rowCount === 0)
        throw new Error("the migration did not start");
    });
  } finally {
    await Promise.all([once(child, "close"), child.kill("SIGKILL")]);
    await db.end();
  }
}

function untilIndexed(service, rows) {
  return eventually(async () => {
    await sleep(250);
    const [{ sum }] = await service.sql("SELECT sum(last_seq - after_seq) FROM octroi.segments");
    if (sum < rows) throw new Error(`only ${sum} rows are indexed`);
  }, 600_000);
}

async function succeed(service, ...args) {
  const { code, stdout, stderr } = await service.cli(args);
  if (code !== 0) throw new Error(`${args.join(" ")} failed: ${stdout}${stderr}`);
}

/** The release with no search index fills a record of ten years' partitions, and today's code takes it over. */
export default function upgrade({ records }) {
  return withServers(async (own) => {
    const bundle = firstPolicyBundle();
    const released = await releaseOf(3);
    const release = await own(released.start({ bundle }));
    const { databaseUrl } = release;
    const token = await release.token("enforcer");
    const old = contenderOn(
      new (await released.client()).Octroi({ url: release.url, token, timeoutMs: 30_000 }),
    );
    while (!(old.asked >= records)) await drive(old, 256, 1);
    for (let day = 1; day <= DAYS; day += 10)
      await release.sql("SELECT octroi.open_day(current_date - n) FROM generate_series($1::int, $1 + 9) n", [
        day,
      ]);

    const step = async (name, work) => console.log(`${name}: ${figure((await timed(work)) / 1000)} s`);
    const start = () => own(startService({ databaseUrl }));
    const slowest = await slowestCallDuring(old, () => killMigration(databaseUrl));
    await release.stop();
    let service;
    await step("Migrating and starting", async () => (service = await start()));
    await untilIndexed(service, 1);
    await service.kill();

    service = await start();
    const current = contenderOn(new Octroi({ url: service.url, token, timeoutMs: 30_000 }));
    current.asked = 0;
    const slowestInDrop = await slowestCallDuring(current, () =>
      step("Indexing after a kill, and dropping the release's indexes", async () => {
        await untilIndexed(service, records);
        await eventually(async () => {
          const left = await service.sql("SELECT octroi.deferred_changes(false)");
          if (left.length > 0)
            throw new Error(`${left.length} changes are left:\n${service.output.join("\n")}`);
        }, 180_000);
      }),
    );

    const folder = tempFolder({ "bundle.tar.gz": bundle });
    await step("16 searches at once", () =>
      Promise.all(
        Array.from({ length: 16 }, (_, n) => service.ok("GET", `/v1/decisions?${SEARCHES[n % 4]}`)),
      ),
    );
    await step("Verifying", () => succeed(service, "audit", "verify"));
    await step("Exporting", () => succeed(service, "audit", "export", "--output", join(folder, "record")));
    await step("Replaying", () =>
      succeed(
        service,
        "bundle",
        "replay",
        join(folder, "bundle.tar.gz"),
        "--since",
        "3660d",
        "--fail-on-change",
      ),
    );
    await step("Pruning nine years", () =>
      service.ok("POST", "/v1/audit/prune", { body: { before: "365d" } }),
    );

    const [{ rows }] = await service.sql(
      "SELECT count(*) AS rows FROM octroi.records WHERE type = 'decision'",
    );
    if (Number(rows) !== old.asked + current.asked) throw new Error(`${rows} rows differ from the answers`);
    console.log(`${rows} answers each have their row.\n`);
    targets([
      ["The slowest decision meanwhile", Math.max(slowest, slowestInDrop), "≤", TIME_LIMIT_MS, " ms"],
    ]);
  });
}
