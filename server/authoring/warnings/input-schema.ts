// The fields of the policy's input, as a JSON Schema for `opa check`.
import { isJsonObject, type JsonObject } from "../../json/value.js";
import { buildInput } from "../../policy-input.js";
import { FACT_NAMES } from "../../targets/registry.js";

/** `argumentNames` is absent if an argument may have any name. */
export function inputSchema(argumentNames?: string[]): JsonObject {
  // An input has every member, even where its value is undefined, so an empty call shows the whole shape.
  const action = { name: "", method: "", arguments: argumentNames && withFields(argumentNames) };
  const call = { subject: { id: "" }, action, resource: {} };
  return schemaOf(buildInput(call, { time: "", targets: [withFields(FACT_NAMES)] }));
}

function withFields(names: string[]): JsonObject {
  return Object.fromEntries(names.map((name) => [name, null]));
}

function schemaOf(sample: unknown): JsonObject {
  if (Array.isArray(sample)) return { type: "array", items: schemaOf(sample[0]) };
  if (!isJsonObject(sample)) return {};
  const properties = Object.entries(sample).map(([name, value]) => [name, schemaOf(value)] as const);
  return { type: "object", properties: Object.fromEntries(properties) };
}
