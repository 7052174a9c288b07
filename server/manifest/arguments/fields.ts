// Drops nulls, fills in defaults and finds unknown fields, in one walk beside the schema. Adding
// `additionalProperties: false` would not find them: it breaks `allOf`, and turns `not` and `oneOf` inside out.
import { formatPointer, valueAt } from "../../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";
import { itemSchema, listOf, propertiesOf, resolveRef, type Path } from "./subschemas.js";

export interface SchemaDocument {
  root: JsonObject;
  /** Whether a value is valid under a part of the document. */
  accepts(part: Json, value: Json): boolean;
  matches(pattern: string, name: string): boolean;
}

interface Walk {
  document: SchemaDocument;
  path: Path;
  visited: number;
  unknown?: Completed["unknown"];
  defaults: Path[];
}

/** Each object may grow by its defaults. */
const MAX_VISITED = 25_000;

export interface Completed {
  /** The arguments with their defaults, copied only where they change. */
  value: JsonObject;
  /** Where a default was filled in. */
  defaults: Path[];
  /** A field that no schema names, and those that are named beside it. */
  unknown?: { pointer: string; known: string[] };
}

export function completeFields(document: SchemaDocument, sent: JsonObject): Completed {
  const walk: Walk = { document, path: [], visited: 0, defaults: [] };
  const value = complete(sent, [document.root], walk) as JsonObject;
  return { value, defaults: walk.defaults, unknown: walk.unknown };
}

function complete(sent: JsonObject | Json[], schemas: Json[], walk: Walk): Json {
  if (++walk.visited > MAX_VISITED) throw new RangeError("too many objects and lists");
  const applicable = new Set(schemas.filter(isJsonObject));
  let value = sent;
  // The set grows as it is read. Defaults come first, since they can decide which branch applies.
  for (const schema of applicable) {
    if (!Array.isArray(value)) value = withDefaults(withoutNulls(value, schema, walk.document), schema, walk);
    for (const next of branchesTaken(schema, value, walk.document))
      if (isJsonObject(next)) applicable.add(next);
  }
  const all = [...applicable];
  return Array.isArray(value) ? completeItems(value, all, walk) : completeMembers(value, all, walk);
}

/** Some models must send every argument, and send null for one that they mean to leave out. */
function withoutNulls(object: JsonObject, schema: JsonObject, document: SchemaDocument): JsonObject {
  if (!Object.values(object).includes(null)) return object;
  const kept = withoutRefusedNulls(object, schema, document);
  // A null can be all that keeps a value from its branch.
  const choices = listOf(schema.anyOf ?? schema.oneOf).filter(isJsonObject);
  if (choices.some((choice) => document.accepts(choice, kept))) return kept;
  for (const choice of choices) {
    const branch = resolveRef(document.root, choice.$ref);
    const candidate = withoutRefusedNulls(kept, isJsonObject(branch) ? branch : choice, document);
    if (document.accepts(choice, candidate)) return candidate;
  }
  return kept;
}

function withoutRefusedNulls(object: JsonObject, schema: JsonObject, document: SchemaDocument): JsonObject {
  const isLeftOut = (name: string) => {
    const property = valueAt(schema.properties, [name]);
    return property && !listOf(schema.required).includes(name) && !document.accepts(property, null);
  };
  return Object.fromEntries(
    Object.entries(object).filter(([name, value]) => value !== null || !isLeftOut(name)),
  );
}

function withDefaults(
  object: JsonObject,
  { properties }: JsonObject,
  { document, path, defaults }: Walk,
): JsonObject {
  if (!isJsonObject(properties)) return object;
  let filled = object;
  for (const name in properties) {
    const property = properties[name];
    if (!isJsonObject(property) || Object.hasOwn(object, name)) continue;
    const { default: fallback = valueAt(resolveRef(document.root, property.$ref), ["default"]) } = property;
    // Servers publish `default: null` on a string to say that it is optional.
    if (fallback === undefined || !document.accepts(property, fallback)) continue;
    filled = { ...filled, [name]: fallback };
    defaults.push([...path, name]);
  }
  return filled;
}

function branchesTaken(schema: JsonObject, value: Json, document: SchemaDocument): (Json | undefined)[] {
  const taken = [resolveRef(document.root, schema.$ref), ...listOf(schema.allOf)];
  for (const choices of [schema.anyOf, schema.oneOf]) {
    if (choices) taken.push(...listOf(choices).filter((choice) => document.accepts(choice, value)));
  }
  if (schema.if !== undefined) {
    taken.push(...(document.accepts(schema.if, value) ? [schema.if, schema.then] : [schema.else]));
  }
  const dependent = schema.dependentSchemas ?? schema.dependencies;
  if (dependent) taken.push(...Object.keys(value as JsonObject).map((name) => valueAt(dependent, [name])));
  return taken;
}

function completeItems(items: Json[], schemas: JsonObject[], walk: Walk): Json[] {
  if (!schemas.some(describesItems)) return items;
  return items.map((item, index) => {
    if (typeof item !== "object" || item === null) return item;
    const contained = schemas.flatMap(({ contains }) =>
      contains && walk.document.accepts(contains, item) ? [contains] : [],
    );
    return descend(
      item,
      index,
      [...schemas.flatMap((schema) => itemSchema(schema, index) ?? []), ...contained],
      walk,
    );
  });
}

function describesItems({ items, prefixItems, unevaluatedItems, contains }: JsonObject): boolean {
  return [items, prefixItems, unevaluatedItems, contains].some((inner) => typeof inner === "object");
}

function completeMembers(object: JsonObject, schemas: JsonObject[], walk: Walk): JsonObject {
  // A schema that says nothing of objects, such as `{}`, takes any value. The arguments themselves never do.
  if (walk.path.length > 0 && !schemas.some(describesObject)) return object;
  let completed = object;
  for (const [name, member] of Object.entries(object)) {
    const naming = name === "__proto__" ? [] : memberSchemas(name, schemas, walk.document);
    if (naming.length === 0 && !walk.unknown) {
      const known = schemas.flatMap((schema) => Object.keys(propertiesOf(schema)));
      walk.unknown = { pointer: formatPointer([...walk.path, name]), known };
    }
    if (typeof member !== "object" || member === null) continue;
    if (completed === object) completed = { ...object };
    if (naming.length > 0) completed[name] = descend(member, name, naming, walk);
  }
  return completed;
}

function describesObject({ type, properties, patternProperties, additionalProperties }: JsonObject): boolean {
  const typed = type === "object" || listOf(type).includes("object");
  return typed || Boolean(properties ?? patternProperties ?? additionalProperties);
}

function memberSchemas(name: string, schemas: JsonObject[], document: SchemaDocument): Json[] {
  const naming: Json[] = [];
  for (const { properties, patternProperties, additionalProperties } of schemas) {
    const before = naming.length;
    const declared = valueAt(properties, [name]);
    if (declared) naming.push(declared);
    if (isJsonObject(patternProperties)) {
      for (const pattern in patternProperties) {
        if (document.matches(pattern, name)) naming.push(patternProperties[pattern]!);
      }
    }
    if (naming.length === before && additionalProperties) naming.push(additionalProperties);
  }
  if (naming.length > 0) return naming;
  return schemas.flatMap(
    (schema) => schema.unevaluatedProperties || (listOf(schema.required).includes(name) ? true : []),
  );
}

function descend(value: JsonObject | Json[], key: string | number, schemas: Json[], walk: Walk): Json {
  if (!schemas.some(isJsonObject)) return value;
  walk.path.push(key);
  const completed = complete(value, schemas, walk);
  walk.path.pop();
  return completed;
}
