import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import type { Hold } from "../../access/capacity.js";
import type { Caller, Right } from "../../access/rights.js";
import type { Origin } from "../../decision/pipeline.js";
import type { Service } from "../service.js";
import type { BodyFormat } from "./body.js";
import type { ErrorFormat } from "./send.js";

type Method = "get" | "post" | "delete";

export interface RouteContext<Who = Caller, Query = unknown, Body = unknown> {
  service: Service;
  caller: Who;
  params: Record<string, string>;
  query: Query;
  body: Body;
  request: IncomingMessage;
  response: ServerResponse;
  /** The bytes of the answer, in the caller's share. */
  unread: Hold;
}

/** A route as data, so that the dispatcher, the OpenAPI document and the test of rights share one list. */
export interface Route<M extends Method = Method, Path extends string = string, Answer = unknown> {
  method: M;
  /** With parameters in braces, such as `/v1/tokens/{id}`. A final `/{path}` takes any number of segments. */
  path: Path;
  summary: string;
  /** The caller needs one of these. Empty for a route that needs no token. */
  rights: readonly Right[];
  /** Without one, any parameter is refused. */
  query?: z.ZodType;
  body?: BodyFormat<unknown>;
  /** What `handle` writes to the response itself: a redirect, or one of these media types. */
  writes?: "redirect" | readonly string[];
  /** A problem document unless given. */
  errors?: ErrorFormat;
  /** Resolves to the JSON answer, or to nothing for a 204. `npm run generate` makes its type the answer's schema. */
  handle(context: RouteContext<Caller | undefined>): Answer;
}

/** Everyone who has no token shares this caller's capacity. */
export const ANYONE = "anyone";

/** For a route that ignores the parameters that its callers may add. */
export const ANY_QUERY = z.object({});

/** Gives `handle` the types that the route's rights, query and body imply. */
export function route<M extends Method, Path extends string, Answer, Needed extends Right, Query, Body>(
  method: M,
  path: Path,
  definition: Omit<Route, "method" | "path" | "rights" | "query" | "body" | "handle"> & {
    rights: readonly Needed[];
    query?: z.ZodType<Query>;
    body?: BodyFormat<Body>;
    handle(context: RouteContext<[Needed] extends [never] ? undefined : Caller, Query, Body>): Answer;
  },
): Route<M, Path, Answer> {
  return { ...definition, method, path };
}

export function originOf({ caller, request, unread }: RouteContext, api: Origin["api"]): Origin {
  const traceparent = request.headers.traceparent as string | undefined;
  return { caller, api, traceparent, unread: api === "http" ? unread : undefined };
}

/** The query as it was sent, with its `?`. */
export function searchOf({ url }: IncomingMessage): string {
  return url!.replace(/^[^?]*/, "");
}
