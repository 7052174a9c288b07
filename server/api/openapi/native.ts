// The native calls' schemas for the OpenAPI document. A test checks real answers against them.
import { z } from "zod";
import { SENSITIVITIES } from "../../call.js";
import * as requests from "../../decision/requests.js";
import type { Endpoint } from "../http/endpoint.js";
import type { NATIVE_CALLS } from "../native.js";

const text = z.string().optional();
const time = z.iso.datetime();
const struct = z.record(z.string(), z.unknown());
const properties = struct.optional();
const result = z.unknown().optional();

const subject = z
  .object({
    id: z.string(),
    type: text,
    roles: z.array(z.string()).optional(),
    tenant: text,
    agent: text,
    properties,
  })
  .meta({ id: "Subject" });

export const decisionSchema = z
  .object({
    decisionId: z.string().describe("Empty for an item of a batch that could not be recorded."),
    allow: z.boolean(),
    reasons: z
      .array(z.object({ code: z.string(), message: z.string() }))
      .describe("The decisive one comes first."),
    revision: text,
    arguments: struct.optional().describe("Normalized: the only ones that an allow covers."),
    name: text.describe("The normalized URI of a resource, when it differs from the request's."),
    expiresAt: time.optional(),
    ticket: text.describe("A single-use nonce, on an allowed write or destructive call."),
    approval: z
      .object({ id: z.string(), status: z.string(), expiresAt: time, url: z.string().optional() })
      .optional(),
    previous: z.object({ decisionId: z.string(), result }).optional(),
    retryAt: time.optional().describe("When an exhausted budget opens again."),
    subject: subject.optional().describe("Present when a token or a binding supplied part of it."),
  })
  .meta({ id: "Decision" });

const screened = z.object({
  result,
  redactions: z.array(z.object({ kind: z.string(), count: z.int() })),
  truncated: z.boolean(),
});

const redeemed = z.object({
  decisionId: z.string(),
  subject,
  action: z.object({ name: z.string(), method: z.string(), arguments: struct, pin: text }),
  resource: z
    .object({ type: text, id: text, tenant: text, sensitivity: z.enum(SENSITIVITIES).optional(), properties })
    .optional(),
  environment: z
    .object({ server: text, session: text, properties, cwd: text, home: text, resolved: properties })
    .optional(),
  expiresAt: time,
});

type Shape = Pick<Endpoint, "summary" | "body" | "answer">;

/** The service validates results and batch items separately, so the whole bodies are described only here. */
export const NATIVE_SHAPES: Record<keyof typeof NATIVE_CALLS, Shape> = {
  decide: {
    summary: "Decide a call before its tool runs.",
    body: requests.decideSchema,
    answer: decisionSchema,
  },
  decideBatch: {
    summary: "Decide several calls, answered in order.",
    body: z.strictObject({ requests: z.array(requests.decideSchema).max(requests.MAX_BATCH_ITEMS) }),
    answer: z.object({ decisions: z.array(decisionSchema) }),
  },
  complete: {
    summary: "Record how an allowed call ended, and screen its result.",
    body: requests.completeSchema.out.extend({ result }),
    answer: screened,
  },
  completeBatch: {
    summary: "Complete several calls with small results, answered in order.",
    body: z.strictObject({
      requests: z.array(requests.completeSchema.out.extend({ result })).max(requests.MAX_BATCH_ITEMS),
    }),
    answer: z.object({
      completions: z.array(
        z.object({
          response: screened.optional(),
          error: z.object({ code: z.string(), message: z.string() }).optional(),
        }),
      ),
    }),
  },
  screen: {
    summary: "Screen any other text or value that is bound for the model.",
    body: requests.screenSchema.out.extend({ text, result }),
    answer: screened.extend({ text }),
  },
  filterTools: {
    summary: "Keep the listed tools that a subject may see.",
    body: requests.filterSchema,
    answer: z.object({
      tools: z.array(struct),
      pins: z.array(z.object({ name: z.string(), digest: z.string() })),
      revision: z.string(),
      subject,
    }),
  },
  listPaths: {
    summary: "List the paths that a call names, for an enforcer to resolve.",
    body: requests.decideSchema,
    answer: z.object({
      paths: z.array(z.object({ path: z.string(), glob: z.boolean(), search: z.array(z.string()) })),
      arguments: struct.optional(),
    }),
  },
  redeem: {
    summary: "Spend a ticket, once, for the exact call that it covers.",
    body: requests.redeemSchema,
    answer: redeemed,
  },
};
