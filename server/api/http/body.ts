// Reading a request's body.
import type { IncomingMessage } from "node:http";
import type { z } from "zod";
import type { Hold } from "../../access/capacity.js";
import { createBatcher } from "../../concurrency/batcher.js";
import { tooLarge } from "../../decision/requests.js";
import { OctroiError } from "../../errors.js";
import { checked } from "../../json/check.js";
import { parseExactJson } from "../../json/parse.js";
import type { Service } from "../service.js";
import { cutOff, inTurn } from "../turns.js";

/** A number of bytes, or the name of a configured one. */
type Limit = number | "requestBytes" | "batchBytes" | "resultBytes" | "bundleBytes";

export interface BodyFormat<Body> {
  /** Absent for a bundle's archive, which is not JSON. */
  schema?: z.ZodType;
  limit: Limit;
  read(bytes: Buffer): Body;
}

export function jsonBody<Body>(schema: z.ZodType<Body>, limit: Limit = "requestBytes"): BodyFormat<Body> {
  return { schema, limit, read: (bytes) => checked(schema, bytes.length === 0 ? {} : parseExactJson(bytes)) };
}

/** For a route that decodes and checks the JSON itself, to keep part of it as text or to refuse only one item. */
export function rawBody(schema: z.ZodType, limit: Limit = "requestBytes"): BodyFormat<Buffer> {
  return { schema, limit, read: (bytes) => bytes };
}

export const ARCHIVE: BodyFormat<Buffer> = { limit: "bundleBytes", read: (bytes) => bytes };

const SMALL_BODY = 2048;

/** Small requests that arrive together take each step together, which keeps its code in the processor's cache. */
const arrivals = createBatcher(() => Promise.resolve(), { items: 64, startAt: 16 });

/** Runs `work` on the whole body, whose bytes count against the caller's share until `work` is done. */
export async function withBody<Body>(
  { capacity, limits }: Service,
  callerId: string,
  request: IncomingMessage,
  format: BodyFormat<Body>,
  work: (body: Body) => unknown,
): Promise<unknown> {
  const maxBytes = typeof format.limit === "number" ? format.limit : limits[format.limit];
  const held = capacity.bytes.hold(callerId);
  try {
    const body = await readBody(request, maxBytes, held);
    if (body.length <= SMALL_BODY) await arrivals.add(undefined);
    const isAbandoned = () => request.socket.destroyed;
    return await inTurn(callerId, format.limit, body.length, isAbandoned, () => work(format.read(body)));
  } finally {
    held.set(0);
  }
}

/** A body that states its length is taken or refused whole. Otherwise many could each get a part, and none finish. */
function readBody(request: IncomingMessage, maxBytes: number, held: Hold): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;

    function admit(bytes: number): void {
      try {
        if (bytes > maxBytes) throw tooLarge("the request", maxBytes);
        if (bytes > held.amount) held.take(bytes - held.amount);
      } catch (error) {
        chunks.length = 0;
        // The rest is discarded, a little at each turn, so that a client still sending can read the error.
        request.removeAllListeners("data").on("data", () => {
          request.pause();
          setImmediate(() => request.resume());
        });
        if (error instanceof OctroiError) reject(error);
        else throw error;
      }
    }

    request.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      admit((size += chunk.length));
    });
    request.on("end", () => resolve(chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks.splice(0))));
    request.on("error", () => reject(cutOff()));
    admit(Number(request.headers["content-length"] ?? 0));
  });
}
