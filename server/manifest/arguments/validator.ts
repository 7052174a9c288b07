import type { Ajv, ErrorObject } from "ajv";
import { messageOf } from "../../errors.js";
import { formatPointer } from "../../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";
import { completeFields, type SchemaDocument } from "./fields.js";
import { createAjv, dialectOf, STEP_KEYWORD, type Dialect } from "./keywords.js";
import { linearPattern, type Pattern } from "./pattern.js";
import { reviewSchema, type SchemaProblem } from "./review.js";
import { subschemas } from "./subschemas.js";

/** The arguments with their defaults, or a sentence that tells the model what to mend. */
export type ArgumentCheck = (sent: JsonObject) => JsonObject | string;

/** References that branch and recur can take time exponential in the depth of the arguments. */
const REFERENCES_DEADLINE_MS = 250;
const MAX_POINTER_SHOWN = 200;

/** Compiles the schemas of one bundle. Equal schemas share one check. */
export function createSchemaCompiler(): (schema: JsonObject) => ArgumentCheck | SchemaProblem[] {
  const validators = new Map<Dialect, Ajv>();
  const compiled = new Map<string, ArgumentCheck | SchemaProblem[]>();
  let deadline: number | undefined;

  function step(): void {
    const now = performance.now();
    if (now > (deadline ??= now + REFERENCES_DEADLINE_MS)) throw new RangeError("references take too long");
  }

  function compile(schema: JsonObject): ArgumentCheck | SchemaProblem[] {
    const { $schema: _dialect, $id: _id, ...root } = schema;
    const dialect = dialectOf(schema);
    if (!dialect) return [{ place: ["$schema"], message: "expected draft-07, 2019-09 or 2020-12" }];
    if (!validators.has(dialect)) validators.set(dialect, createAjv(dialect, step));
    const ajv = validators.get(dialect)!;
    try {
      const problems = reviewSchema(root, ajv);
      if (problems.length > 0) return problems;
      const check = checkAgainst(root, ajv, `schema-${compiled.size}`);
      return (sent) => {
        deadline = undefined;
        return check(sent);
      };
    } catch (error) {
      return [{ place: [], message: messageOf(error) }];
    }
  }

  return (schema) => {
    const text = JSON.stringify(schema);
    if (!compiled.has(text)) compiled.set(text, compile(JSON.parse(text) as JsonObject));
    return compiled.get(text)!;
  };
}

function checkAgainst(root: JsonObject, ajv: Ajv, key: string): ArgumentCheck {
  const addresses = new Map<JsonObject, string>();
  for (const [part, path] of subschemas(root)) {
    if (part.$ref !== undefined) part[STEP_KEYWORD] = true;
    // OpenAPI's generators also write it beside `enum` or `allOf`, where it means nothing and Ajv throws.
    if (part.type === undefined) delete part.nullable;
    addresses.set(part, `${key}#${formatPointer(path).replace(/[^/]+/g, encodeURIComponent)}`);
  }
  const validate = ajv.addSchema(root, key).getSchema(key)!;
  const patterns = new Map<string, Pattern>();
  const document: SchemaDocument = {
    root,
    accepts: (part, value) =>
      (isJsonObject(part) ? ajv.getSchema(addresses.get(part)!)!(value) : part) === true,
    matches(pattern, name) {
      if (!patterns.has(pattern)) patterns.set(pattern, linearPattern(pattern));
      return patterns.get(pattern)!.test(name);
    },
  };
  return (sent) => {
    try {
      const { value, unknown } = completeFields(document, sent);
      if (!validate(value)) return explain(validate.errors!.at(-1)!);
      return unknown === undefined ? value : sentence(unknown, "is not known; leave it out");
    } catch (error) {
      if ((error as Error).name !== "RangeError") throw error;
      return "The arguments are too complex to check; send fewer or flatter ones.";
    }
  };
}

function explain({ keyword, instancePath, params, message }: ErrorObject): string {
  const { missingProperty, additionalProperty, unevaluatedProperty, allowedValues } = params as Record<
    string,
    Json
  >;
  const member = (name: Json | undefined) => instancePath + formatPointer([name as string]);
  switch (keyword) {
    case "required":
      return sentence(member(missingProperty), "is required");
    case "additionalProperties":
    case "unevaluatedProperties":
      return sentence(member(additionalProperty ?? unevaluatedProperty), "is not known; leave it out");
    case "enum":
      return sentence(instancePath, `must be one of ${JSON.stringify(allowedValues)}`);
    default:
      return sentence(instancePath, message!);
  }
}

function sentence(pointer: string, fault: string): string {
  const shown = pointer.slice(0, MAX_POINTER_SHOWN).toWellFormed();
  return `${pointer === "" ? "The arguments" : `The argument ${shown}`} ${fault}.`;
}
