// The native API's requests. One reading serves JSON and decoded protobuf, so both are refused alike.
import { z } from "zod";
import { SENSITIVITIES } from "../call.js";
import { OctroiError } from "../errors.js";
import { checked } from "../json/check.js";
import { checkValues } from "../json/parse.js";
import { isJsonObject, type JsonObject } from "../json/value.js";

export const MAX_BATCH_ITEMS = 1000;
const MAX_LISTED_ITEMS = 5000;
const MAX_LISTING_DEPTH = 256;

/** A message in proto3 JSON: a field may have its snake_case name, and null or empty means left out. */
function message<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = new Map(
    Object.keys(shape).map((name) => [name.replace(/[A-Z]/g, "_$&").toLowerCase(), name]),
  );
  const isPlain = (fields: JsonObject): boolean => {
    for (const name in fields) if (isLeftOut(fields[name]) || name.includes("_")) return false;
    return true;
  };
  return z.preprocess((fields) => {
    if (!isJsonObject(fields) || isPlain(fields)) return fields;
    const spelled = Object.entries(fields).map(([name, value]) => {
      const known = names.get(name) ?? name;
      return [known in fields ? name : known, value] as const;
    });
    return Object.fromEntries(
      spelled.filter(([name, value]) => !(Object.hasOwn(shape, name) && isLeftOut(value))),
    );
  }, z.strictObject(shape));
}

function isLeftOut(value: unknown): boolean {
  return (
    value === undefined || value === null || value === "" || (Array.isArray(value) && value.length === 0)
  );
}

const text = z.string().optional();
// Kept as it is: a copy would cost time, and lose a `__proto__` key.
const struct = z.custom<JsonObject>(isJsonObject, "expected an object").meta({ type: "object" });
const properties = struct.optional();

const subject = message({
  id: z.string(),
  type: text,
  roles: z.array(z.string()).optional(),
  tenant: text,
  agent: text,
  properties,
}).optional();
const texts = z.array(z.string());
const sandbox = message({
  name: text,
  writable: texts.optional(),
  readOnly: texts.optional(),
  unreadable: z.array(message({ paths: texts, except: texts.optional() })).optional(),
  hosts: texts.optional(),
  outside: texts.optional(),
  untrustedRepository: z.boolean().optional(),
});
const environment = message({
  server: text,
  session: text,
  properties,
  cwd: text,
  home: text,
  resolved: z.record(z.string(), texts).optional(),
  sandbox: sandbox.optional(),
  canConfirm: z.boolean().optional(),
}).optional();
const method = z.string().default("tools/call");

export const decideSchema = message({
  subject,
  subjectToken: text,
  action: message({ name: z.string(), method, arguments: struct.optional(), pin: text }),
  resource: message({
    type: text,
    id: text,
    tenant: text,
    sensitivity: z.enum(SENSITIVITIES).optional(),
    properties,
  }).optional(),
  environment,
  requestId: text,
  idempotencyKey: text,
  traceparent: text,
});

/** `sandbox: true` stands for the sandbox that the subject's grants require. */
export const trialSchema = message({ ...decideSchema.out.shape, sandbox: z.boolean().optional() });

export const batchSchema = message({ requests: z.array(z.unknown()).max(MAX_BATCH_ITEMS).default([]) });

/** Without `result`, which is carried beside it as text. */
export const completeSchema = message({
  decisionId: z.string(),
  status: z.enum(["ok", "error", "not_run"]),
  executor: z.string().max(1000).optional(),
  requestId: text,
});

/** Without `result`. `text` is true when the result came from the field of that name. */
export const screenSchema = message({ text: z.literal(true).optional(), decisionId: text, server: text });

export const filterSchema = message({
  subject,
  subjectToken: text,
  environment,
  method,
  tools: z.array(struct).max(MAX_LISTED_ITEMS).default([]),
});

export const redeemSchema = message({ ticket: z.string() });

export type DecideRequest = z.infer<typeof decideSchema>;
export type TrialRequest = z.infer<typeof trialSchema>;
export type CompleteRequest = z.infer<typeof completeSchema>;
export type ScreenRequest = z.infer<typeof screenSchema>;
export type FilterRequest = z.infer<typeof filterSchema>;

const compiledDecideSchema = z.compile(decideSchema, { strict: true });

export function readDecideRequest(value: unknown, maxDepth: number): DecideRequest {
  checkValues(value, maxDepth);
  return checked(compiledDecideSchema, value);
}

export function readFilterRequest(value: unknown): FilterRequest {
  checkValues(value, MAX_LISTING_DEPTH, Number.MAX_VALUE);
  return checked(filterSchema, value);
}

export function tooLarge(what: string, maxBytes: number): OctroiError {
  return new OctroiError("too_large", `${what} is larger than the limit of ${maxBytes} bytes`);
}
