// Makes arguments that a tool's schema is likely to accept. The manifest says whether it does.
import RandExp from "randexp";
import { EVERY } from "../json/places.js";
import { isJsonObject, type Json, type JsonObject } from "../json/value.js";
import {
  hasType,
  itemSchema,
  listedValues,
  listOf,
  propertiesOf,
  resolveRef,
} from "../manifest/arguments/subschemas.js";

/** What to put at a path: several values where the path leads through a list, and none to leave it out. */
export type Assignment = readonly [path: readonly string[], values: readonly Json[]];

const MOST_DEPTH = 16;
const MOST_LENGTH = 1000;

const FORMATS: Record<string, string> = {
  "date-time": "2030-01-16T12:00:00Z",
  date: "2030-01-16",
  time: "12:00:00Z",
  duration: "P1D",
  email: "example@example.com",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  uri: "https://example.com/",
  url: "https://example.com/",
  uuid: "00000000-0000-4000-8000-000000000000",
};

export function argumentsFor(root: JsonObject, assignments: readonly Assignment[]): JsonObject {
  function build(written: Json | undefined, assigned: readonly Assignment[], depth: number): Json {
    const schema = flatten(root, written);
    const own = assigned.find(([path]) => path.length === 0)?.[1];
    if (own) return hasType(schema, "array") || own.length > 1 ? own.flat() : own[0]!;
    if (depth > MOST_DEPTH) return null;
    const below = (...keys: string[]) =>
      assigned.flatMap(([[key, ...rest], values]): Assignment[] =>
        keys.includes(key!) ? [[rest, values]] : [],
      );
    const listed = listedValues(schema);
    if (listed) return listed[0]!;
    if (hasType(schema, "array") || below(EVERY).length > 0) {
      const lengths = assigned.map(([[key], values]) => (key === EVERY ? values.length : Number(key) + 1));
      const length = Math.min(Math.max(Number(schema.minItems ?? 1), ...lengths), MOST_LENGTH);
      return Array.from({ length }, (_, at) => {
        const item = below(EVERY).map(([path, values]): Assignment => [
          path,
          values.slice(at % values.length).slice(0, 1),
        ]);
        return build(itemSchema(schema, at), [...item, ...below(String(at))], depth + 1);
      });
    }
    if (depth > 0 && assigned.length === 0 && !hasType(schema, "object")) return plainValue(schema);
    const given = assigned.filter(([, values]) => values.length > 0).map(([[key]]) => key!);
    const names = new Set([...(listOf(schema.required) as string[]), ...given]);
    const properties = propertiesOf(schema);
    return Object.fromEntries(
      [...names].map((name) => {
        const inner = below(name).filter(([, values]) => values.length > 0);
        return [name, build(properties[name] ?? schema.additionalProperties, inner, depth + 1)];
      }),
    );
  }
  return build(root, assignments, 0) as JsonObject;
}

/** One schema in place of a reference, the parts of `allOf` and the first of several choices. */
function flatten(root: JsonObject, schema: Json | undefined, depth = 0): JsonObject {
  if (!isJsonObject(schema) || depth > MOST_DEPTH) return {};
  const inner = [
    resolveRef(root, schema.$ref),
    ...listOf(schema.allOf),
    listOf(schema.anyOf ?? schema.oneOf)[0],
  ];
  const parts = [...inner.map((it) => flatten(root, it, depth + 1)), schema];
  return Object.assign({}, ...parts, {
    properties: Object.assign({}, ...parts.map(propertiesOf)) as JsonObject,
    required: parts.flatMap(({ required }) => listOf(required)),
  }) as JsonObject;
}

function plainValue(schema: JsonObject): Json {
  if (hasType(schema, "boolean")) return false;
  if (hasType(schema, "integer") || hasType(schema, "number")) {
    const { minimum, maximum, multipleOf = 1, exclusiveMinimum = 0 } = schema as Record<string, number>;
    return Math.min(
      Math.ceil((minimum ?? exclusiveMinimum + 1) / multipleOf) * multipleOf,
      maximum ?? Infinity,
    );
  }
  const { minLength = 0, maxLength } = schema as Record<string, number>;
  const { format = "", pattern } = schema as Record<string, string>;
  const text = FORMATS[format] ?? "example".padEnd(Math.min(minLength, MOST_LENGTH), "x").slice(0, maxLength);
  return pattern === undefined ? text : (textsMatching(pattern, text)[0] ?? text);
}

/** A few texts that are likely to match a regular expression, the same each time. None if it can't be read. */
export function textsMatching(expression: string, preferred: string): string[] {
  try {
    const regex = new RegExp(expression.replace(/^\(\?[is]+\)/, ""));
    const texts = [1, 2, 3, 4, 5, 6].map((seed) => {
      let state = seed;
      const randInt = (least: number, most: number) =>
        Math.min(least + ((state = (state * 48_271) % 2_147_483_647) % (most - least + 1)), least + 60);
      return Object.assign(new RandExp(regex), { max: seed, randInt }).gen();
    });
    return [preferred, ...texts].filter((text) => regex.test(text));
  } catch {
    return [];
  }
}
