// OpenID AuthZEN 1.0: evaluation, evaluations and metadata.
import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import type { Decision } from "../../call.js";
import { decideBatch, decideItem, withinCapacity } from "../../decision/batch.js";
import { decide } from "../../decision/decide.js";
import type { Origin, Pipeline } from "../../decision/pipeline.js";
import type { DecideRequest } from "../../decision/requests.js";
import { OctroiError } from "../../errors.js";
import { parseExactJson } from "../../json/parse.js";
import { DECIDE, type Endpoint } from "../http/endpoint.js";
import { authorize, originOf, sendJson, sendProblem, withBody } from "../http/exchange.js";
import { decisionSchema } from "../openapi/native.js";
import type { Service } from "../service.js";
import { evaluationSchema, evaluationsSchema, readEvaluation, readEvaluations } from "./requests.js";

const EVALUATION = "/access/v1/evaluation";
const EVALUATIONS = "/access/v1/evaluations";

const answerSchema = z
  .object({ decision: z.boolean(), context: decisionSchema.omit({ allow: true, ticket: true }) })
  .meta({ id: "AuthzenDecision" });

/** Leaves out the ticket and any earlier result, which a generic AuthZEN client might leak. */
function answerOf({ allow, ticket, previous, ...context }: Decision): object {
  return {
    decision: allow,
    context: { ...context, previous: previous && { decisionId: previous.decisionId } },
  };
}

async function evaluation(pipeline: Pipeline, origin: Origin, body: unknown): Promise<object> {
  const request = readEvaluation(body, pipeline.limits.requestDepth);
  return answerOf(await withinCapacity(pipeline, origin, 1, () => decide(pipeline, origin, request)));
}

async function evaluations(pipeline: Pipeline, origin: Origin, body: unknown): Promise<object> {
  const { items, semantic } = readEvaluations(body, pipeline.limits);
  if (items.length === 0) return evaluation(pipeline, origin, body);
  const read = (item: unknown): DecideRequest => readEvaluation(item, pipeline.limits.requestDepth);
  const decisions =
    semantic === "execute_all"
      ? await decideBatch(pipeline, origin, items, read)
      : await withinCapacity(pipeline, origin, 1, () =>
          decideUntil(semantic === "permit_on_first_permit", items, (item) =>
            decideItem(pipeline, origin, item, read),
          ),
        );
  return { evaluations: decisions.map(answerOf) };
}

/** One at a time, so that an item which is skipped is not recorded and claims nothing. */
async function decideUntil(
  allow: boolean,
  items: unknown[],
  decideOne: (item: unknown) => Promise<Decision>,
): Promise<Decision[]> {
  const decisions: Decision[] = [];
  for (const item of items) {
    decisions.push(await decideOne(item));
    if (decisions.at(-1)!.allow === allow) break;
  }
  return decisions;
}

function serving(answer: typeof evaluation): Endpoint["serve"] {
  return async (service, request, response) => {
    try {
      const requestId = request.headers["x-request-id"];
      if (requestId !== undefined) response.setHeader("x-request-id", requestId);
      const caller = await authorize(service, request, DECIDE);
      if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? ""))
        throw new OctroiError("invalid", "invalid_request", "the Content-Type must be application/json");
      const answered = await withBody(service, caller, request, service.limits.requestBytes, (body) =>
        answer(service, originOf(request, caller, "authzen"), parseExactJson(body)),
      );
      sendJson(response, 200, answered);
    } catch (error) {
      sendProblem(response, service.report(error));
    }
  };
}

/** The address that the client used. It rejects metadata that names any other. */
function requestedAddress({ headers, socket }: IncomingMessage): string {
  const secure = "encrypted" in socket || headers["x-forwarded-proto"] === "https";
  return `${secure ? "https" : "http"}://${headers.host}`;
}

function serveMetadata(_service: Service, request: IncomingMessage, response: ServerResponse): void {
  const address = requestedAddress(request);
  sendJson(response, 200, {
    policy_decision_point: address,
    access_evaluation_endpoint: address + EVALUATION,
    access_evaluations_endpoint: address + EVALUATIONS,
  });
}

export const AUTHZEN_ENDPOINTS: Endpoint[] = [
  {
    method: "post",
    path: EVALUATION,
    summary: "AuthZEN: decide one request.",
    rights: DECIDE,
    body: evaluationSchema,
    answer: answerSchema,
    serve: serving(evaluation),
  },
  {
    method: "post",
    path: EVALUATIONS,
    summary: "AuthZEN: decide several requests that share defaults.",
    rights: DECIDE,
    body: evaluationsSchema,
    answer: z.union([z.object({ evaluations: z.array(answerSchema) }), answerSchema]),
    serve: serving(evaluations),
  },
  {
    method: "get",
    path: "/.well-known/authzen-configuration",
    summary: "AuthZEN: this decision point's endpoints.",
    rights: [],
    answer: z.object({
      policy_decision_point: z.string(),
      access_evaluation_endpoint: z.string(),
      access_evaluations_endpoint: z.string(),
    }),
    serve: serveMetadata,
  },
];
