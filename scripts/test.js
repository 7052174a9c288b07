// `npm test`: every test, from a bare clone. With arguments it runs jest alone, and passes them on.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { requirePrograms } from "./toolchain/programs.js";
import { prepareProject } from "./toolchain/project.js";
import { capture, main, root } from "./toolchain/run.js";

const PACK_COVERAGE = 95;
/** It runs alone: on a machine that other suites keep busy, its overload would starve every caller. */
const FAULT_SUITE = "test/faults/faults.test.ts";
const JEST = [
  "--experimental-vm-modules",
  "--no-warnings=ExperimentalWarning",
  "node_modules/jest/bin/jest.js",
];

const failures = [];

await main(async () => {
  const jestArguments = process.argv.slice(2);
  if (jestArguments.length === 0) return testAll();
  await prepareProject();
  await node(...JEST, ...jestArguments);
});

async function testAll() {
  // Each suite gets its own programs. Asking for all of them now lets the downloads overlap with the build.
  const downloads = step("programs", () => node("scripts/programs.js"));
  await prepareProject();
  await Promise.all([
    downloads,
    step("jest", () => node(...JEST, "--testPathIgnorePatterns", FAULT_SUITE)),
    testOtherLanguages(),
  ]);
  await step("faults", () => node(...JEST, FAULT_SUITE));
  if (failures.length > 0) throw new Error(`the tests failed${failures.join("")}`);
}

async function testOtherLanguages() {
  await step("policy pack", testPack);
  await step("example bundles", testExamples);
  await step("regal", lintRego);
  await step("Python client", testPythonClient);
}

/** A step that fails doesn't hide what the others would say. */
async function step(name, work) {
  try {
    console.log(`\n== ${name}: passed\n${(await work()) ?? ""}`);
  } catch (error) {
    console.log(`\n== ${name}: FAILED`);
    failures.push(`\n\n- ${name}: ${error.message}`);
  }
}

/** Runs Node with its output shown as it comes. */
async function node(...args) {
  const [code, signal] = await once(spawn(process.execPath, args, { cwd: root, stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error(`the run ended with ${signal ?? `exit code ${code}`}; its output is above`);
}

async function testPack() {
  const { opa } = await requirePrograms(["opa"]);
  const summary = await capture(opa, ["test", "--bundle", "bundles/pack"]);
  const report = await capture(opa, ["test", "--bundle", "bundles/pack", "--coverage"]);
  // The tests' own lines would flatter the figure.
  const rules = Object.entries(JSON.parse(report).files).filter(([name]) => !name.endsWith("_test.rego"));
  const total = (field) => rules.reduce((sum, [, file]) => sum + (file[field] ?? 0), 0);
  const coverage = (100 * total("covered_lines")) / (total("covered_lines") + total("not_covered_lines"));
  const covered = `Its tests cover ${coverage.toFixed(1)}% of it`;
  if (!(coverage >= PACK_COVERAGE)) throw new Error(`${covered}, and must cover ${PACK_COVERAGE}%`);
  return summary + covered;
}

async function testExamples() {
  const { opa } = await requirePrograms(["opa"]);
  const entries = readdirSync(join(root, "bundles/examples"), { withFileTypes: true });
  let output = "";
  for (const { name } of entries.filter((entry) => entry.isDirectory()))
    output += `${name}: ${await capture(opa, ["test", "--bundle", join("bundles/examples", name)])}`;
  return output;
}

async function lintRego() {
  const { regal } = await requirePrograms(["regal"]);
  return capture(regal, ["lint", "bundles"], { env: { ...process.env, REGAL_DISABLE_VERSION_CHECK: "1" } });
}

async function testPythonClient() {
  const { python } = await requirePrograms(["python"]);
  const linted = ". ../../test/scenarios";
  let output = "";
  for (const check of [`ruff check ${linted}`, `ruff format --check ${linted}`, "mypy", "pytest -q"])
    output += await capture(python, ["-m", ...check.split(" ")], { cwd: join(root, "clients/python") });
  return output;
}
