// Who may talk to a listening proxy.
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { decodeJwt } from "jose";
import {
  codeOf,
  type GuardOptions,
  messageOf,
  remedyFor,
  type Subject,
} from "../typescript/src/guard/index.js";
import { HttpError } from "./http-error.js";

export const METADATA_PATH = "/.well-known/oauth-protected-resource";

export interface OAuthSettings {
  /** The authorization servers that clients are sent to. */
  issuers: string[];
  scopes: string[];
  /** What a token's `aud` must hold, beyond the service's own check. */
  audience?: string;
}

export interface User {
  /** The same for every token of one person through one agent. */
  key: string;
  token?: string;
  issuer?: string;
  subject?: Subject;
}

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/** A web page can reach a local port through a name of its own, or send a request across origins. */
export function checkHostAndOrigin({ headers }: IncomingMessage, ownUrls: URL[]): void {
  const host = URL.parse(`http://${headers.host}`);
  const names = [...LOOPBACK_NAMES, ...ownUrls.map(({ hostname }) => hostname)];
  if (!host || host.username || !names.includes(host.hostname)) {
    throw new HttpError(
      403,
      "The Host header is not this proxy's; name its public URL with --resource or public_url",
    );
  }
  const origins = [host, ...ownUrls].map(({ origin }) => origin);
  if (headers.origin !== undefined && !origins.includes(headers.origin)) {
    throw new HttpError(403, "Requests from other origins are refused");
  }
}

/** RFC 9728. */
export function resourceMetadata(resource: URL, { issuers, scopes }: OAuthSettings): object {
  return {
    resource: resource.href,
    authorization_servers: issuers,
    bearer_methods_supported: ["header"],
    ...(scopes.length > 0 && { scopes_supported: scopes }),
  };
}

/** The service verifies the token, as it does again for each decision. */
export async function authenticate(
  { headers }: IncomingMessage,
  { client, server, onError }: GuardOptions,
  resource: URL,
  { audience }: OAuthSettings,
  otherResources: URL[],
): Promise<User> {
  const [, token] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
  if (!token) throw challenge(resource, "A bearer token is required");
  const { subject } = await client
    .filterTools({ subjectToken: token, environment: { server } })
    .catch((error) => {
      const isOwn = codeOf(error) === "invalid_token";
      if (!isOwn && remedyFor(error) !== "retry") throw invalidToken(resource, `: ${messageOf(error)}`);
      onError?.(error);
      const cause = isOwn ? `, because the proxy's own was refused (invalid_token): ${messageOf(error)}` : "";
      throw new HttpError(503, `The token cannot be checked now${cause}`);
    });
  if (
    !subject ||
    !isAddressedTo(audience, resource, token) ||
    isForAnother(token, resource, otherResources)
  ) {
    throw invalidToken(resource);
  }
  const { iss: issuer } = decodeJwt(token);
  return { key: JSON.stringify([issuer, subject.tenant, subject.id, subject.agent]), token, issuer, subject };
}

/** The service takes the tokens of every proxy, and one that has no `aud` only from the clients that it lists. */
function isAddressedTo(audience: string | undefined, resource: URL, token: string): boolean {
  const audiences = [decodeJwt(token).aud ?? []].flat();
  if (audience !== undefined && audiences.length > 0 && !audiences.includes(audience)) return false;
  const endpoints = audiences.filter((aud) => /^https?:\/\/.+\/mcp\/?$/.test(aud));
  return (
    endpoints.length === 0 ||
    endpoints.some((aud) => aud === audience || URL.parse(aud)?.host === resource.host)
  );
}

/** The service accepts every endpoint's URL as an audience. Paths are compared, since a proxy has several host names. */
function isForAnother(token: string, own: URL, others: URL[]): boolean {
  const paths = [decodeJwt(token).aud ?? []].flat().map((aud) => URL.parse(aud)?.pathname.replace(/\/$/, ""));
  return !paths.includes(own.pathname) && others.some(({ pathname }) => paths.includes(pathname));
}

/** Probes and scrapers come by address. A request through the public name, or from a rebound one, does not. */
export function isByAddress({ headers }: IncomingMessage): boolean {
  const name = URL.parse(`http://${headers.host}`)?.hostname ?? "";
  return LOOPBACK_NAMES.includes(name) || isIP(name.replace(/^\[|\]$/g, "")) !== 0;
}

function invalidToken(resource: URL, cause = ""): HttpError {
  return challenge(resource, `The bearer token is not valid here${cause}`, 'error="invalid_token", ');
}

function challenge({ origin, pathname }: URL, message: string, error = ""): HttpError {
  const metadata = origin + METADATA_PATH + pathname.replace(/\/$/, "");
  return new HttpError(401, message, {
    headers: { "www-authenticate": `Bearer ${error}resource_metadata="${metadata}"` },
  });
}
