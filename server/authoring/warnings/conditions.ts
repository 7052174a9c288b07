// Conditions that no argument can meet, or that mean something else than they seem to.
import { parsePointer } from "../../json/pointer.js";
import type { JsonObject } from "../../json/value.js";
import { listedValues } from "../../manifest/arguments/subschemas.js";
import type { Listing } from "../../manifest/listing.js";
import type { DocumentPlace, Problem } from "../../manifest/problem.js";
import { type Condition, hasArgument, quoted, type SettingsContext } from "../../manifest/context.js";
import { admitsType, valueSchemas } from "./schemas.js";

const TESTED_TYPES = { glob: "string", not_glob: "string", regex: "string", min: "number", max: "number" };
const MAX_SHOWN = 8;

export function* checkConditions({ grants, denies }: SettingsContext): Generator<Problem> {
  for (const { rule, place, tools } of [...grants, ...denies]) {
    for (const [pointer, condition] of Object.entries(rule.when ?? {})) {
      const at = [...place, "when", pointer];
      const found = tools
        .filter((tool) => hasArgument(tool, pointer))
        .map(({ schema }) => valueSchemas(schema, parsePointer(pointer)));
      const schemas = found.length > 0 && found.every((it) => it.length > 0) ? found.flat() : [{}];
      yield* checkValues(condition, schemas, at);
      yield* checkPatterns(condition, at);
    }
  }
  for (const { rule, place, tools } of grants) {
    const cure = "Give that tool a capability of its own";
    const orOptional = `${cure}, or add \`optional: true\` to grant it without this condition`;
    for (const [pointer, { optional }] of Object.entries(rule.when ?? {}))
      if (!optional) yield* checkPresence(pointer, tools, [...place, "when", pointer], orOptional);
    if (rule.budget?.sum) yield* checkPresence(rule.budget.sum, tools, [...place, "budget", "sum"], cure);
  }
}

function* checkPresence(
  pointer: string,
  tools: Listing[],
  place: DocumentPlace,
  cure: string,
): Generator<Problem> {
  const lacking = tools.find((tool) => !hasArgument(tool, pointer));
  if (!lacking) return;
  const message = `${quoted(lacking.name)} has no such argument, so this grant never allows that tool`;
  yield { code: "missing_argument", place, message, cure };
}

function* checkValues(condition: Condition, schemas: JsonObject[], place: DocumentPlace): Generator<Problem> {
  const fold = (value: unknown) =>
    condition.ignore_case && typeof value === "string" ? value.toLowerCase() : value;
  const listed = [...new Set(schemas.flatMap((schema) => listedValues(schema) ?? []))];
  const isListed = (value: unknown) => listed.some((it) => fold(it) === fold(value));
  const admits = (type: string) => schemas.some((schema) => admitsType(schema, type));
  const types = ["string", "number", "boolean"].filter(admits).join(" or ") || "list or an object";

  for (const test of ["in", "not_in"] as const) {
    for (const [index, value] of (condition[test] ?? []).entries()) {
      const at = [...place, test, index];
      const isOpen = schemas.some((schema) => !listedValues(schema) && admitsType(schema, typeof value));
      if (isListed(value)) continue;
      const literal = (only: string) => ({
        code: "literal_wildcard",
        place: at,
        message: `* is no wildcard here, so ${only}`,
        cure: `Put it under ${test.replace("in", "glob")}`,
      });
      if (typeof value === "string" && value.includes("*") && value !== "*") {
        yield literal(`${quoted(value)} matches only itself`);
      } else if (!admits(typeof value)) {
        yield impossible(
          at,
          `${quoted(value)} is a ${typeof value}, and the argument is a ${types}`,
          `Write it as a ${types}`,
        );
      } else if (!isOpen && !/\{\w/.test(String(value))) {
        const cure = `Write one of ${listed.slice(0, MAX_SHOWN).map(quoted).join(", ")}${listed.length > MAX_SHOWN ? "…" : ""}`;
        yield impossible(at, `the schema never admits ${quoted(value)}`, cure);
      } else if (value === "*" && condition[test]!.length === 1) {
        yield literal('it matches only the text "*"');
      }
    }
  }
  for (const [test, type] of Object.entries(TESTED_TYPES)) {
    if (!(test in condition) || admits(type)) continue;
    const message = `${test} tests a ${type}, and the argument is a ${types}`;
    yield impossible([...place, test], message, "Use a test for that type");
  }
}

function impossible(place: DocumentPlace, message: string, cure: string): Problem {
  return { code: "impossible_value", place, message, cure };
}

function* checkPatterns(condition: Condition, place: DocumentPlace): Generator<Problem> {
  for (const test of ["glob", "not_glob"] as const) {
    const odd = [condition[test] ?? []]
      .flat()
      .find((glob) => /^\^|\$$|\(.*\|.*\)|[-_/]\.\*/.test(glob) && !/\/\.\*/.test(glob));
    if (odd === undefined) continue;
    const message = `${quoted(odd)} looks like a regular expression, but in a glob only * and ? are special`;
    yield {
      code: "pattern_syntax",
      place: [...place, test],
      message,
      cure: "Rewrite it as a glob, or use regex",
    };
  }
  if (condition.regex !== undefined && /^[\w/-]*[-_/]\*$/.test(condition.regex)) {
    const message = `${quoted(condition.regex)} looks like a glob, but in a regex * only repeats the character before it`;
    yield { code: "pattern_syntax", place: [...place, "regex"], message, cure: "Write .* or use glob" };
  }
}
