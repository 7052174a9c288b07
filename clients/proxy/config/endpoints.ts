// Turns the file of `proxy --config` into the listener's settings.
import { dirname, resolve } from "node:path";
import { type GuardOptions, messageOf, type Octroi } from "../../typescript/src/guard/index.js";
import { commandIssuer } from "../credentials/command.js";
import { type CredentialSource, credentialSource } from "../credentials/credential.js";
import { exchangeIssuer } from "../credentials/exchange.js";
import { connectService, isOnThisMachine, listenAddress, type ProxyFlags } from "../flags.js";
import type { EndpointSettings, ListenSettings } from "../listener.js";
import { relayLog } from "../server-log.js";
import type { UpstreamTarget } from "../upstream.js";
import { type Config, readConfig, type ServerConfig } from "./schema.js";

const PATH_ARGUMENTS = ["path", "paths", "source", "destination"];
const MAX_SESSIONS = 1024;
/** Each session of a command is a process. */
const MAX_PROCESSES = 128;

/** The proxy's other variables hold the secrets of every server, so a command gets only these. */
const BASIC_VARIABLES = new RegExp(
  "^(PATH|HOME|USER|LOGNAME|SHELL|TERM|LANG|LC_\\w+|TZ|TMPDIR|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)" +
    "|(LOCAL)?APPDATA|COMSPEC|PATHEXT|PROGRAMFILES|SYSTEM(DRIVE|ROOT)|TE?MP|USER(NAME|PROFILE))$",
  "i",
);

export async function configuredSettings(
  path: string,
  command: string[],
  flags: ProxyFlags,
): Promise<ListenSettings> {
  if (command.length > 0) throw new Error("with --config, commands go in the file");
  const { listen, drain, servers, ...shared } = await readConfig(path);
  const client = connectService(flags);
  const folder = dirname(resolve(path));
  return {
    ...listenAddress(flags.listen ?? listen),
    drainMs: drain,
    endpoints: Object.entries(servers).map(([name, own]) =>
      endpointOf(name, { ...shared, ...own }, client, folder),
    ),
  };
}

function endpointOf(
  name: string,
  server: ServerConfig & Pick<Config, "public_url">,
  client: Octroi,
  folder: string,
): EndpointSettings {
  const { public_url, issuers = [], scopes = [], audience, resolve_links } = server;
  const path = `/${name}/mcp`;
  const guard = {
    client,
    server: name,
    resolveLinks: resolve_links === true ? PATH_ARGUMENTS : (resolve_links ?? isOnThisMachine(server.url)),
    allowRoots: server.allow_roots,
    approvalWaitMs: server.approval_wait,
    onError: (error: unknown) => console.error(`octroi: ${name}: ${messageOf(error)}`),
  };
  return {
    route: {
      guard,
      upstream: upstreamOf(server, guard, folder),
      credentials: credentialsOf(server, guard, folder),
    },
    path,
    resource: public_url ? new URL(public_url.replace(/\/+$/, "") + path) : undefined,
    oauth: { issuers, scopes, audience },
    maxSessions: server.max_sessions ?? (server.url ? MAX_SESSIONS : MAX_PROCESSES),
  };
}

function upstreamOf(
  { url, headers, command, env }: ServerConfig,
  guard: GuardOptions,
  cwd: string,
): UpstreamTarget {
  if (url) return { url, headers };
  const basic = Object.entries(process.env).filter(([name]) => BASIC_VARIABLES.test(name));
  return {
    command: command!,
    env: { ...Object.fromEntries(basic), ...env },
    cwd,
    restarts: true,
    readLog: (...log) => relayLog(guard, ...log),
  };
}

function credentialsOf(
  { credential }: ServerConfig,
  guard: GuardOptions,
  folder: string,
): CredentialSource | undefined {
  if (!credential) return undefined;
  const { exchange, command, variable, header = "authorization", lifetime } = credential;
  const name = variable ?? header;
  const prefix = credential.prefix ?? (name === "authorization" ? "Bearer " : "");
  const issuer = exchange ? exchangeIssuer(exchange) : commandIssuer(command!, guard.server, folder);
  return credentialSource(issuer, { name, prefix, lifetimeMs: lifetime, onError: guard.onError! });
}
