// The fields of the policy's input, as a JSON Schema for `opa check`.
import type { Json, JsonObject } from "../../json/value.js";
import { FACT_NAMES } from "../../targets/registry.js";
import type { PolicyInput } from "../../decision/input.js";

const ANY = {};

/** The compiler checks that the fields are those of `Value`. */
function object<Value>(properties: Record<keyof NonNullable<Value>, Json>): JsonObject {
  return { type: "object", properties };
}

function withFields(names: string[]): JsonObject {
  return { type: "object", properties: Object.fromEntries(names.map((name) => [name, ANY])) };
}

/** `argumentNames` is absent if an argument may have any name. */
export function inputSchema(argumentNames?: string[]): JsonObject {
  return object<PolicyInput>({
    subject: object<PolicyInput["subject"]>({
      id: ANY,
      type: ANY,
      roles: ANY,
      tenant: ANY,
      agent: ANY,
      properties: ANY,
      verified: ANY,
    }),
    action: object<PolicyInput["action"]>({
      name: ANY,
      method: ANY,
      arguments: argumentNames ? withFields(argumentNames) : ANY,
      properties: ANY,
      capability: ANY,
      kind: ANY,
      owner: ANY,
    }),
    resource: object<PolicyInput["resource"]>({
      type: ANY,
      id: ANY,
      tenant: ANY,
      sensitivity: ANY,
      properties: ANY,
    }),
    targets: { type: "array", items: withFields(FACT_NAMES) },
    environment: object<Omit<PolicyInput["environment"], "resolved">>({
      server: ANY,
      session: ANY,
      cwd: ANY,
      home: ANY,
      properties: ANY,
      time: ANY,
      labels: ANY,
    }),
    tool: ANY,
    user: object<PolicyInput["user"]>({ role: ANY }),
    timestamp: ANY,
  });
}
