// `npm test`: every test, from a bare clone. With arguments it runs jest alone, and passes them on.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { requirePrograms } from "./toolchain/programs.js";
import { prepareProject } from "./toolchain/project.js";
import { main, root, run } from "./toolchain/run.js";

const PACK_COVERAGE = 95;
/** It runs alone: on a machine that other suites keep busy, its overload would starve every caller. */
const FAULT_SUITE = "test/faults/faults.test.ts";
const jestArguments = process.argv.slice(2);

const JEST_STEPS = {
  programs: () =>
    requirePrograms(["regal", "grpcurl", "python", "chromium", "prometheus", "promtool", "docker-compose"]),
  jest: () => jest(...jestArguments),
};

const ALL_STEPS = {
  ...JEST_STEPS,
  jest: () => jest("--testPathIgnorePatterns", FAULT_SUITE),
  faults: () => jest(FAULT_SUITE),
  "policy pack": testPack,
  "example bundles": testExamples,
  regal: () =>
    run("regal", ["lint", "bundles"], { env: { ...process.env, REGAL_DISABLE_VERSION_CHECK: "1" } }),
  "Python client": testPythonClient,
};

await main(async () => {
  prepareProject();
  await requirePrograms(["opa", "postgres"]);
  await runAll(jestArguments.length > 0 ? JEST_STEPS : ALL_STEPS);
});

/** A step that fails doesn't hide what the later ones would say. */
async function runAll(steps) {
  const failures = [];
  for (const [name, step] of Object.entries(steps)) {
    console.log(`\n== ${name}`);
    try {
      await step();
    } catch (error) {
      console.error(error.message);
      failures.push(`\n- ${name}: ${error.message}`);
    }
  }
  if (failures.length > 0) throw new Error(`the tests failed${failures.join("")}`);
}

function jest(...args) {
  run("npm", ["run", "--silent", "jest", "--", ...args]);
}

function testPack() {
  run("opa", ["test", "--bundle", "bundles/pack"]);
  const report = run("opa", ["test", "--bundle", "bundles/pack", "--coverage"], {
    stdio: "pipe",
    maxBuffer: Infinity,
  });
  // The tests' own lines would flatter the figure.
  const rules = Object.entries(JSON.parse(report).files).filter(([name]) => !name.endsWith("_test.rego"));
  const total = (field) => rules.reduce((sum, [, file]) => sum + (file[field] ?? 0), 0);
  const coverage = (100 * total("covered_lines")) / (total("covered_lines") + total("not_covered_lines"));
  console.log(`Coverage: ${coverage.toFixed(1)}%`);
  if (!(coverage >= PACK_COVERAGE)) throw new Error(`its tests cover less than ${PACK_COVERAGE}% of it`);
}

function testExamples() {
  const entries = readdirSync(join(root, "bundles/examples"), { withFileTypes: true });
  for (const { name } of entries.filter((entry) => entry.isDirectory())) {
    console.log(name);
    run("opa", ["test", "--bundle", join("bundles/examples", name)]);
  }
}

function testPythonClient() {
  const linted = ". ../../test/scenarios";
  for (const check of [`ruff check ${linted}`, `ruff format --check ${linted}`, "mypy", "pytest -q"]) {
    run(process.env.OCTROI_TEST_PYTHON, ["-m", ...check.split(" ")], { cwd: join(root, "clients/python") });
  }
}
