// The findings in a folder's own Rego. A build has `opa`, whose type checker also follows the input through variables.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { valueAt } from "../../json/pointer.js";
import type { Json, JsonObject } from "../../json/value.js";
import type { Acceptance } from "../../manifest/schema.js";
import { type Comment, type Finding, review, type Reviewed } from "./accept.js";
import { type BundleFiles, modulesOf, readArchive } from "../../bundle/archive.js";
import { MOST_BYTES } from "../build/compile.js";
import { runOpa } from "../build/opa.js";
import { STRING_OR_COMMENT } from "../../bundle/shipped.js";
import { checkModules, describeInRego, ownModules, unknownInput } from "./modules.js";

/** OPA's intermediate form of a policy, which holds only the rules that an entrypoint depends on. */
interface Plan {
  static: { files: { value: string }[] };
  plans: { plans: { name: string; blocks: Json }[] };
  funcs: { funcs?: { name: string; blocks: Json }[] };
}

interface TypeFault {
  message: string;
  location?: { file: string; row: number };
  details?: { oneOf?: string[] };
}

const POLICY = ["--bundle", ".", "--ignore", "*_test.rego"];
const CANNOT_ANALYZE = { code: "invalid_policy", message: "the policy can't be analyzed" } as const;

/** `copy` is a scratch copy of the policy folder, and `compiled` its bundle with the original sources. */
export async function checkRego(
  copy: string,
  compiled: BundleFiles,
  inputSchema: JsonObject,
  { system, accept }: { system: Json | undefined; accept: Acceptance[] },
): Promise<Reviewed> {
  const modules = ownModules(modulesOf(compiled));
  const typed =
    modules.size > 0 ? await unknownFields(copy, modules, await planOf(copy, compiled), inputSchema) : [];
  const found = checkModules({ modules, wasm: compiled.get("policy.wasm")!, system }, inputSchema, typed);
  return review(found, describeInRego, accept, [...modules].flatMap(commentsIn));
}

async function planOf(copy: string, compiled: BundleFiles): Promise<Plan> {
  const { wasm } = JSON.parse(compiled.get(".manifest")!.toString()) as { wasm: { entrypoint: string }[] };
  const entrypoints = wasm.flatMap(({ entrypoint }) => ["--entrypoint", entrypoint]);
  const args = ["build", ...POLICY, "--target", "plan", "--output", "plan.tar.gz"];
  await runOpa(copy, [...args, ...entrypoints], CANNOT_ANALYZE);
  const files = await readArchive(await readFile(join(copy, "plan.tar.gz")), MOST_BYTES);
  return JSON.parse(files.get("plan.json")!.toString()) as Plan;
}

async function unknownFields(
  copy: string,
  modules: Map<string, string>,
  plan: Plan,
  schema: JsonObject,
): Promise<Finding[]> {
  await writeFile(join(copy, "input.schema"), JSON.stringify(schema));
  const args = ["check", ...POLICY, "--schema", "input.schema", "--format", "json"];
  const report = await runOpa(copy, [...args, "--max-errors", "-1"]);
  const { errors = [] } = JSON.parse(report || "{}") as { errors?: TypeFault[] };
  const deciding = decidingFiles(plan);
  return errors.flatMap(({ message, location, details }) => {
    const field = /^undefined ref: (.*)/.exec(message)?.[1];
    if (!field || !location || !modules.has(location.file) || !deciding.has(location.file)) return [];
    return unknownInput(field, details?.oneOf, { file: location.file, line: location.row });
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
