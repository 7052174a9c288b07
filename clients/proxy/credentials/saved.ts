// The sign-ins to MCP servers that `octroi login --upstream` saves, and that every proxy of the person shares.
import { hash } from "node:crypto";
import { mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type * as Mcp from "@modelcontextprotocol/client";
import { credentialFile, readCredential, trimUrl } from "../../common/credentials.js";
import { outboundFetch } from "../../common/outbound.js";
import { isSecureUrl } from "../../common/provider.js";
import { renewalTime } from "./credential.js";

const PROVIDER_TIMEOUT_MS = 10_000;
const LOCK_WAIT_MS = 12_000;
const LOCK_POLL_MS = 25;

export const SIGN_IN_FOLDER = "upstreams";

export interface SavedSignIn {
  server: string;
  /** As found at sign-in, so that the server can't later name another provider to send the refresh token to. */
  provider: string;
  metadata?: Mcp.AuthorizationServerMetadata;
  clientInformation: Mcp.OAuthClientInformationMixed;
  resource?: string;
  accessToken: string;
  refreshToken?: string;
  renewAt: number;
}

/** A query only picks a server's options, and may hold a secret. */
export function serverOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return trimUrl(origin + pathname);
}

export function signInName(server: string): string {
  return `${SIGN_IN_FOLDER}/${hash("sha256", server)}`;
}

export function readSignIn(server: string): SavedSignIn | undefined {
  return readCredential<SavedSignIn>(signInName(server));
}

export function savedTokens(
  tokens: Mcp.OAuthTokens,
  askedAt: number,
): Pick<SavedSignIn, "accessToken" | "refreshToken" | "renewAt"> {
  const renewAt = renewalTime(tokens, askedAt, Number.MAX_SAFE_INTEGER);
  return { accessToken: tokens.access_token, refreshToken: tokens.refresh_token, renewAt };
}

/** Runs `work` while no other process changes a sign-in. The system frees the lock of one that dies. */
export async function whileLocked<T>(name: string, work: () => Promise<T>): Promise<T> {
  const { tryLock } = await import("fs-native-extensions");
  const path = `${credentialFile(name)}.lock`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const lock = await open(path, "a", 0o600);
  try {
    for (const started = performance.now(); !tryLock(lock.fd); await sleep(LOCK_POLL_MS))
      if (performance.now() - started > LOCK_WAIT_MS) throw new Error("another process is still renewing it");
    return await work();
  } finally {
    await lock.close();
  }
}

/** For the addresses of a sign-in, which the server chooses. */
export function checkSecure(url: URL): URL {
  if (isSecureUrl(url.href)) return url;
  throw new Error(`the sign-in would use ${url.href}, which is not https`);
}

export function providerFetch(url: string | URL, options?: object): Promise<Response> {
  return outboundFetch(checkSecure(new URL(url)), {
    ...options,
    signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS),
  });
}
