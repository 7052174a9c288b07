// How commands reach a running service.
import type { Command } from "commander";
import { messageOf } from "../errors.js";
import { subcommand } from "./help.js";

const DEFAULT_URL = "http://127.0.0.1:8750";

export interface ServiceRequest {
  query?: Record<string, string | number | boolean | undefined>;
  /** Bytes go as they are, and anything else as JSON. */
  body?: unknown;
  signal?: AbortSignal;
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
  { query = {}, body, signal }: ServiceRequest = {},
): Promise<Response> {
  // A client's list of replicas serves here too.
  const base = (process.env.OCTROI_URL || DEFAULT_URL).split(",")[0]!.trim().replace(/\/+$/, "");
  const token = process.env.OCTROI_TOKEN?.trim();
  if (!/^https?:\/\//.test(base))
    throw new Error(`OCTROI_URL must be the service's HTTP address, such as ${DEFAULT_URL}`);
  if (!token) throw new Error("set OCTROI_TOKEN to a token of the service");
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  const search = given.length > 0 ? `?${new URLSearchParams(given as [string, string][]).toString()}` : "";

  const response = await fetch(base + path + search, {
    method,
    headers: { authorization: `Bearer ${token}` },
    body: body instanceof Uint8Array ? body : JSON.stringify(body),
    signal,
  }).catch((error: Error) => {
    throw new Error(
      `cannot reach ${base} (${messageOf(error.cause ?? "bad token or URL")}): start the service, or set OCTROI_URL`,
    );
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as { code?: string; detail?: string };
  throw new Error(
    problem.detail
      ? `${problem.detail} (${problem.code})`
      : `${base} answered ${response.status}: is it Octroi?`,
  );
}

export async function callService<Answer>(
  method: string,
  path: string,
  request?: ServiceRequest,
): Promise<Answer> {
  const response = await requestService(method, path, request);
  return (response.status === 204 ? undefined : await response.json()) as Answer;
}

/** A template whose values each stay one segment of the path. */
export function servicePath(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
