// AuthZEN 1.0's requests, read as native ones. Unknown fields are ignored, as the specification requires.
import { z } from "zod";
import { type Action, SENSITIVITIES } from "../../call.js";
import type { Limits } from "../../decision/pipeline.js";
import { type DecideRequest, MAX_BATCH_ITEMS, tooLarge } from "../../decision/requests.js";
import { checked } from "../../json/check.js";
import { checkValues } from "../../json/parse.js";
import { isJsonObject, type JsonObject } from "../../json/value.js";

const name = z.string().min(1);
const text = z.string().nullish();
const args = z.record(z.string(), z.unknown()).nullish();

export const evaluationSchema = z
  .object({
    subject: z.object({
      type: name,
      id: name,
      properties: z
        .object({ roles: z.array(z.string()).nullish(), tenant: text, subjectToken: text })
        .nullish(),
    }),
    action: z.object({ name, properties: z.object({ arguments: args }).nullish() }),
    resource: z.object({
      type: name,
      id: name,
      properties: z
        .object({ tenant: text, sensitivity: z.enum(SENSITIVITIES).nullish(), arguments: args })
        .nullish(),
    }),
    context: z.object({ server: text, session: text, agent: text }).nullish(),
  })
  .meta({ id: "AuthzenEvaluation" });

const SEMANTICS = ["execute_all", "deny_on_first_deny", "permit_on_first_permit"] as const;
export type Semantic = (typeof SEMANTICS)[number];

const entity = z.unknown().optional();

export const evaluationsSchema = z.object({
  subject: entity,
  action: entity,
  resource: entity,
  context: entity,
  evaluations: z.array(z.unknown()).max(MAX_BATCH_ITEMS).nullish(),
  options: z.object({ evaluations_semantic: z.enum(SEMANTICS).nullish() }).nullish(),
});

/** In AuthZEN's binding for MCP, the action is the method and the resource is what it is used on. */
const MCP_RESOURCE_TYPES = new Map([
  ["tools/call", "tool"],
  ["resources/read", "resource"],
  ["prompts/get", "prompt"],
]);

type Entity = { properties?: JsonObject | null };
type Sent = Record<"subject" | "action" | "resource", Entity> & { context?: JsonObject | null };

export function readEvaluation(value: unknown, maxDepth: number): DecideRequest {
  checkValues(value, maxDepth);
  const { subject, action, resource, context } = checked(evaluationSchema, value);
  // The schema's copy has only the fields that it knows, so properties are taken from the original.
  const sent = value as Sent;
  const isMcp = MCP_RESOURCE_TYPES.get(action.name) === resource.type;
  const nativeAction: Action = {
    name: isMcp ? resource.id : action.name,
    method: isMcp ? action.name : "tools/call",
    arguments: (sent.action.properties?.arguments ?? sent.resource.properties?.arguments ?? undefined) as
      | JsonObject
      | undefined,
    properties: without(sent.action.properties, "arguments"),
  };
  return {
    subject: {
      id: subject.id,
      type: subject.type,
      roles: subject.properties?.roles?.length ? subject.properties.roles : undefined,
      tenant: given(subject.properties?.tenant),
      agent: given(context?.agent),
      properties: without(sent.subject.properties, "subjectToken"),
    },
    subjectToken: given(subject.properties?.subjectToken),
    action: nativeAction,
    resource: {
      type: resource.type,
      id: resource.id,
      tenant: given(resource.properties?.tenant),
      sensitivity: given(resource.properties?.sensitivity),
      properties: without(sent.resource.properties, "arguments"),
    },
    environment: {
      server: given(context?.server),
      session: given(context?.session),
      properties: sent.context ?? undefined,
    },
  };
}

/** Null and "" mean left out, as in the native API. */
function given<Text extends string>(value: Text | null | undefined): Text | undefined {
  return value || undefined;
}

/** Removes a property that has moved elsewhere, so that the record gets no unconcealed copy of it. */
function without(properties: JsonObject | null | undefined, secret: string): JsonObject | undefined {
  if (!properties || !(secret in properties)) return properties ?? undefined;
  const { [secret]: _left, ...rest } = properties;
  return Object.keys(rest).length > 0 ? rest : undefined;
}

/** Applies the defaults to each item. An item's own entity replaces the default; they are not merged. */
export function readEvaluations(value: unknown, limits: Limits): { items: unknown[]; semantic: Semantic } {
  const { evaluations, options, ...defaults } = checked(evaluationsSchema, value);
  const items = evaluations ?? [];
  checkValues(defaults, limits.requestDepth);
  // Each item is evaluated and recorded with its own copy of the defaults.
  if (Buffer.byteLength(JSON.stringify(defaults)) * items.length > limits.batchBytes)
    throw tooLarge("the batch, with its defaults in each item,", limits.batchBytes);
  return {
    items: items.map((item) => (isJsonObject(item) ? { ...defaults, ...item } : item)),
    semantic: options?.evaluations_semantic ?? "execute_all",
  };
}
