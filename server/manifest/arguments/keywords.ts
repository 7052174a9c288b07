// An Ajv whose every keyword takes time in proportion to its input.
import { Ajv, type Options } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { RE2JS } from "re2js";
import type { Json } from "../../json/value.js";
import { sortedJson } from "../../json/sorted.js";

const DIALECTS = { "draft-07": Ajv, "2019-09": Ajv2019, "2020-12": Ajv2020 };
export type Dialect = keyof typeof DIALECTS;

/** Added beside every `$ref`, so that validation can be stopped as it follows them. */
export const STEP_KEYWORD = "x-octroi-step";

/** The dialect that `$schema` names. MCP's default is 2020-12. */
export function dialectOf(declared: Json = "2020-12"): Dialect | undefined {
  if (typeof declared !== "string") return undefined;
  return (Object.keys(DIALECTS) as Dialect[]).find((dialect) => declared.includes(dialect));
}

export function linearPattern(pattern: string, flags = 0): RE2JS {
  return RE2JS.compile(RE2JS.translateRegExp(pattern), flags);
}

// Ajv tells patterns apart by their text.
const regExp = (pattern: string) => {
  const compiled = linearPattern(pattern);
  return { test: (text: string) => compiled.test(text), toString: () => pattern };
};

const OPTIONS: Options = {
  strict: false,
  logger: false,
  ownProperties: true,
  validateSchema: false,
  code: { optimize: false, regExp: Object.assign(regExp, { code: "regExp" }) },
  formats: { ...fullFormats, url: (text: string) => URL.canParse(text) },
};

export function createAjv(dialect: Dialect, step: () => void): Ajv {
  const ajv = new DIALECTS[dialect](OPTIONS);
  // Ajv's own compares every pair of objects.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    error: { message: "must not have duplicate items" },
    errors: false,
    validate: (unique: boolean, items: Json[]) =>
      !unique || new Set(items.map(sortedJson)).size === items.length,
  });
  return ajv.addKeyword({
    keyword: STEP_KEYWORD,
    before: "$ref",
    schema: false,
    errors: false,
    validate: () => (step(), true),
  });
}
