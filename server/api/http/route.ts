import type { Request, RequestHandler, Response } from "express";
import { z } from "zod";
import type { Caller, Right } from "../../access/rights.js";
import { checked } from "../../json/check.js";
import { parseExactJson } from "../../json/parse.js";
import type { Service } from "../service.js";
import { authorize, sendJson, withBody } from "./exchange.js";

export interface RouteContext<Query, Body> {
  service: Service;
  caller: Caller;
  params: Record<string, string>;
  query: Query;
  body: Body;
  request: Request;
  response: Response;
}

/** A route as data, so that the router, the OpenAPI document and the test of rights share one list. */
export interface Route<Query = unknown, Body = unknown> {
  method: "get" | "post" | "delete";
  /** With parameters in braces, such as `/v1/tokens/{id}`. */
  path: string;
  summary: string;
  /** The caller needs one of these. */
  rights: readonly Right[];
  query?: z.ZodType<Query>;
  /** The schema of a JSON body, or `ARCHIVE`. */
  body?: z.ZodType<Body>;
  /** The size limit for a JSON body; `requestBytes` by default. */
  maxBytes?: "batchBytes" | "resultBytes";
  /** The status of success; 200 unless given, and 204 for no answer. */
  status?: number;
  /** Resolves to the answer, or writes `response` itself. */
  handle(context: RouteContext<Query, Body>): unknown;
}

/** A body that is a bundle's bytes. */
export const ARCHIVE = z.custom<Buffer>((value) => Buffer.isBuffer(value));

const NO_QUERY = z.strictObject({});

export function route<Query, Body>(definition: Route<Query, Body>): Route {
  return definition;
}

export function handlerOf(service: Service, route: Route): RequestHandler {
  return async (request, response) => {
    const caller = await authorize(service, request, route.rights);
    // HTML forms send blank fields, which mean "not set".
    const given = Object.entries(request.query).filter(([, value]) => value !== "");
    const query = checked(route.query ?? NO_QUERY, Object.fromEntries(given));
    const params = request.params as Record<string, string>;
    const handle = (body: unknown): unknown =>
      route.handle({ service, caller, params, query, body, request, response });
    const answer = await readFor(route, service, caller, request, handle);
    if (response.headersSent) return;
    if (answer === undefined) response.status(204).end();
    else sendJson(response, route.status ?? 200, answer);
  };
}

function readFor(
  { body, maxBytes }: Route,
  service: Service,
  caller: Caller,
  request: Request,
  handle: (body: unknown) => unknown,
): unknown {
  if (!body) return handle(undefined);
  if (body === ARCHIVE) return withBody(service, caller, request, service.limits.bundleBytes, handle);
  return withBody(service, caller, request, service.limits[maxBytes ?? "requestBytes"], (bytes) =>
    handle(checked(body, bytes.length === 0 ? {} : parseExactJson(bytes))),
  );
}
