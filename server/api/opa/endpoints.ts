// OPA's REST API, for a bundle's entrypoints and the paths beneath them.
import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import { withinCapacity } from "../../decision/batch.js";
import type { Origin } from "../../decision/pipeline.js";
import { query, type QueryAnswer } from "../../decision/query.js";
import { RawJson } from "../../json/raw.js";
import { DECIDE, type Endpoint } from "../http/endpoint.js";
import { authorize, originOf, sendJson, withBody } from "../http/exchange.js";
import type { Service } from "../service.js";
import { failure, failureOfAnswer, failureOfError, failureSchema } from "./answers.js";
import { NO_INPUT, type Reply, replyTo, resultSchema } from "./answers.js";
import { bodyText, fieldOf, jsonText, parametersOf, pathOf, readBatch, readQuery } from "./requests.js";

const DEFAULT_DECISION = "system/main";

interface Asked {
  service: Service;
  origin: Origin;
  request: IncomingMessage;
  body: string | undefined;
}

function ask({ service, origin }: Asked, path: string, input: string | undefined): Promise<QueryAnswer> {
  const asked = readQuery(path, input, service.limits);
  return withinCapacity(service, origin, 1, () => query(service, origin, asked));
}

async function askOne(asked: Asked, input: string | undefined, warning?: typeof NO_INPUT): Promise<Reply> {
  const path = pathOf(asked.request);
  const answer = await ask(asked, path, input);
  const failed = answer.reasons[0]!.code === "policy_error";
  return failed ? failureOfAnswer(answer) : replyTo(path, answer, warning);
}

function postData(asked: Asked): Promise<Reply> {
  const input = fieldOf(asked.body, "input");
  return askOne(asked, input, input === undefined ? NO_INPUT : undefined);
}

function getData(asked: Asked): Promise<Reply> {
  const input = parametersOf(asked.request).getAll("input").at(-1);
  return askOne(asked, input === undefined ? undefined : jsonText(Buffer.from(input)));
}

async function postDefault(asked: Asked): Promise<Reply> {
  const answer = await ask(asked, DEFAULT_DECISION, asked.body);
  if (!answer.answered) return failureOfAnswer(answer);
  if (answer.value !== undefined) return { status: 200, body: new RawJson(answer.value) };
  const undefinedDocument = { code: "undefined_document", message: "document undefined: data.system.main" };
  return failure(404, undefinedDocument, answer.decisionId);
}

/** Never a 207: OPA's client hands a failed item back as an object, which a caller could take for a yes. */
async function postBatch({ service, origin, request, body }: Asked): Promise<Reply> {
  const path = pathOf(request);
  const queries = [...readBatch(path, body, service.limits)];
  const replies = await withinCapacity(service, origin, queries.length, () =>
    Promise.all(queries.map(async ([, asked]) => replyTo(path, await query(service, origin, asked)))),
  );
  const responses = Object.fromEntries(queries.map(([name], index) => [name, replies[index]!.body]));
  return replies.find(({ status }) => status !== 200) ?? { status: 200, body: { responses } };
}

function serving(limit: "requestBytes" | "batchBytes", answer: (asked: Asked) => Promise<Reply>) {
  const serve: Endpoint["serve"] = async (service, request, response) => {
    let reply: Reply;
    try {
      const caller = await authorize(service, request, DECIDE);
      const origin = originOf(request, caller, "opa");
      const maxBytes = service.limits[limit];
      reply = await withBody(service, caller, request, maxBytes, (bytes) =>
        answer({ service, origin, request, body: bodyText(request, bytes, maxBytes) }),
      );
    } catch (error) {
      reply = failureOfError(service.report(error));
    }
    sendJson(response, reply.status, reply.body);
  };
  return { rights: DECIDE, failure: failureSchema, serve };
}

function serveHealth(service: Service, request: IncomingMessage, response: ServerResponse): void {
  const wanted = parametersOf(request).get("bundles");
  const error = wanted === "" || wanted === "true" ? service.notReady() : undefined;
  if (error) sendJson(response, 500, { code: "internal_error", error });
  else sendJson(response, 200, {});
}

export const OPA_ENDPOINTS: Endpoint[] = [
  {
    method: "post",
    path: "/v1/data/{path}",
    summary: "OPA: evaluate a rule on an input.",
    body: z.object({ input: z.unknown().optional() }),
    answer: resultSchema,
    ...serving("requestBytes", postData),
  },
  {
    method: "get",
    path: "/v1/data/{path}",
    summary: "OPA: evaluate a rule, with any input as JSON in the query.",
    query: z.object({ input: z.string().optional() }),
    answer: resultSchema,
    ...serving("requestBytes", getData),
  },
  {
    method: "post",
    path: "/v1/batch/data/{path}",
    summary: "OPA: evaluate a rule on several inputs.",
    body: z.object({ inputs: z.record(z.string(), z.unknown()) }),
    answer: z.object({ responses: z.record(z.string(), resultSchema) }),
    ...serving("batchBytes", postBatch),
  },
  {
    method: "post",
    path: "/",
    summary: `OPA: evaluate ${DEFAULT_DECISION} on the body, and answer with its value.`,
    body: z.unknown(),
    answer: z.unknown(),
    ...serving("requestBytes", postDefault),
  },
  {
    method: "get",
    path: "/health",
    summary: "OPA: whether the process answers; with `bundles`, whether it is ready.",
    rights: [],
    query: z.object({ bundles: z.string().optional() }),
    answer: z.object({}),
    failure: z.object({ code: z.string(), error: z.string() }),
    serve: serveHealth,
  },
];
