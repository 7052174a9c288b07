// Clients check `structuredContent` against the listed `outputSchema`. Masking turns any value into a string and
// the cap drops members and elements, so the listed schema keeps its description and loses its constraints.
import { parsePointer, valueAt } from "../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../json/value.js";

const KEPT = new Set(["$schema", "title", "description", "deprecated"]);
const SCHEMA_MAPS = new Set(["properties", "$defs", "definitions"]);
const SUBSCHEMAS = new Set(["items", "prefixItems", "anyOf", "allOf"]);
const DEFINITION = /^#\/(?:\$defs|definitions)\/[^/%]+$/;

export function relaxOutputSchema(root: JsonObject): JsonObject {
  function relax(schema: Json | undefined): JsonObject {
    if (!isJsonObject(schema)) return {};
    const relaxed: JsonObject = {};
    for (const [keyword, value] of Object.entries(schema)) {
      if (KEPT.has(keyword)) relaxed[keyword] = value;
      else if (keyword === "type") relaxed.type = widen(value, schema.nullable === true);
      else if (keyword === "$ref" && isDefinition(value)) relaxed.$ref = value;
      else if (keyword === "oneOf" && Array.isArray(value)) relaxed.anyOf = value.map(relax);
      else if (SUBSCHEMAS.has(keyword))
        relaxed[keyword] = Array.isArray(value) ? value.map(relax) : relax(value);
      else if (SCHEMA_MAPS.has(keyword) && isJsonObject(value)) {
        relaxed[keyword] = Object.fromEntries(
          Object.entries(value).map(([name, item]) => [name, relax(item)]),
        );
      }
    }
    return relaxed;
  }

  /** A reference to any other place might point at something that was dropped. */
  function isDefinition(ref: Json): boolean {
    return typeof ref === "string" && DEFINITION.test(ref) && valueAt(root, parsePointer(ref)) !== undefined;
  }

  return { ...relax(root), ...(root.type === "object" && { type: "object" }) };
}

function widen(type: Json, nullable: boolean): Json {
  const types = [...new Set([type, "string", nullable ? "null" : []].flat())];
  return types.length === 1 ? "string" : types;
}
