// In Rego, a deny rule that nothing reads, or that reads a misspelled field, is no error. It just never fires.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { valueAt } from "../../json/pointer.js";
import type { Json, JsonObject } from "../../json/value.js";
import { advice, type Comment, type LocatedProblem, withoutAccepted } from "./accept.js";
import { type BundleFiles, modulesOf, readArchive } from "../../bundle/archive.js";
import { MOST_BYTES } from "../build/compile.js";
import { runOpa } from "../build/opa.js";
import { isShippedModule, STRING_OR_COMMENT } from "../../bundle/shipped.js";

/** OPA's intermediate form of a policy, which holds only the rules that an entrypoint depends on. */
interface Plan {
  static: { files: { value: string }[] };
  plans: { plans: { name: string; blocks: Json }[] };
  funcs: { funcs?: { name: string; path: string[]; blocks: Json }[] };
}

interface TypeFault {
  message: string;
  location?: { file: string; row: number };
  details?: { oneOf?: string[] };
}

const DENY_RULE =
  /^[ \t]*(?:default\s+)?(deny\w*|denie[sd]|violations?)(?=\s+contains\b|\s+if\b|\s*[[{]|\s*:?=)/;
const POLICY = ["--bundle", ".", "--ignore", "*_test.rego"];
const CANNOT_ANALYZE = { code: "invalid_policy", message: "the policy can't be analyzed" } as const;

/** `copy` is a scratch copy of the policy folder, and `compiled` its bundle with the original sources. */
export async function checkRego(
  copy: string,
  compiled: BundleFiles,
  inputSchema: JsonObject,
): Promise<string[]> {
  const own = new Map([...modulesOf(compiled)].filter(([, source]) => !isShippedModule(source)));
  if (own.size === 0) return [];
  const plan = await planOf(copy, compiled);
  const warnings = [...unreadRules(own, plan), ...(await unknownFields(copy, own, plan, inputSchema))];
  return withoutAccepted(warnings, [...own].flatMap(commentsIn)).map(
    (warning) => `${warning.file}, line ${warning.line}: ${warning.message}${advice(warning)}`,
  );
}

async function planOf(copy: string, compiled: BundleFiles): Promise<Plan> {
  const { wasm } = JSON.parse(compiled.get(".manifest")!.toString()) as { wasm: { entrypoint: string }[] };
  const entrypoints = wasm.flatMap(({ entrypoint }) => ["--entrypoint", entrypoint]);
  const args = ["build", ...POLICY, "--target", "plan", "--output", "plan.tar.gz"];
  await runOpa(copy, [...args, ...entrypoints], CANNOT_ANALYZE);
  const files = await readArchive(await readFile(join(copy, "plan.tar.gz")), MOST_BYTES);
  return JSON.parse(files.get("plan.json")!.toString()) as Plan;
}

function* unreadRules(modules: Map<string, string>, plan: Plan): Generator<LocatedProblem> {
  const read = (plan.funcs.funcs ?? []).map(({ path }) => `${path.slice(1).join(".")}.`);
  for (const [file, source] of modules) {
    const code = source.replace(STRING_OR_COMMENT, (text) => text.replace(/[^\n]/g, " "));
    const name = /^\s*package\s+([\w.]+)\s*$/m.exec(code)?.[1];
    let depth = 0;
    for (const [index, text] of code.split("\n").entries()) {
      const rule = depth === 0 ? DENY_RULE.exec(text)?.[1] : undefined;
      depth += text.split(/[[{(]/).length - text.split(/[\]})]/).length;
      if (!name || !rule || read.some((path) => path.startsWith(`${name}.${rule}.`))) continue;
      const cure = read.includes("mcp.authz.deny.")
        ? "Name the rule `deny`, in the package mcp.authz"
        : "Refer to it from `allow` or `decision` in the package mcp.authz";
      yield {
        code: "unread_rule",
        file,
        line: index + 1,
        place: [],
        message: `nothing reads ${name}.${rule}, so it denies nothing`,
        cure,
      };
    }
  }
}

async function unknownFields(
  copy: string,
  modules: Map<string, string>,
  plan: Plan,
  schema: JsonObject,
): Promise<LocatedProblem[]> {
  await writeFile(join(copy, "input.schema"), JSON.stringify(schema));
  const args = ["check", ...POLICY, "--schema", "input.schema", "--format", "json"];
  const report = await runOpa(copy, [...args, "--max-errors", "-1"]);
  const { errors = [] } = JSON.parse(report || "{}") as { errors?: TypeFault[] };
  const deciding = decidingFiles(plan);
  return errors.flatMap(({ message, location, details }) => {
    const field = /^undefined ref: (.*)/.exec(message)?.[1];
    if (!field || !location || !modules.has(location.file) || !deciding.has(location.file)) return [];
    const cure = details?.oneOf
      ? `The fields there are ${details.oneOf.join(", ")}`
      : "See the input in docs/reference/policy-input.md";
    return {
      code: "unknown_input",
      file: location.file,
      line: location.row,
      place: [],
      message: `${field} is never in the input`,
      cure,
    };
  });
}

/** The files behind `mcp.authz`. Other entrypoints are asked through OPA's API, with any input. */
function decidingFiles(plan: Plan): Set<string> {
  const functions = new Map(plan.funcs.funcs?.map(({ name, blocks }) => [name, blocks]));
  const pending = new Set(
    plan.plans.plans.filter(({ name }) => /^mcp\/authz(?:\/|$)/.test(name)).map(({ blocks }) => blocks),
  );
  const files = new Set<string>();
  for (const node of pending) {
    if (typeof node !== "object" || node === null) continue;
    const [called, file, row] = ["func", "file", "row"].map((key) => valueAt(node, [key]));
    if (row) files.add(plan.static.files[file as number]!.value);
    for (const next of [functions.get(called as string) ?? null, ...Object.values(node)]) pending.add(next);
  }
  return files;
}

function commentsIn([file, source]: [string, string]): Comment[] {
  const comments: Comment[] = [];
  let line = 1;
  let counted = 0;
  for (const { 0: text, 1: string, index } of source.matchAll(STRING_OR_COMMENT)) {
    if (string !== undefined) continue;
    const before = source.slice(counted, index).split("\n");
    line += before.length - 1;
    counted = index;
    comments.push({ file, line, text, alone: before.at(-1)!.trim() === "" });
  }
  return comments;
}
