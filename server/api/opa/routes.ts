// OPA's REST API, for a bundle's entrypoints and the paths beneath them.
import { z } from "zod";
import type { Caller } from "../../access/rights.js";
import { withinCapacity } from "../../decision/batch.js";
import { query, type QueryAnswer } from "../../decision/query.js";
import { RawJson } from "../../json/raw.js";
import { rawBody } from "../http/body.js";
import { ANY_QUERY, originOf, route, type RouteContext, searchOf } from "../http/route.js";
import { sendJson } from "../http/send.js";
import { NO_INPUT, OPA_ERROR, type OpaResult, resultOf, Unanswered } from "./answers.js";
import { bodyText, fieldOf, jsonText, pathOf, readBatch, readQuery } from "./requests.js";

type Posted = RouteContext<Caller, unknown, Buffer>;

const DEFAULT_DECISION = "system/main";

/** As in OPA, it may be blank or repeated, so a route reads it from the URL. */
const parameter = z.unknown().meta({ type: "string" }).optional();

function ask(context: RouteContext, path: string, input: string | undefined): Promise<QueryAnswer> {
  const { service } = context;
  const origin = originOf(context, "opa");
  const asked = readQuery(path, input, service.limits);
  return withinCapacity(service, origin, 1, () => query(service, origin, asked));
}

async function askOne(context: RouteContext, input?: string, warning?: typeof NO_INPUT): Promise<OpaResult> {
  const path = pathOf(context.request);
  const answer = await ask(context, path, input);
  if (answer.reasons[0]!.code === "policy_error") throw new Unanswered(answer.decisionId, answer.reasons[0]!);
  return resultOf(path, answer, warning);
}

function postData(context: Posted): Promise<OpaResult> {
  const { service, request, body } = context;
  const input = fieldOf(bodyText(request, body, service.limits.requestBytes), "input");
  return askOne(context, input, input === undefined ? NO_INPUT : undefined);
}

function getData(context: RouteContext): Promise<OpaResult> {
  const input = new URLSearchParams(searchOf(context.request)).getAll("input").at(-1);
  return askOne(context, input === undefined ? undefined : jsonText(Buffer.from(input)));
}

async function postDefault(context: Posted): Promise<RawJson> {
  const input = bodyText(context.request, context.body, context.service.limits.requestBytes);
  const { answered, value, decisionId, reasons } = await ask(context, DEFAULT_DECISION, input);
  if (!answered) throw new Unanswered(decisionId, reasons[0]!);
  if (value !== undefined) return new RawJson(value);
  const undefinedDocument = { code: "undefined_document", message: "document undefined: data.system.main" };
  throw new Unanswered(decisionId, undefinedDocument, 404);
}

/** Never a 207: OPA's client hands a failed item back as an object, which a caller could take for a yes. */
async function postBatch(context: Posted): Promise<{ responses: Record<string, OpaResult> }> {
  const { service, request, body } = context;
  const [path, origin] = [pathOf(request), originOf(context, "opa")];
  const queries = [...readBatch(path, bodyText(request, body, service.limits.batchBytes), service.limits)];
  const answers = await withinCapacity(service, origin, queries.length, () =>
    Promise.all(queries.map(([, asked]) => query(service, origin, asked))),
  );
  return { responses: Object.fromEntries(queries.map(([name], at) => [name, resultOf(path, answers[at]!)])) };
}

const DECIDING = { rights: ["decide"], query: ANY_QUERY, errors: OPA_ERROR } as const;

export const opaRoutes = [
  route("post", "/v1/data/{path}", {
    ...DECIDING,
    summary: "OPA: evaluate a rule on an input.",
    body: rawBody(z.object({ input: z.unknown().optional() })),
    handle: postData,
  }),
  route("get", "/v1/data/{path}", {
    ...DECIDING,
    summary: "OPA: evaluate a rule, with any input as JSON in the query.",
    query: z.object({ input: parameter }),
    handle: getData,
  }),
  route("post", "/v1/batch/data/{path}", {
    ...DECIDING,
    summary: "OPA: evaluate a rule on several inputs.",
    body: rawBody(z.object({ inputs: z.record(z.string(), z.unknown()) }), "batchBytes"),
    handle: postBatch,
  }),
  route("post", "/", {
    ...DECIDING,
    summary: `OPA: evaluate ${DEFAULT_DECISION} on the body, and answer with its value.`,
    body: rawBody(z.unknown()),
    handle: postDefault,
  }),
  route("get", "/health", {
    summary: "OPA: whether the process answers; with `bundles`, whether it is ready.",
    rights: [],
    query: z.object({ bundles: parameter }),
    errors: { ...OPA_ERROR, schema: z.object({ code: z.string(), error: z.string() }) },
    handle({ service, request, response }): object | void {
      const wanted = new URLSearchParams(searchOf(request)).get("bundles");
      const error = wanted === "" || wanted === "true" ? service.notReady() : undefined;
      return error ? sendJson(response, 500, { code: "internal_error", error }) : {};
    },
  }),
];
