import { join } from "node:path";
import { tempFolder } from "../../support/files.js";
import { alternate, drive } from "../load.js";
import { firstPolicyBundle, residentMegabytes, startOctroi, withServers } from "../octroi.js";
import { figure, table, targets, timed, typical } from "../report.js";
import { firstPolicyCases } from "../workloads.js";

/** The rate at which a command walks `rows`, and the service's memory in the first and the last third of it. */
async function walk(service, rows, args) {
  const samples = [];
  const timer = setInterval(() => samples.push(residentMegabytes(service.pid)), 250);
  const ms = await timed(async () => {
    const { code, stdout, stderr } = await service.cli(args);
    if (code !== 0) throw new Error(`${args.join(" ")} failed: ${stdout}${stderr}`);
  }).finally(() => clearInterval(timer));
  const third = Math.ceil(samples.length / 3);
  return {
    rate: (1000 * rows) / ms,
    early: Math.max(...samples.slice(0, third)),
    late: Math.max(...samples.slice(-third)),
  };
}

export default function measureRecord({ records, rounds }) {
  return withServers(async (own) => {
    const [bundle, cases] = [firstPolicyBundle(), firstPolicyCases()];
    const [small, large] = [await own(startOctroi(bundle, cases)), await own(startOctroi(bundle, cases))];
    const [few, many] = [small.client("Octroi, few records"), large.client("Octroi, many records")];
    while (large.answers() < records) await drive(many, 512, 1);
    const { service } = large;
    const stored = large.answers();

    const ids = await service.sql(
      "SELECT id FROM octroi.records WHERE type = 'decision' ORDER BY random() LIMIT 7",
    );
    const lookup = await typical((turn) => service.record(ids[turn].id));
    const file = join(tempFolder({ "bundle.tar.gz": bundle }), "bundle.tar.gz");
    const replay = await walk(service, stored, ["bundle", "replay", file, "--fail-on-change"]);
    const verify = await walk(service, stored, ["audit", "verify"]);
    const [sizes] = await service.sql(`SELECT
      sum(pg_total_relation_size(oid)) FILTER (WHERE relname LIKE 'records%') AS records,
      sum(pg_total_relation_size(oid)) FILTER (WHERE relname LIKE 'payloads%') AS payloads
      FROM pg_class WHERE relnamespace = 'octroi'::regnamespace AND relkind = 'r'`);
    table(
      [`On ${figure(stored)} records`, ""],
      [
        [
          "Bytes a decision, with indexes: row and payload",
          `${figure(sizes.records / stored)} and ${figure(sizes.payloads / stored)}`,
        ],
        [
          "Service's MB in the first and last third of a replay",
          `${figure(replay.early)} and ${figure(replay.late)}`,
        ],
        ["The same in a verify", `${figure(verify.early)} and ${figure(verify.late)}`],
      ],
    );

    // Short turns, so that the smaller record stays within a tenth of the larger.
    while (small.answers() < records / 25) await drive(few, 64, 0.5);
    const ratio = await alternate([few, many], 64, { rounds, seconds: 0.6 });
    console.log(`The two ended with ${figure(small.answers())} and ${figure(large.answers())} records.\n`);
    await large.checkRows();
    targets([
      ["Ten times the stored records", ratio("rate", many, few), "≥", 0.8],
      ["Lookup by id", lookup, "≤", 100, " ms"],
      ["Replay", replay.rate, "≥", 10_000, " a second"],
      ["Verify", verify.rate, "≥", 10_000, " a second"],
    ]);
  });
}
