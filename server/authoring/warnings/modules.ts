// What can be found in Rego without `opa`, which a service does not have. In Rego, a deny rule that nothing reads, or
// that reads a misspelled field, is no error. It just never fires.
import { isShippedModule, STRING_OR_COMMENT } from "../../bundle/shipped.js";
import { valueAt } from "../../json/pointer.js";
import type { Json, JsonObject } from "../../json/value.js";
import type { Finding } from "./accept.js";

export interface RegoParts {
  /** The sources that are not the pack's, by file name. */
  modules: Map<string, string>;
  wasm: Uint8Array;
  /** The value of `data.system`. */
  system: Json | undefined;
}

interface Module {
  file: string;
  package: string;
  /** With strings and comments blanked. `rule` is the full name of the rule that a line starts, if any. */
  lines: { line: number; code: string; rule?: string }[];
}

/** What OPA itself reads or writes under `data.system`, with what to do in its place. Octroi serves `system.main`. */
const CONVENTIONS = new Map([
  ["log", "Its mask and drop change nothing on the record: name such arguments in a tool's secret_arguments"],
  ["authz", "It does not guard the API: give each caller a token with the role that it needs"],
  ["health", "It does not decide health checks: /healthz and /readyz answer by themselves"],
  ["bundles", "It does not hold the bundle's manifest: put what the policy needs in its own data"],
  ["version", "It does not hold a version: put what the policy needs in its own data"],
]);
const RULE_HEAD = /^\s*(?:default\s+)?([\w.]+)(?=\s+contains\b|\s+if\b|\s*[[{]|\s*:?=)/;
const DENY_RULE = /\.(?:deny\w*|denie[sd]|violations?)$/;

export function ownModules(modules: ReadonlyMap<string, string>): Map<string, string> {
  return new Map([...modules].filter(([, source]) => !isShippedModule(source)));
}

/** `typed` are the unknown fields that `opa check` has found, if it is at hand. */
export function checkModules(
  { modules, wasm, system }: RegoParts,
  inputSchema: JsonObject,
  typed: Finding[] = [],
): Finding[] {
  const read = [...modules].filter(([file]) => !file.endsWith("_test.rego")).map(readModule);
  const inData = Object.keys(system ?? {}).flatMap((key) => convention(`system.${key}`, { file: "data" }));
  const fields = read.flatMap((module) => {
    const spelled = misspelledFields(module, inputSchema);
    const others = typed.filter(
      ({ file, line }) => file === module.file && !spelled.some((it) => it.line === line),
    );
    return [...spelled, ...others].map((it) => ({ ...it, isError: restricts(module, it.line!) }));
  });
  return [...inData, ...read.flatMap(conventionsIn), ...unreadRules(read, wasm), ...fields];
}

export function describeInRego({ file, line, message }: Finding): string {
  return `${file}${line ? `, line ${line}` : ""}: ${message}`;
}

export function unknownInput(field: string, known: string[] | undefined, where: Partial<Finding>): Finding {
  const cure = known
    ? `The fields there are ${known.join(", ")}`
    : "See the input in docs/reference/policy-input.md";
  const message = `${field} is never in the input`;
  return { ...where, code: "unknown_input", at: field, place: [], message, cure };
}

function readModule([file, source]: [string, string]): Module {
  const text = source
    .replace(/(?<=[\w\]])\["(\w+)"\]/g, ".$1")
    .replace(STRING_OR_COMMENT, (blanked) => blanked.replace(/[^\n]/g, " "));
  const name = /^[ \t]*package\s+([\w.]+)/m.exec(text)?.[1] ?? "";
  let depth = 0;
  const lines = text.split("\n").map((code, index) => {
    const head = depth === 0 ? RULE_HEAD.exec(code)?.[1] : undefined;
    depth += code.split(/[[{(]/).length - code.split(/[\]})]/).length;
    return { line: index + 1, code, rule: head && `${name}.${head}` };
  });
  return { file, package: name, lines };
}

function conventionsIn({ file, package: name, lines }: Module): Finding[] {
  const found = lines.flatMap(({ line, code, rule }) =>
    [rule, ...(code.match(/(?<=(?<![\w.])data\.)system\.\w+/g) ?? [])].flatMap((it) =>
      convention(it, { file, line }),
    ),
  );
  // Stock `opa` removes the rules that are entrypoints from the sources, and leaves their package.
  return found.length > 0 ? found : convention(name, { file });
}

/** It has no code, so it can't be accepted. */
function convention(name: string | undefined, where: Partial<Finding>): Finding[] {
  const instead = CONVENTIONS.get(/^system\.(\w+)/.exec(name ?? "")?.[1] ?? "");
  if (!instead) return [];
  const message = `${name} is a convention of OPA's that Octroi does not honour`;
  return [{ ...where, isError: true, place: [], message, cure: `${instead}, and remove this` }];
}

/** `opa` compiles only the rules that an entrypoint depends on, each to a function that has the rule's name. */
function unreadRules(modules: Module[], wasm: Uint8Array): Finding[] {
  // An optimized build inlines rules.
  if (modules.length === 0 || modules.some(({ file }) => file.startsWith("optimized/"))) return [];
  const names =
    Buffer.from(wasm)
      .toString("latin1")
      .match(/(?<=g\d\.data\.)[\w.]+/g) ?? [];
  const compiled = names.map((name) => `${name}.`);
  const cure = compiled.includes("mcp.authz.deny.")
    ? "Name the rule `deny`, in the package mcp.authz"
    : "Refer to it from `allow` or `decision` in the package mcp.authz";
  return modules.flatMap(({ file, lines }) =>
    lines.flatMap(({ line, rule = "" }) => {
      if (!DENY_RULE.test(rule) || compiled.some((name) => name.startsWith(`${rule}.`))) return [];
      const message = `nothing reads ${rule}, so it denies nothing`;
      return { code: "unread_rule", at: rule, isError: true, file, line, place: [], message, cure };
    }),
  );
}

/** Only fields that are spelled out from `input`. Other packages may be asked through OPA's API, with any input. */
function misspelledFields({ file, package: name, lines }: Module, schema: JsonObject): Finding[] {
  if (name !== "mcp.authz") return [];
  return lines.flatMap(({ line, code }) =>
    (code.match(/(?<![\w.])input(?:\.\w+)+/g) ?? []).flatMap((field) => {
      let known = schema.properties;
      for (const key of field.split(".").slice(1)) {
        if (known && !valueAt(known, [key])) return unknownInput(field, Object.keys(known), { file, line });
        known = valueAt(known, [key, "properties"]);
      }
      return [];
    }),
  );
}

/** Whether the line is negated, or in a rule that denies or is negated. Elsewhere, a missing field only allows less. */
function restricts({ lines }: Module, line: number): boolean {
  const rule = lines.slice(0, line).findLast((it) => it.rule)?.rule ?? "";
  const negation = new RegExp(`\\bnot\\s+(?:[\\w.]+\\.)?${rule.split(".").at(-1)}\\b`);
  return (
    DENY_RULE.test(rule) ||
    /\bnot\b/.test(lines[line - 1]!.code) ||
    lines.some(({ code }) => negation.test(code))
  );
}
