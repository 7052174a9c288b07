// The proxy's flags and environment, checked and turned into its settings.
import { readFileSync } from "node:fs";
import { validateHeaderName, validateHeaderValue } from "node:http";
import ipaddr from "ipaddr.js";
import { codeOf, type GuardOptions, messageOf, Octroi, remedyFor } from "../typescript/src/guard/index.js";
import { enforcerAccess } from "../common/credentials.js";
import { parseDuration } from "../common/duration.js";
import type { Route } from "./bridge.js";
import { exactJson } from "./exact-json.js";
import type { ListenSettings } from "./listener.js";
import { relayLog } from "./server-log.js";
import type { UpstreamTarget } from "./upstream.js";

export interface ProxyFlags {
  config?: string;
  server?: string;
  subject?: string;
  role?: string[];
  tenant?: string;
  agent?: string;
  upstream?: string;
  header?: string[];
  passEnv?: string[];
  resolveLinks?: string | false;
  allowRoots?: boolean;
  approvalWait?: string;
  timeout: string;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  listen?: string;
  resource?: string;
  issuer?: string[];
  audience?: string;
  scope?: string[];
  maxSessions: string;
}

function check(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(message);
}

export function guardOptions(flags: ProxyFlags): GuardOptions {
  const { server, subject: id, role: roles, tenant, agent, resolveLinks } = flags;
  check(server, "name the server with --server NAME, or several with --config FILE");
  check(id || !(roles ?? tenant ?? agent), "--role, --tenant and --agent need --subject");
  check(
    flags.listen || !(flags.resource ?? flags.issuer ?? flags.audience ?? flags.scope),
    "OAuth flags need --listen",
  );
  return {
    client: connectService(flags),
    server,
    subject: () => (id ? { id, roles, tenant, agent } : undefined),
    resolveLinks:
      typeof resolveLinks === "string"
        ? resolveLinks.split(",").map((name) => name.trim())
        : (resolveLinks ?? isOnThisMachine(flags.upstream)),
    allowRoots: flags.allowRoots,
    approvalWaitMs: flags.approvalWait ? duration("--approval-wait", flags.approvalWait) : 0,
    onError: (error) => console.error(`octroi: ${messageOf(error)}`),
  };
}

export function connectService({ timeout, tlsCa, tlsCert, tlsKey }: ProxyFlags): Octroi {
  const [ca, cert, key] = [tlsCa, tlsCert, tlsKey].map((path) => (path ? readFileSync(path) : undefined));
  return new Octroi({
    ...enforcerAccess(),
    timeoutMs: duration("--timeout", timeout),
    tls: { ca, cert, key },
    json: exactJson,
  });
}

export function upstreamTarget(command: string[], flags: ProxyFlags, guard: GuardOptions): UpstreamTarget {
  check(command.length > 0 !== Boolean(flags.upstream), "give either a command after -- or --upstream URL");
  if (!flags.upstream) {
    check(!flags.header, "--header needs --upstream");
    check(
      !flags.passEnv?.some((name) => /^OCTROI_/i.test(name)),
      "--pass-env cannot hand on an OCTROI_ variable",
    );
    return { command, passEnv: flags.passEnv, readLog: (...log) => relayLog(guard, ...log) };
  }
  const token = process.env.OCTROI_UPSTREAM_TOKEN?.trim();
  const headers = [...(token ? [`Authorization: Bearer ${token}`] : []), ...(flags.header ?? [])];
  return {
    url: httpUrl("--upstream", flags.upstream).href,
    headers: Object.fromEntries(headers.map(readHeader)),
  };
}

function readHeader(line: string): [string, string] {
  const [, name, value] = /^([^:]+):\s*(.*)$/s.exec(line) ?? [];
  check(name && value, '--header takes "NAME: VALUE"');
  validateHeaderName(name);
  validateHeaderValue(name, value);
  return [name.toLowerCase(), value];
}

export async function listenSettings(
  address: string,
  flags: ProxyFlags,
  route: Route,
): Promise<ListenSettings> {
  const { host, port } = listenAddress(address);
  check(/^[1-9]\d*$/.test(flags.maxSessions), "--max-sessions takes a whole number");
  const { issuer: issuers = [], scope: scopes = [], audience } = flags;
  issuers.forEach((issuer) => httpUrl("--issuer", issuer));
  const wantsOAuth = issuers.length > 0 || audience !== undefined;
  check(
    !(flags.subject && wantsOAuth),
    "--subject serves one subject, so it cannot go with --issuer or --audience",
  );
  const servesOne = flags.subject || (!wantsOAuth && (await isBoundToSubject(route.guard)));
  check(
    !servesOne || isLoopback(host),
    "a proxy for one subject asks for no token, so it may listen on loopback only; use --issuer to serve a network",
  );
  const endpoint = {
    route,
    path: "/mcp",
    resource: flags.resource ? httpUrl("--resource", flags.resource) : undefined,
    oauth: servesOne ? undefined : { issuers, scopes, audience },
    maxSessions: Number(flags.maxSessions),
  };
  return { host, port, endpoints: [endpoint] };
}

export function listenAddress(address: string): { host: string; port: number } {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d{1,5})$/.exec(address) ?? [];
  const host = bracketed ?? plain;
  check(host && Number(port) < 65_536, "--listen takes HOST:PORT, such as 127.0.0.1:8760");
  return { host, port: Number(port) };
}

async function isBoundToSubject({ client, server }: GuardOptions): Promise<boolean> {
  try {
    return (await client.filterTools({ environment: { server } })).subject !== undefined;
  } catch (error) {
    const cause = `cannot tell whether OCTROI_TOKEN is bound to a subject: ${messageOf(error)}`;
    check(remedyFor(error) !== "retry" && codeOf(error) !== "invalid_token", cause);
    return false;
  }
}

/** Whether a server at this URL, or with none a command, is likely to share the proxy's disk. */
export function isOnThisMachine(url: string | undefined): boolean {
  return !url || isLoopback(URL.parse(url)?.hostname.replace(/^\[|\]$/g, "") ?? "");
}

function isLoopback(host: string): boolean {
  return host === "localhost" || (ipaddr.isValid(host) && ipaddr.process(host).range() === "loopback");
}

function duration(flag: string, text: string): number {
  const ms = parseDuration(text);
  check(ms, `${flag} takes a duration such as 5s or 2m`);
  return ms;
}

function httpUrl(flag: string, text: string): URL {
  const url = URL.parse(text);
  check(url && /^https?:$/.test(url.protocol), `${flag} takes an http:// or https:// URL`);
  return url;
}
