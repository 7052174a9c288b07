// The changes whose effect no sample call can show in full.
import { isDeepStrictEqual } from "node:util";
import { codeDigest } from "../../bundle/shipped.js";
import { valueAt } from "../../json/pointer.js";
import { isJsonObject, type Json } from "../../json/value.js";
import { namesSame } from "../../manifest/context.js";
import type { Listing } from "../../manifest/listing.js";
import { onlyInOne } from "./changed-tools.js";
import type { Change } from "./change.js";
import type { LoadedBundle } from "./version.js";

const DECIDING_RULE = /^(?:default\s+)?(?:decision|allow)\b/m;
const ANNOTATIONS = new Set(["description", "title", "examples", "$comment"]);
/** Their members are names or values, and not keywords. */
const NAMING_KEYWORDS = /^(?:properties|patternProperties|dependent\w+|dependencies|\$defs|definitions)$/;
const VALUE_KEYWORDS = new Set(["const", "enum", "default"]);

export function unjudgedInBundle(versions: [LoadedBundle, LoadedBundle]): Change[] {
  const differs = (read: (version: LoadedBundle) => unknown) =>
    !isDeepStrictEqual(read(versions[0]), read(versions[1]));
  const dataKeys = [...new Set(versions.flatMap(({ document }) => Object.keys(document)))];
  const paths = [...dataKeys.filter((key) => key !== "octroi").map((key) => [key]), ["octroi", "programs"]];
  const found = [
    ...changedRego(versions).map((about) => ({ about, what: "the Rego changed" })),
    ...paths
      .filter((path) => differs(({ document }) => valueAt(document, path)))
      .map((path) => ({ about: `data.${path.join(".")}`, what: "this data changed" })),
  ];
  if (!differs(({ context }) => context.settings)) return found;
  if (versions.some(({ revision }) => !revision.manifest))
    found.push({ about: "servers", what: "a version lists no servers, so its tools are not known" });
  if (versions.some((it) => it.mayRead("data.octroi") || it.mayRead("data.mcp.pack")))
    found.push({ about: "data.octroi", what: "your own Rego may read the settings, which changed" });
  return found;
}

function changedRego([before, after]: [LoadedBundle, LoadedBundle]): string[] {
  if (Buffer.compare(before.wasm, after.wasm) === 0) return [];
  const digests = [before, after].map(({ modules }) =>
    [...modules].flatMap(([name, text]) => (name.endsWith("_test.rego") ? [] : codeDigest(text) + name)),
  );
  const names = new Set(onlyInOne(digests).map((it) => it.replace(/^[\da-f]{64}/, "")));
  // Stock `opa` removes the deciding rule from the sources, and a bundle may have no sources at all.
  const isWhole = [before, after].every(({ modules }) =>
    [...modules.values()].some((it) => DECIDING_RULE.test(it)),
  );
  return names.size > 0 || isWhole ? [...names] : ["policy.wasm"];
}

export function unjudgedInListing(before: Listing, after: Listing): string[] {
  const { targets } = after.entry;
  const reread = before.entry.targets.filter(
    (old) =>
      targets.some(({ from }) => namesSame(from, old.from)) &&
      !targets.some((it) => isDeepStrictEqual(it, old)),
  );
  const resolves = (key: "root" | "default_schema", ...types: string[]) =>
    before.server[key] !== after.server[key] && targets.some(({ type }) => types.includes(type));
  return [
    !isDeepStrictEqual(rulesOf(before.schema), rulesOf(after.schema)) && "its schema changed",
    ...reread.map(({ from }) => `its target ${from} is read in another way`),
    resolves("root", "file", "command") && "relative paths resolve against another root",
    resolves("default_schema", "sql") && "table names resolve against another default_schema",
  ].filter((it) => it !== false);
}

/** A schema without the keywords that only describe. */
function rulesOf(schema: Json, hasNames = false): Json {
  if (!isJsonObject(schema)) return Array.isArray(schema) ? schema.map((it) => rulesOf(it)) : schema;
  const members = Object.entries(schema).flatMap(([key, value]): [string, Json][] => {
    if (hasNames) return [[key, rulesOf(value)]];
    if (ANNOTATIONS.has(key)) return [];
    return [[key, VALUE_KEYWORDS.has(key) ? value : rulesOf(value, NAMING_KEYWORDS.test(key))]];
  });
  return Object.fromEntries(members);
}
