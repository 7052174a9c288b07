// An Ajv whose every keyword takes time in proportion to its input.
import { Ajv, type Options } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { Json, JsonObject } from "../../json/value.js";
import { sortedJson } from "../../../clients/common/json.js";
import { FORMATS } from "./formats.js";
import { linearPattern } from "./pattern.js";
import { subschemas } from "./subschemas.js";

const DIALECTS = { "draft-07": Ajv, "2019-09": Ajv2019, "2020-12": Ajv2020 };
export type Dialect = keyof typeof DIALECTS;

/** Added beside every `$ref`, so that validation can be stopped as it follows them. */
export const STEP_KEYWORD = "x-octroi-step";

/** The dialect that `$schema` names. MCP's default is 2020-12, but a list of `items` can only be older. */
export function dialectOf(schema: JsonObject): Dialect | undefined {
  const { $schema } = schema;
  if ($schema === undefined) {
    return [...subschemas(schema)].some(([{ items }]) => Array.isArray(items)) ? "draft-07" : "2020-12";
  }
  if (typeof $schema !== "string") return undefined;
  // What draft 07 changed in these, it refuses by name.
  if (/draft-0[46]/.test($schema)) return "draft-07";
  return (Object.keys(DIALECTS) as Dialect[]).find((dialect) => $schema.includes(dialect));
}

const OPTIONS: Options = {
  strict: false,
  logger: false,
  ownProperties: true,
  validateSchema: false,
  // A fault then has its part of the schema, from which a denial says what would be taken.
  verbose: true,
  code: {
    optimize: false,
    regExp: Object.assign((source: string) => linearPattern(source), { code: "regExp" }),
  },
  formats: FORMATS,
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
  // Ajv's own divides in binary, where 19.99 is no multiple of 0.01.
  ajv.removeKeyword("multipleOf").addKeyword({
    keyword: "multipleOf",
    type: "number",
    error: { message: ({ schema }) => `must be a multiple of ${schema}` },
    errors: false,
    validate: (unit: number, value: number) =>
      (Number.isInteger(unit) ? value % unit : Number((value / unit).toPrecision(15)) % 1) === 0,
  });
  return ajv.addKeyword({
    keyword: STEP_KEYWORD,
    before: "$ref",
    schema: false,
    errors: false,
    validate: () => (step(), true),
  });
}
