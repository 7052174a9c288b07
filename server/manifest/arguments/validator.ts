import { messageOf } from "../../errors.js";
import { isJsonObject, type JsonObject } from "../../json/value.js";
import { explainFault, explainUnknown } from "./explain.js";
import { type Completed, completeFields, type SchemaDocument } from "./fields.js";
import { createAjv, dialectOf, type Dialect } from "./keywords.js";
import { createPartCompiler, remembered, type CompiledSchema } from "./parts.js";
import { linearPattern, type Pattern } from "./pattern.js";
import { reviewSchema, type SchemaProblem } from "./review.js";

/**
 * The arguments with their defaults, or a sentence that tells the model what to mend. Arguments that are `masked` only
 * get their defaults, since a mask need not fit the schema.
 */
export type ArgumentCheck = (sent: JsonObject, masked?: boolean) => Completed | string;

/** References that branch and recur can take time exponential in the depth of the arguments. */
const REFERENCES_DEADLINE_MS = 250;

/** Compiles the schemas of one bundle. Equal schemas share one check. */
export function createSchemaCompiler(
  reviewed = false,
): (schema: JsonObject) => ArgumentCheck | SchemaProblem[] {
  const validators = new Map<Dialect, ReturnType<typeof startValidator>>();
  const compiled = new Map<string, ArgumentCheck | SchemaProblem[]>();
  let deadline: number | undefined;

  function step(): void {
    const now = performance.now();
    if (now > (deadline ??= now + REFERENCES_DEADLINE_MS)) throw new RangeError("references take too long");
  }

  function startValidator(dialect: Dialect) {
    const ajv = createAjv(dialect, step);
    return { ajv, compileParts: createPartCompiler(ajv) };
  }

  function compile(schema: JsonObject): ArgumentCheck | SchemaProblem[] {
    const { $schema: _dialect, $id: _id, ...root } = schema;
    const dialect = dialectOf(schema);
    if (!dialect) return [{ place: ["$schema"], message: "expected draft-07, 2019-09 or 2020-12" }];
    const { ajv, compileParts } = remembered(validators, dialect, () => startValidator(dialect));
    try {
      const problems = reviewed ? [] : reviewSchema(root, ajv);
      if (problems.length > 0) return problems;
      const check = checkAgainst(root, compileParts(root));
      return (sent, masked) => {
        deadline = undefined;
        return check(sent, masked);
      };
    } catch (error) {
      return [{ place: [], message: messageOf(error) }];
    }
  }

  return (schema) => {
    const text = JSON.stringify(schema);
    return remembered(compiled, text, () => compile(JSON.parse(text) as JsonObject));
  };
}

function checkAgainst(root: JsonObject, schema: CompiledSchema): ArgumentCheck {
  const patterns = new Map<string, Pattern>();
  const document: SchemaDocument = {
    root,
    accepts: (part, value) => (isJsonObject(part) ? schema.partOf(part)(value) : part) === true,
    matches: (pattern, name) => remembered(patterns, pattern, () => linearPattern(pattern)).test(name),
  };
  return (sent, masked) => {
    try {
      const completed = completeFields(document, sent);
      if (masked) return completed;
      const fault = schema.faultIn(completed.value);
      if (fault) return explainFault(schema, root, fault);
      const { unknown } = completed;
      return unknown ? explainUnknown(unknown.pointer, unknown.known) : completed;
    } catch (error) {
      if ((error as Error).name !== "RangeError") throw error;
      return "The arguments are too complex to check; send fewer or flatter ones.";
    }
  };
}
