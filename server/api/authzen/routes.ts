// OpenID AuthZEN 1.0: evaluation, evaluations and metadata.
import type { IncomingMessage } from "node:http";
import type { Caller } from "../../access/rights.js";
import type { Decision } from "../../call.js";
import { decideBatch, decideItem, withinCapacity } from "../../decision/batch.js";
import { decide } from "../../decision/decide.js";
import type { Origin, DecisionService } from "../../decision/pipeline.js";
import type { DecideRequest } from "../../decision/requests.js";
import { OctroiError } from "../../errors.js";
import { parseExactJson } from "../../json/parse.js";
import { rawBody } from "../http/body.js";
import { ANY_QUERY, originOf, route, type RouteContext } from "../http/route.js";
import { evaluationSchema, evaluationsSchema, readEvaluation, readEvaluations } from "./requests.js";

const EVALUATION = "/access/v1/evaluation";
const EVALUATIONS = "/access/v1/evaluations";

interface AuthzenDecision {
  decision: boolean;
  context: Omit<Decision, "allow" | "ticket" | "previous"> & { previous?: { decisionId: string } };
}

/** Leaves out the ticket and any earlier result, which a generic AuthZEN client might leak. */
function answerOf({ allow, ticket, previous, ...context }: Decision): AuthzenDecision {
  return {
    decision: allow,
    context: { ...context, previous: previous && { decisionId: previous.decisionId } },
  };
}

async function evaluation(service: DecisionService, origin: Origin, body: unknown): Promise<AuthzenDecision> {
  const request = readEvaluation(body, service.limits.requestDepth);
  return answerOf(await withinCapacity(service, origin, 1, () => decide(service, origin, request)));
}

async function evaluations(service: DecisionService, origin: Origin, body: unknown) {
  const { items, semantic } = readEvaluations(body, service.limits);
  if (items.length === 0) return evaluation(service, origin, body);
  const read = (item: unknown): DecideRequest => readEvaluation(item, service.limits.requestDepth);
  const decisions =
    semantic === "execute_all"
      ? await decideBatch(service, origin, items, read)
      : await withinCapacity(service, origin, 1, () =>
          decideUntil(semantic === "permit_on_first_permit", items, (item) =>
            decideItem(service, origin, item, read),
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

function jsonOf({ request, body }: RouteContext<Caller, unknown, Buffer>): unknown {
  if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? ""))
    throw new OctroiError("invalid_request", "the Content-Type must be application/json");
  return parseExactJson(body);
}

/** The address that the client used. It rejects metadata that names any other. */
function requestedAddress({ headers, socket }: IncomingMessage): string {
  const secure = "encrypted" in socket || headers["x-forwarded-proto"] === "https";
  return `${secure ? "https" : "http"}://${headers.host}`;
}

export const authzenRoutes = [
  route("post", EVALUATION, {
    summary: "AuthZEN: decide one request.",
    rights: ["decide"],
    query: ANY_QUERY,
    body: rawBody(evaluationSchema),
    handle: (context) => evaluation(context.service, originOf(context, "authzen"), jsonOf(context)),
  }),
  route("post", EVALUATIONS, {
    summary: "AuthZEN: decide several requests that share defaults.",
    rights: ["decide"],
    query: ANY_QUERY,
    body: rawBody(evaluationsSchema),
    handle: (context) => evaluations(context.service, originOf(context, "authzen"), jsonOf(context)),
  }),
  route("get", "/.well-known/authzen-configuration", {
    summary: "AuthZEN: this decision point's endpoints.",
    rights: [],
    query: ANY_QUERY,
    handle({ request }) {
      const address = requestedAddress(request);
      return {
        policy_decision_point: address,
        access_evaluation_endpoint: address + EVALUATION,
        access_evaluations_endpoint: address + EVALUATIONS,
      };
    },
  }),
];
