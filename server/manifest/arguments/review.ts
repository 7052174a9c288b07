import type { Ajv } from "ajv";
import { messageOf } from "../../errors.js";
import { parsePointer } from "../../json/pointer.js";
import { isJsonObject, type JsonObject } from "../../json/value.js";
import type { Problem } from "../problem.js";
import { linearPattern } from "./pattern.js";
import { resolveRef, subschemas } from "./subschemas.js";

/** Keywords that generators write and that constrain nothing. */
const ANNOTATIONS = new Set(
  `$defs definitions deprecated discriminator enumDescriptions enumNames enumTitles errorMessage example
  externalDocs markdownDescription optional propertyOrdering xml`.split(/\s+/),
);
const UNSUPPORTED = /^(?:id|\$(?:id|anchor|async|dynamic\w+|recursive\w+))$/;

export interface SchemaProblem extends Problem {
  /** Whether the schema names the same fields without the keyword at `place`. */
  dispensable?: boolean;
}

/** What is wrong with a tool's schema. A keyword that Ajv would skip in silence is wrong too. */
export function reviewSchema(root: JsonObject, ajv: Ajv): SchemaProblem[] {
  if (!ajv.validateSchema(root)) {
    const { instancePath, message } = ajv.errors![0]!;
    return [{ place: parsePointer(instancePath), message: message! }];
  }
  const parts = new Map(subschemas(root));
  return [...parts].flatMap(([schema, path]) =>
    Object.keys(schema).flatMap((keyword) => {
      const message = keyword === "$ref" ? refFault(root, schema, parts) : keywordFault(keyword, schema, ajv);
      const dispensable = !/^(?:patternProperties|\$\w*ref)$/i.test(keyword);
      return message === undefined ? [] : [{ place: [...path, keyword], message, dispensable }];
    }),
  );
}

function refFault(
  root: JsonObject,
  { $ref }: JsonObject,
  parts: Map<JsonObject, unknown>,
): string | undefined {
  const found = resolveRef(root, $ref);
  if (typeof found === "boolean" || (isJsonObject(found) && parts.has(found))) return undefined;
  return "must point at a part of this schema, as in #/$defs/name";
}

function keywordFault(keyword: string, schema: JsonObject, ajv: Ajv): string | undefined {
  if (UNSUPPORTED.test(keyword)) return "is not supported; use $ref with a pointer, as in #/$defs/name";
  if (keyword === "pattern") return patternFault([schema.pattern as string]);
  if (keyword === "patternProperties")
    return patternFault(Object.keys(schema.patternProperties as JsonObject));
  if (Object.hasOwn(ajv.RULES.keywords, keyword) || ANNOTATIONS.has(keyword) || keyword.startsWith("x-")) {
    return undefined;
  }
  return "is no keyword of this JSON Schema draft; mend it, or prefix a note with x-";
}

function patternFault(patterns: string[]): string | undefined {
  try {
    for (const pattern of patterns) linearPattern(pattern);
    return undefined;
  } catch (error) {
    return `${messageOf(error)}; patterns run in linear time, with no back-reference, no count above 1000, and look-ahead only right after a leading ^`;
  }
}
