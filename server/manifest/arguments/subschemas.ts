// Moving about in a JSON Schema.
import { EVERY } from "../../json/places.js";
import { parsePointer, valueAt } from "../../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";

const HOLD_SCHEMAS =
  `additionalItems additionalProperties allOf anyOf contains else if items not oneOf prefixItems
  propertyNames then unevaluatedItems unevaluatedProperties`.split(/\s+/);
const NAME_SCHEMAS = `$defs definitions dependencies dependentSchemas patternProperties properties`.split(
  " ",
);

/** A schema with none of these takes any value, with anything inside it. */
const SHAPES = "additionalProperties const enum items patternProperties prefixItems properties type".split(
  " ",
);

export type Path = (string | number)[];

/** A schema and all those written inside it, each with its path. */
export function* subschemas(schema: Json | undefined, path: Path = []): Generator<[JsonObject, Path]> {
  if (Array.isArray(schema)) {
    for (const [index, item] of schema.entries()) yield* subschemas(item, [...path, index]);
  }
  if (!isJsonObject(schema)) return;
  yield [schema, path];
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLD_SCHEMAS.includes(keyword)) yield* subschemas(value, [...path, keyword]);
    if (!NAME_SCHEMAS.includes(keyword) || !isJsonObject(value)) continue;
    for (const [name, inner] of Object.entries(value)) yield* subschemas(inner, [...path, keyword, name]);
  }
}

/** What a `$ref` within the document points at. */
export function resolveRef(root: JsonObject, ref: Json | undefined): Json | undefined {
  if (typeof ref !== "string" || !/^#(?:\/|$)/.test(ref)) return undefined;
  return valueAt(root, parsePointer(decodeURIComponent(ref.slice(1))));
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function propertiesOf(schema: Json | undefined): JsonObject {
  const properties = valueAt(schema, ["properties"]);
  return isJsonObject(properties) ? properties : {};
}

export function listedValues(schema: JsonObject): Json[] | undefined {
  return schema.const === undefined ? (schema.enum as Json[] | undefined) : [schema.const];
}

export function hasType(schema: JsonObject, type: string): boolean {
  return [schema.type].flat().includes(type);
}

/** The schemas for a list's item at this index, in the words of any dialect. */
export function itemSchema(schema: JsonObject, index: number): Json | undefined {
  const { items, prefixItems, additionalItems, unevaluatedItems } = schema;
  const rest = Array.isArray(items) ? additionalItems : items;
  return listOf(prefixItems ?? items)[index] ?? rest ?? unevaluatedItems;
}

/** Every schema that might apply to the same value as these, whichever branches it takes. */
export function alternatives(root: JsonObject, schemas: (Json | undefined)[]): JsonObject[] {
  const found = new Set(schemas.filter(isJsonObject));
  for (const schema of found) {
    const dependent = Object.values(schema.dependentSchemas ?? schema.dependencies ?? {}) as Json[];
    const branches = [schema.allOf, schema.anyOf, schema.oneOf].flatMap(listOf);
    for (const next of [resolveRef(root, schema.$ref), schema.then, schema.else, ...dependent, ...branches]) {
      if (isJsonObject(next)) found.add(next);
    }
  }
  return [...found];
}

/** Whether valid arguments could have a value at `path`. */
export function hasPlace(root: JsonObject, path: readonly string[]): boolean {
  return schemasAt(root, path) !== undefined;
}

/** Whether a value at `path` could be a list. */
export function mayBeList(root: JsonObject, path: readonly string[]): boolean {
  const schemas = schemasAt(root, path) ?? [];
  return takesAnything(schemas) || schemas.some(isList);
}

function isList(schema: JsonObject): boolean {
  return hasType(schema, "array") || Boolean(schema.items ?? schema.prefixItems);
}

function takesAnything(schemas: JsonObject[]): boolean {
  return schemas.every((schema) => SHAPES.every((keyword) => schema[keyword] === undefined));
}

/** The schemas for the value at `path`. Undefined if valid arguments have none there. */
export function schemasAt(root: JsonObject, path: readonly string[]): JsonObject[] | undefined {
  let schemas = alternatives(root, [root]);
  for (const key of path) {
    const inner = schemas
      .flatMap((schema) => [
        valueAt(schema.properties, [key]) ?? (schema.patternProperties ? true : schema.additionalProperties),
        /^\d+$/.test(key) ? itemSchema(schema, Number(key)) : undefined,
        key === EVERY ? (itemSchema(schema, Infinity) ?? itemSchema(schema, 0) ?? isList(schema)) : undefined,
      ])
      .filter(Boolean);
    if (inner.length === 0) return undefined;
    schemas = alternatives(root, inner);
    if (takesAnything(schemas)) break;
  }
  return schemas;
}
