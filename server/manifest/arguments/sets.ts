// The lists of a JSON Schema whose order means nothing. Servers often make them from a set or a hash map.
import { sortedJson } from "../../../clients/common/json.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";
import { subschemas } from "./subschemas.js";

const BRANCHES = ["allOf", "anyOf", "oneOf"];
/** A reference such as `#/anyOf/0`, or one whose escapes could spell that. */
const BY_POSITION = /"\$(?:ref|dynamicRef)":"(?:[^"\\]|\\.)*?(?:%|\/(?:allOf|anyOf|oneOf|enum)\/)/;

/** A copy of the schema with those lists sorted. Values that are data, such as a `default`, stay as they are. */
export function withSortedSets(original: Json): Json {
  const text = sortedJson(original);
  const copy = JSON.parse(text) as Json;
  const hasPositions = BY_POSITION.test(text);
  // Inner schemas come first, because a branch sorts by its text.
  for (const [schema] of [...subschemas(copy)].reverse()) {
    sortLists(schema, ["required", "type"]);
    for (const lists of [schema.dependentRequired, schema.dependencies])
      if (isJsonObject(lists)) sortLists(lists, Object.keys(lists));
    if (!hasPositions) sortLists(schema, hasEnumLabels(schema) ? BRANCHES : [...BRANCHES, "enum"]);
  }
  return copy;
}

/** A list such as `enumNames` describes the values by their position. */
function hasEnumLabels(schema: JsonObject): boolean {
  return Object.keys(schema).some((key) => key !== "enum" && /enum/i.test(key));
}

function sortLists(parent: JsonObject, keys: string[]): void {
  for (const key of keys) {
    const list = parent[key];
    if (!Array.isArray(list)) continue;
    const texts = new Map(list.map((item) => [item, sortedJson(item)]));
    list.sort((a, b) => (texts.get(a)! < texts.get(b)! ? -1 : 1));
  }
}
