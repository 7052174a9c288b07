// Adapts a server's schema where Octroi would refuse it, or would read it more strictly than the server means it.
import { valueAt } from "../../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";
import { hasType, propertiesOf, subschemas } from "../../manifest/arguments/subschemas.js";
import type { createSchemaCompiler } from "../../manifest/arguments/validator.js";
import type { DocumentPlace } from "../../manifest/problem.js";

export interface DraftedSchema {
  schema: JsonObject;
  /** Comments for the keys at these places. */
  notes: { place: DocumentPlace; note: string }[];
  /** Set if the schema still can't be checked: one that takes the same names, with any values. */
  standIn?: JsonObject;
}

const NAMES_FIELDS =
  "additionalProperties unevaluatedProperties patternProperties $ref allOf anyOf oneOf enum const".split(" ");

export function draftSchema(
  listed: Json | undefined,
  compile: ReturnType<typeof createSchemaCompiler>,
): DraftedSchema {
  const schema = isJsonObject(listed) ? structuredClone(listed) : {};
  const outcome = compile(schema);
  const problems = Array.isArray(outcome) ? outcome : [];
  const notes = problems
    .filter(({ dispensable }) => dispensable)
    .flatMap(({ place }) => setAside(schema, place));
  notes.push(...openBareObjects(schema));
  if (!Array.isArray(compile(schema))) return { schema, notes };
  const properties = Object.fromEntries(Object.keys(propertiesOf(schema)).map((name) => [name, {}]));
  return { schema, notes, standIn: { type: "object", properties, additionalProperties: true } };
}

/** Turns a keyword into a note, where the reviewer still sees it. */
function setAside(schema: JsonObject, place: DocumentPlace): DraftedSchema["notes"] {
  const holder = valueAt(schema, place.slice(0, -1).map(String));
  const keyword = String(place.at(-1));
  if (!isJsonObject(holder) || !Object.hasOwn(holder, keyword)) return [];
  holder[`x-${keyword}`] = holder[keyword]!;
  delete holder[keyword];
  const note = "Octroi can't check this keyword, so x- makes it a note.";
  return [{ place: [...place.slice(0, -1), `x-${keyword}`], note }];
}

/** To a server, an object that names no field takes any. Octroi would refuse them all. */
function openBareObjects(schema: JsonObject): DraftedSchema["notes"] {
  const notes: DraftedSchema["notes"] = [];
  for (const [inner, place] of [...subschemas(schema)]) {
    const isBare =
      hasType(inner, "object") &&
      Object.keys(inner.properties ?? {}).length === 0 &&
      !NAMES_FIELDS.some((keyword) => keyword in inner);
    if (!isBare || place.at(-2) === "allOf") continue;
    if (place.length > 0) {
      inner.additionalProperties = true;
      const note =
        "Added, because the server names no field here. Name those that you allow, and remove this.";
      notes.push({ place: [...place, "additionalProperties"], note });
    } else if (!inner.properties) {
      const note = "The server names no argument, so any is refused. If the tool takes some, list them.";
      notes.push({ place: ["type"], note });
    }
  }
  return notes;
}
