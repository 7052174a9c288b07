// `npm run bench`: Octroi beside OPA and Cerbos, on loopback. docs/internals/performance.md has the method and the figures.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { requirePrograms } from "../../scripts/toolchain/programs.js";
import { prepareProject } from "../../scripts/toolchain/project.js";
import { main } from "../../scripts/toolchain/run.js";

const DEFAULT_PARTS = ["first-policy", "pack", "whole-call", "neighbours", "search"];
const PARTS = [
  ...DEFAULT_PARTS,
  "commands",
  "diff",
  "record",
  "tool-call",
  "tracing",
  "sessions",
  "proxy-neighbours",
  "hook",
  "engine",
  "soak",
  "upgrade",
];

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: { type: "string", default: "3" },
      seconds: { type: "string", default: "2" },
      records: { type: "string", default: "1000000" },
      minutes: { type: "string", default: "10" },
    },
  });
  const unknown = positionals.find((part) => !PARTS.includes(part));
  if (unknown) throw new Error(`the parts are ${PARTS.join(", ")}; there is no ${unknown}`);
  const options = Object.fromEntries(Object.entries(values).map(([name, text]) => [name, Number(text)]));

  await prepareProject();
  await requirePrograms(["opa", "postgres"]);
  const { startPostgres } = await import("../support/postgres.js");
  const { missed } = await import("./report.js");
  process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), "octroi-bench-"));
  // PostgreSQL's own defaults, which include fsync and synchronous_commit.
  const postgres = await startPostgres();
  process.env.TEST_POSTGRES_URL = postgres.url;
  console.log(
    `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
  );
  try {
    for (const part of positionals.length > 0 ? positionals : DEFAULT_PARTS) {
      console.log(`\n## ${part}\n`);
      await (await import(`./parts/${part}.js`)).default(options);
    }
  } finally {
    postgres.remove();
    rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
  }
  if (missed.length > 0) throw new Error(`missed: ${missed.join("; ")}`);
});
