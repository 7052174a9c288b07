// How commands reach a running service.
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { json, text } from "node:stream/consumers";
import type { Command } from "commander";
import { messageOf } from "../errors.js";
import type { Serialized } from "../json/raw.js";
import { subcommand } from "./help.js";

const DEFAULT_URL = "http://127.0.0.1:8750";

export interface ServiceRequest {
  query?: Record<string, string | number | boolean | undefined>;
  /** Bytes are sent unchanged, and anything else as JSON. */
  body?: unknown;
}

/** Adds a subcommand that calls the service at OCTROI_URL. */
export function serviceCommand(
  parent: Command,
  usage: string,
  description: string,
  example: string,
): Command {
  return subcommand(parent, usage, description, example)
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      `\nIt calls the service at OCTROI_URL (default: ${DEFAULT_URL}) with OCTROI_TOKEN.`,
    );
}

/** Resolves to a successful response, whose body is still to be read. */
export async function requestService(
  method: string,
  path: string,
  { query = {}, body }: ServiceRequest = {},
): Promise<IncomingMessage> {
  // OCTROI_URL may list several replicas, as it does for the clients.
  const base = (process.env.OCTROI_URL || DEFAULT_URL).split(",")[0]!.trim().replace(/\/+$/, "");
  const token = process.env.OCTROI_TOKEN?.trim();
  if (!/^https?:\/\//.test(base))
    throw new Error(`OCTROI_URL must be the service's HTTP address, such as ${DEFAULT_URL}`);
  if (!token) throw new Error("set OCTROI_TOKEN to a token of the service");
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  const search = given.length > 0 ? `?${new URLSearchParams(given as [string, string][]).toString()}` : "";

  const response = await send(method, base + path + search, token, body).catch((error: unknown) => {
    throw new Error(`cannot reach ${base} (${messageOf(error)}): start the service, or set OCTROI_URL`);
  });
  if (response.statusCode! < 300) return response;
  const problem = (await json(response).catch(() => ({}))) as { code?: string; detail?: string };
  throw new Error(
    problem.detail
      ? `${problem.detail} (${problem.code})`
      : `${base} answered ${response.statusCode}: is it Octroi?`,
  );
}

/** Not `fetch`, which takes longer to load than the rest of a command takes to run. */
async function send(method: string, url: string, token: string, body: unknown): Promise<IncomingMessage> {
  const request = (url.startsWith("https:") ? https : http)
    .request(url, { method, headers: { authorization: `Bearer ${token}` } })
    .end(body instanceof Uint8Array ? body : JSON.stringify(body));
  // The service may answer with an error before the body is sent. Ignore the write that then fails.
  request.on("error", () => {});
  const [response] = (await once(request, "response")) as [IncomingMessage];
  return response;
}

export async function callService<Answer>(
  method: string,
  path: string,
  request?: ServiceRequest,
): Promise<Serialized<Answer>> {
  const answer = await text(await requestService(method, path, request));
  return (answer === "" ? undefined : JSON.parse(answer)) as Serialized<Answer>;
}

/** A template tag that escapes each value as one path segment. */
export function servicePath(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
