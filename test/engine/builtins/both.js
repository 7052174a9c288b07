// One module, evaluated by `opa` and by the engine.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { loadPolicy } from "../../../server/engine/load.js";
import { repository, tempFolder } from "../../support/files.js";
import { programs } from "../../support/programs.js";

await programs("opa");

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
export async function engineFor(
  rules,
  { entrypoints = ["probe"], flags = [], deadlineMs = 30_000, memoryMb = 128 } = {},
) {
  const cwd = tempFolder(moduleOf(rules));
  await opa(
    ["build", "-t", "wasm", ...entrypoints.flatMap((name) => ["-e", name]), ...flags, "probe.rego"],
    cwd,
  );
  await run("tar", ["-xzf", "bundle.tar.gz"], { cwd });
  return loadPolicy({ wasm: readFileSync(join(cwd, "policy.wasm")), data: "{}" }, { deadlineMs, memoryMb });
}

/** The value of `data.probe.RULE`, from OPA's own interpreter. `input` is JSON text. */
async function opaAnswer(rules, rule, input) {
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
  const groups = Object.entries(calls).map(([name, lists], i) => {
    const json = lists.filter(isJson);
    const rego = lists.filter((list) => !isJson(list)).slice(0, MAX_COMPILED);
    const call = `${name}(${Array.from({ length: arities[name] }, (_, n) => `operands[${n}]`)})`;
    const rule = `[${shown(call)} | some operands in array.concat(input["${name}"], [${rego.join(",\n")}])]`;
    return { name, lists: [...json, ...rego], input: `"${name}": [${json}]`, rule: `answer_${i} := ${rule}` };
  });
  const { theirs, ours } = await bothAnswers(groups, "", { flags: ["--capabilities", capabilitiesFile] });
  return Object.fromEntries(
    groups.map(({ name, lists }, i) => {
      if (ours[i].kind !== "value") throw new Error(`${name}: ${ours[i].message}`);
      const answers = JSON.parse(ours[i].json);
      return [
        name,
        lists.map((operands, n) => ({ operands, opa: unwrap(theirs[i][n]), engine: unwrap(answers[n]) })),
      ];
    }),
  );
}

/** Both answers to each expression. One whose evaluation fails in the engine is `policy_error`. */
export async function compareExpressions(expressions, preamble = "") {
  const questions = expressions.map((expression, i) => ({ rule: `answer_${i} := ${shown(expression)}` }));
  const { theirs, ours } = await bothAnswers(questions, preamble, { deadlineMs: 2000 });
  return expressions.map((expression, i) => ({
    expression,
    opa: unwrap(theirs[i]),
    engine: ours[i].kind === "value" ? unwrap(JSON.parse(ours[i].json)) : "policy_error",
  }));
}

/** Question `i` is the rule `answer_i` and its members of the input. The engine evaluates each by itself. */
async function bothAnswers(questions, preamble, options) {
  const names = questions.map((_, i) => `answer_${i}`);
  const rules = [preamble, ...questions.map(({ rule }) => rule), `answers := [${names}]`].join("\n");
  const inputOf = (some) => `{${some.flatMap(({ input }) => input ?? [])}}`;
  const entrypoints = names.map((name) => `probe/${name}`);
  const [theirs, policy] = await Promise.all([
    opaAnswer(rules, "answers", inputOf(questions)),
    engineFor(rules, { entrypoints, ...options }),
  ]);
  const ours = await Promise.all(
    questions.map((question, i) => policy.evaluate(entrypoints[i], inputOf([question]), Date.now())),
  );
  await policy.close();
  return { theirs, ours };
}
