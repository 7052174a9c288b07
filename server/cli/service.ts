// How commands reach a running service.
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { json, text } from "node:stream/consumers";
import type { Command } from "commander";
import { commandTokens, DEFAULT_URL, serviceUrls, trimUrl } from "../../clients/common/credentials.js";
import { messageOf } from "../errors.js";
import type { Serialized } from "../json/raw.js";
import { subcommand } from "./help.js";

export interface ServiceRequest {
  query?: Record<string, string | number | boolean | undefined>;
  /** Bytes are sent unchanged, and anything else as JSON. */
  body?: unknown;
  /** In place of the usual service, and of the usual tokens to try in turn. */
  base?: string;
  tokens?: string[];
}

const SERVICE_HELP = `
It calls the service at OCTROI_URL (default: ${DEFAULT_URL}) with OCTROI_TOKEN, or as \`octroi login\` signed in.`;

/** Adds a subcommand that calls the service at OCTROI_URL. */
export function serviceCommand(...definition: Parameters<typeof subcommand>): Command {
  return subcommand(...definition)
    .option("--json", "print JSON")
    .addHelpText("after", SERVICE_HELP);
}

export function serviceUrl(): string {
  // OCTROI_URL may list several replicas, as it does for the clients.
  const url = trimUrl(serviceUrls().split(",")[0]!);
  if (/^https?:\/\//.test(url)) return url;
  throw new Error(`OCTROI_URL must be the service's HTTP address, such as ${DEFAULT_URL}`);
}

/** Resolves to a successful response, whose body is still to be read. */
export async function requestService(
  method: string,
  path: string,
  { query = {}, body, base = serviceUrl(), tokens = commandTokens() }: ServiceRequest = {},
): Promise<IncomingMessage> {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
  const url = base + path + (search.size > 0 ? `?${search.toString()}` : "");
  const [token, ...others] = tokens;
  const response = await send(method, url, token, body).catch((error: unknown) => {
    throw new Error(`cannot reach ${base} (${messageOf(error)}): start the service, or set OCTROI_URL`);
  });
  if (response.statusCode! < 300) return response;
  const { code, detail } = (await json(response).catch(() => ({}))) as { code?: string; detail?: string };
  // A person may be signed in once for each role.
  if (others.length > 0 && (code === "forbidden" || code === "invalid_token"))
    return requestService(method, path, { query, body, base, tokens: others });
  const message = detail ? `${detail} (${code})` : `${base} answered ${response.statusCode}: is it Octroi?`;
  throw Object.assign(new Error(message), { code });
}

/** Not `fetch`, which takes longer to load than the rest of a command takes to run. */
async function send(
  method: string,
  url: string,
  token: string | undefined,
  body: unknown,
): Promise<IncomingMessage> {
  const request = (url.startsWith("https:") ? https : http)
    .request(url, { method, headers: token ? { authorization: `Bearer ${token}` } : {} })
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
