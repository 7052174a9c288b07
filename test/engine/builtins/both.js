// One module, evaluated by `opa` and by the engine.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { loadPolicy } from "../../../server/engine/load.js";
import { repository, tempFolder } from "../../support/files.js";

export const capabilitiesFile = join(repository, "bundles/capabilities.json");

/** Calls compiled in for one built-in. The compiler's memory grows much faster than the module. */
const MAX_COMPILED = 120;

const run = promisify(execFile);

function opa(args, cwd) {
  const env = { ...process.env, TZ: "UTC" };
  return run("opa", args, { cwd, env, maxBuffer: 2 ** 30 }).catch(({ stdout, stderr }) => {
    throw new Error((stdout + stderr).slice(0, 2000));
  });
}

const moduleOf = (rules) => ({ "probe.rego": `package probe\n\n${rules}\n` });

/** The package `probe` with these rules, loaded into the engine. */
export async function engineFor(rules, { entrypoints = ["probe"], flags = [], deadlineMs = 60_000 } = {}) {
  const cwd = tempFolder(moduleOf(rules));
  await opa(["build", "-t", "wasm", ...entrypoints.flatMap((name) => ["-e", name]), ...flags, "probe.rego"], cwd);
  await run("tar", ["-xzf", "bundle.tar.gz"], { cwd });
  return loadPolicy({ wasm: readFileSync(join(cwd, "policy.wasm")), data: "{}" }, { deadlineMs, memoryMb: 512 });
}

/** The value of `data.probe.RULE`, from OPA's own interpreter. `input` is JSON text. */
export async function opaAnswer(rules, rule, input = "{}") {
  const cwd = tempFolder({ ...moduleOf(rules), "input.json": input });
  const { stdout } = await opa(["eval", "-d", "probe.rego", "-i", "input.json", `data.probe.${rule}`], cwd);
  return JSON.parse(stdout).result[0].expressions[0].value;
}

/** Rego that shows a value as text, so that sets, a number's spelling and stray bytes all count. */
const shown = (expression) => `concat("", [sprintf("%v", [[value]]) | value := ${expression}])`;

const unwrap = (text) => (text === "" ? "undefined" : text.slice(1, -1));

function isJson(text) {
  try {
    return Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

/**
 * Both answers to each call of each built-in. `calls` maps a name to operand lists, as Rego source.
 * Those that are JSON travel in the input, which is much quicker than compiling them.
 */
export async function compareCalls(calls, arities) {
  const groups = Object.entries(calls).map(([name, lists]) => ({
    name,
    json: lists.filter(isJson),
    rego: lists.filter((list) => !isJson(list)).slice(0, MAX_COMPILED),
  }));
  const rules = groups.map(({ name, rego }, i) => {
    const operands = Array.from({ length: arities[name] }, (_, n) => `operands[${n}]`);
    const lists = `array.concat(input[${i}], [${rego.join(",\n")}])`;
    return `answers_${i} := [${shown(`${name}(${operands})`)} | some operands in ${lists}]`;
  });
  const module = `${rules.join("\n")}\nanswers := [${groups.map((_, i) => `answers_${i}`)}]`;
  const input = `[${groups.map(({ json }) => `[${json}]`)}]`;
  const [theirs, ours] = await Promise.all([opaAnswer(module, "answers", input), engineAnswer(module, input)]);
  return Object.fromEntries(
    groups.map(({ name, json, rego }, i) => [
      name,
      [...json, ...rego].map((operands, n) => ({ operands, opa: unwrap(theirs[i][n]), engine: unwrap(ours[i][n]) })),
    ]),
  );
}

async function engineAnswer(rules, input) {
  const policy = await engineFor(rules, { entrypoints: ["probe/answers"], flags: ["--capabilities", capabilitiesFile] });
  const evaluation = await policy.evaluate("probe/answers", input, Date.now());
  await policy.close();
  if (evaluation.kind !== "value") throw new Error(evaluation.message);
  return JSON.parse(evaluation.json);
}

/** Both answers to each expression. Each is an evaluation of its own, and one that fails is `policy_error`. */
export async function compareExpressions(expressions, preamble = "") {
  const rules = expressions.map((expression, i) => `answer_${i} := ${shown(expression)}`);
  const module = `${preamble}\n${rules.join("\n")}\nanswers := [${expressions.map((_, i) => `answer_${i}`)}]`;
  const entrypoints = expressions.map((_, i) => `probe/answer_${i}`);
  const [theirs, policy] = await Promise.all([
    opaAnswer(module, "answers"),
    engineFor(module, { entrypoints, deadlineMs: 2000 }),
  ]);
  const ours = await Promise.all(entrypoints.map((entrypoint) => policy.evaluate(entrypoint, "{}", Date.now())));
  await policy.close();
  return expressions.map((expression, i) => ({
    expression,
    opa: unwrap(theirs[i]),
    engine: ours[i].kind === "value" ? unwrap(JSON.parse(ours[i].json)) : "policy_error",
  }));
}
