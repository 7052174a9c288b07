// Ajv writes a function for each schema, and thousands of them are large and never get warm. But most schemas
// are a flat list of properties that other tools have too, so those are compiled one by one and shared.
import type { Ajv, ErrorObject, ValidateFunction } from "ajv";
import { formatPointer } from "../../json/pointer.js";
import type { JsonObject } from "../../json/value.js";
import { STEP_KEYWORD } from "./keywords.js";
import { listOf, subschemas } from "./subschemas.js";

export type ArgumentFault = Omit<ErrorObject, "schemaPath">;

export interface CompiledSchema {
  faultIn(args: JsonObject): ArgumentFault | undefined;
  /** The check for one of the schemas written inside it. */
  partOf(part: JsonObject): ValidateFunction;
}

const NOTES = new Set(["title", "description", "default", "examples"]);
const FLAT = new Set([...NOTES, "type", "properties", "required", "additionalProperties"]);

export function createPartCompiler(ajv: Ajv): (root: JsonObject) => CompiledSchema {
  const shared = new Map<string, ValidateFunction>();
  let documents = 0;

  function compileShared(part: JsonObject): ValidateFunction {
    const bare = Object.fromEntries(Object.entries(part).filter(([keyword]) => !NOTES.has(keyword)));
    return remembered(shared, JSON.stringify(bare), () => ajv.compile(bare));
  }

  /** A reference needs its whole document. */
  function compileInPlace(root: JsonObject): CompiledSchema["partOf"] {
    const key = `schema-${(documents += 1)}`;
    const paths = new Map(subschemas(root));
    for (const part of paths.keys()) if (part.$ref !== undefined) part[STEP_KEYWORD] = true;
    ajv.addSchema(root, key);
    return (part) =>
      ajv.getSchema(`${key}#${formatPointer(paths.get(part)!).replace(/[^/]+/g, encodeURIComponent)}`)!;
  }

  return (root) => {
    const parts = [...subschemas(root)].map(([part]) => part);
    // OpenAPI's generators also write it beside `enum` or `allOf`, where it means nothing and Ajv throws.
    for (const part of parts) if (part.type === undefined) delete part.nullable;
    const refers = parts.some((part) => part.$ref !== undefined);
    const compile = refers ? compileInPlace(root) : compileShared;
    const known = new Map<JsonObject, ValidateFunction>();
    const partOf = (part: JsonObject) => remembered(known, part, () => compile(part));
    if (!refers && isFlat(root)) return { partOf, faultIn: byProperty(root, partOf) };
    const validate = partOf(root);
    return { partOf, faultIn: (args) => faultUnder(validate, args, "") };
  };
}

/** Whether `required` and each property say all. Fields that it doesn't name are found by `completeFields`. */
function isFlat(root: JsonObject): boolean {
  const { type = "object", properties = {}, required, additionalProperties = false } = root;
  return (
    Object.keys(root).every((keyword) => FLAT.has(keyword)) &&
    type === "object" &&
    typeof additionalProperties === "boolean" &&
    Object.values(properties as JsonObject).every((property) => typeof property === "object") &&
    listOf(required).every((name) => Object.hasOwn(properties as JsonObject, name as string))
  );
}

function byProperty(root: JsonObject, partOf: CompiledSchema["partOf"]): CompiledSchema["faultIn"] {
  const required = listOf(root.required) as string[];
  const properties = Object.entries((root.properties ?? {}) as Record<string, JsonObject>);
  const checks = new Map(properties.map(([name, property]) => [name, partOf(property)]));
  return (args) => {
    const missingProperty = required.find((name) => !Object.hasOwn(args, name));
    if (missingProperty !== undefined)
      return { keyword: "required", instancePath: "", params: { missingProperty }, parentSchema: root };
    for (const [name, validate] of checks) {
      if (!Object.hasOwn(args, name) || validate(args[name])) continue;
      return faultUnder(validate, args[name], formatPointer([name]));
    }
    return undefined;
  };
}

/** What is wrong with the value at `pointer`, if anything. */
export function faultUnder(
  validate: ValidateFunction,
  value: unknown,
  pointer: string,
): ArgumentFault | undefined {
  if (validate(value)) return undefined;
  const fault = validate.errors!.at(-1)!;
  return { ...fault, instancePath: pointer + fault.instancePath };
}

export function remembered<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key)!;
}
