import { z } from "zod";
import { OctroiError } from "../../errors.js";
import { AUTHZEN_ENDPOINTS } from "../authzen/endpoints.js";
import { NATIVE_CALLS } from "../native.js";
import { OPA_ENDPOINTS } from "../opa/endpoints.js";
import { openApiDocument } from "../openapi/document.js";
import { NATIVE_SHAPES } from "../openapi/native.js";
import { DECIDE, type Endpoint } from "./endpoint.js";
import { sendJson, sendProblem } from "./exchange.js";
import { answerNative } from "./native.js";
import { ROUTES } from "./routes/index.js";

const NATIVE_ENDPOINTS = (Object.keys(NATIVE_CALLS) as (keyof typeof NATIVE_CALLS)[]).map(
  (name): Endpoint => ({
    method: "post",
    path: NATIVE_CALLS[name].path,
    rights: DECIDE,
    ...NATIVE_SHAPES[name],
    serve: (service, request, response) => answerNative(service, NATIVE_CALLS[name], request, response),
  }),
);

let document: object | undefined;

const OPEN_ENDPOINTS: Endpoint[] = [
  {
    method: "get",
    path: "/healthz",
    summary: "Whether the process answers.",
    rights: [],
    answer: z.object({ status: z.literal("ok") }),
    serve: (_service, _request, response) => sendJson(response, 200, { status: "ok" }),
  },
  {
    method: "get",
    path: "/readyz",
    summary: "Whether the database answers and a bundle is active.",
    rights: [],
    answer: z.object({ status: z.literal("ready"), revision: z.string() }),
    serve(service, _request, response) {
      const why = service.notReady();
      if (why) sendProblem(response, new OctroiError("unavailable", "not_ready", why));
      else sendJson(response, 200, { status: "ready", revision: service.revisions.active?.name });
    },
  },
  {
    method: "get",
    path: "/openapi.json",
    summary: "This document.",
    rights: [],
    answer: z.looseObject({ openapi: z.string() }),
    serve: (_service, _request, response) =>
      sendJson(response, 200, (document ??= openApiDocument(ENDPOINTS, ROUTES))),
  },
];

/** Every route but the administrative ones and the console's pages. */
export const ENDPOINTS: readonly Endpoint[] = [
  ...NATIVE_ENDPOINTS,
  ...AUTHZEN_ENDPOINTS,
  ...OPA_ENDPOINTS,
  ...OPEN_ENDPOINTS,
];
