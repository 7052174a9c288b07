// What a tool's schema says about the values of its arguments.
import { valueAt } from "../../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";
import {
  alternatives,
  hasType,
  itemSchema,
  listedValues,
  listOf,
  propertiesOf,
} from "../../manifest/arguments/subschemas.js";
import type { DocumentPlace } from "../../manifest/problem.js";

export interface TextArgument {
  /** Into the arguments, with `*` for the elements of a list. */
  path: string[];
  /** Into the schema. */
  place: DocumentPlace;
  schemas: JsonObject[];
  /** Its own, and those of the list that it is an element of. */
  descriptions: string[];
}

const MAX_DEPTH = 8;
const COMBINERS = ["$ref", "allOf", "anyOf", "oneOf"];

/** The schemas that a condition's value, or each element of it, may have to fit. Empty if that is unknown. */
export function valueSchemas(root: JsonObject, path: string[]): JsonObject[] {
  let schemas = alternatives(root, [root]);
  for (const key of path) {
    const inner = schemas.map(
      (schema) =>
        valueAt(schema.properties, [key]) ??
        (/^(?:\d+|\*)$/.test(key) ? itemSchema(schema, Number(key) || 0) : undefined),
    );
    schemas = alternatives(root, inner);
  }
  const items = schemas.filter((it) => hasType(it, "array")).map((it) => itemSchema(it, 0) ?? {});
  return [...schemas, ...alternatives(root, items)].filter(describesValue);
}

/** Every argument that can be free text, at any depth. */
export function* textArguments(
  root: JsonObject,
  schemas = alternatives(root, [root]),
  { path, place, descriptions: ofList }: Omit<TextArgument, "schemas"> = {
    path: [],
    place: [],
    descriptions: [],
  },
  ancestors: JsonObject[] = [],
): Generator<TextArgument> {
  const descriptions = [
    ...ofList,
    ...schemas.map((it) => it.description).filter((it) => typeof it === "string"),
  ];
  if (path.length > 0 && takesFreeText(schemas)) yield { path, place, schemas, descriptions };
  if (path.length >= MAX_DEPTH) return;
  for (const schema of schemas.filter((it) => !ancestors.includes(it))) {
    const items = itemSchema(schema, 0) ?? (hasType(schema, "array") ? {} : undefined);
    const members = Object.entries(propertiesOf(schema));
    for (const [index, [key, member]] of [...members, ["*", items] as const].entries()) {
      if (!isJsonObject(member)) continue;
      const innerPlace = index < members.length ? [...place, "properties", key] : place;
      const at = {
        path: [...path, key],
        place: innerPlace,
        descriptions: index < members.length ? [] : descriptions,
      };
      yield* textArguments(root, alternatives(root, [member]), at, [...ancestors, schema]);
    }
  }
}

/** Whether every valid call has a value at `path`, other than null. */
export function isRequired(root: JsonObject, path: string[]): boolean {
  let schemas = alternatives(root, [root]);
  for (const key of path) {
    const holders = schemas.filter((it) => key === "*" || valueAt(it.properties, [key]) !== undefined);
    const always = (it: JsonObject) => key === "*" || listOf(it.required).includes(key);
    const shapes = schemas.filter((it) => it.properties);
    if (!holders.every(always) || (key !== "*" && holders.length < shapes.length)) return false;
    schemas = alternatives(
      root,
      holders.map((it) => (key === "*" ? itemSchema(it, 0) : valueAt(it.properties, [key]))),
    );
    if (schemas.some((it) => hasType(it, "null"))) return false;
  }
  return true;
}

/** Whether the schema admits some value of this JavaScript type. */
export function admitsType(schema: JsonObject, type: string): boolean {
  const listed = listedValues(schema);
  if (listed) return listed.some((value) => typeof value === type);
  return (
    schema.type === undefined || hasType(schema, type) || (type === "number" && hasType(schema, "integer"))
  );
}

/** False for a schema that only points to others. */
function describesValue(schema: JsonObject): boolean {
  return !COMBINERS.some((keyword) => keyword in schema) || listedValues(schema) !== undefined;
}

function takesFreeText(schemas: JsonObject[]): boolean {
  return schemas.some(
    (schema) =>
      describesValue(schema) &&
      admitsType(schema, "string") &&
      !(listedValues(schema) ?? schema.properties ?? schema.items) &&
      !isOneWord(schema.pattern),
  );
}

/** Whether a pattern holds the whole value to characters that can spell no path, address or command line. */
function isOneWord(pattern: Json | undefined): boolean {
  return (
    typeof pattern === "string" &&
    /^\^.*\$$/s.test(pattern) &&
    !/[/@ ]|\[\^|\\[SsWD]|(?<!\\)\.[*+{]/.test(pattern)
  );
}

/** The names of all arguments of these tools, or undefined if one of them takes any name. */
export function argumentNames(schemas: JsonObject[]): string[] | undefined {
  const all = schemas.flatMap((schema) => alternatives(schema, [schema]));
  const isOpen = all.some(
    (it) => it.additionalProperties || it.patternProperties || it.unevaluatedProperties,
  );
  const names = new Set(all.flatMap(({ properties }) => Object.keys(properties ?? {})));
  return isOpen || names.size === 0 ? undefined : [...names];
}
