import type { IncomingMessage, ServerResponse } from "node:http";
import type { z } from "zod";
import type { Right } from "../../access/rights.js";
import type { Service } from "../service.js";

/** A route served without Express. Its schemas are only for OpenAPI: `serve` validates the request. */
export interface Endpoint {
  method: "get" | "post";
  /** It may end in `/{path}`, which takes any number of segments. */
  path: string;
  summary: string;
  /** Empty for a route that needs no token. */
  rights: readonly Right[];
  query?: z.ZodType;
  body?: z.ZodType;
  answer: z.ZodType;
  /** The body of an error, where that is not a problem document. */
  failure?: z.ZodType;
  /** Writes the answer or the error, and never rejects. */
  serve(service: Service, request: IncomingMessage, response: ServerResponse): void | Promise<void>;
}

export const DECIDE = ["decide"] as const;
export const REST_OF_PATH = "/{path}";
