// The public keys that an issuer's tokens are verified with.
import { readFile } from "node:fs/promises";
import {
  createLocalJWKSet,
  createRemoteJWKSet,
  customFetch,
  errors,
  type JSONWebKeySet,
  type JWTVerifyGetKey,
} from "jose";
import { messageOf } from "../errors.js";
import { parseJson } from "../json/parse.js";
import { dispatcher, outboundFetch } from "../../clients/common/outbound.js";
import { discover, isSecureUrl } from "../../clients/common/provider.js";
import { providerDown, withBackoff } from "./provider.js";

interface KeySource {
  issuer: string;
  jwks_url?: string;
  jwks_file?: string;
}

const FETCH_TIMEOUT_MS = 2000;
/** How often a key file is reread, and the shortest time between fetches for an unknown key id. */
const REREAD_MS = 1000;
const REFETCH_MS = 300_000;
/** How long the last keys stay in use while new ones can't be fetched. */
const KEEP_MS = 3_600_000;

export async function issuerKeys(source: KeySource, monotonic: () => number): Promise<JWTVerifyGetKey> {
  const file = source.jwks_file;
  if (file === undefined) return cachedKeys(() => fetchKeys(source), REFETCH_MS, KEEP_MS, monotonic);
  const read = async (): Promise<JWTVerifyGetKey> =>
    createLocalJWKSet(parseJson(await readFile(file)) as JSONWebKeySet);
  await read().catch((error: unknown) => {
    throw new Error(`cannot read the key set ${file}: ${messageOf(error)}`);
  });
  // Removing the file is a way to stop trusting its keys, so they are not kept.
  const reread = (): Promise<JWTVerifyGetKey> =>
    read().catch(() => Promise.reject(new Error("bad key file")));
  return cachedKeys(reread, REREAD_MS, 0, monotonic);
}

async function fetchKeys({ issuer, jwks_url }: KeySource): Promise<JWTVerifyGetKey> {
  // Loading the library must not count against the short time-out.
  await dispatcher();
  const url = jwks_url ?? (await discover(issuer, FETCH_TIMEOUT_MS)).serverMetadata().jwks_uri ?? "";
  if (!jwks_url && !isSecureUrl(url)) throw new Error("its configuration has no https jwks_uri");
  // `cachedKeys` decides when to fetch again, because jose keeps no keys through an outage and doesn't back off.
  const keys = createRemoteJWKSet(new URL(url), {
    timeoutDuration: FETCH_TIMEOUT_MS,
    cacheMaxAge: Infinity,
    cooldownDuration: Infinity,
    async [customFetch](...request) {
      const response = await outboundFetch(...request);
      if (response.status === 200) return response;
      await response.body?.cancel();
      throw new Error(`it answered ${response.status}`);
    },
  });
  await keys.reload();
  return keys;
}

function cachedKeys(
  load: () => Promise<JWTVerifyGetKey>,
  freshMs: number,
  keepMs: number,
  monotonic: () => number,
): JWTVerifyGetKey {
  let keys: JWTVerifyGetKey;
  let loadedAt = -Infinity;
  let failing = false;
  const age = (): number => monotonic() - loadedAt;
  const reload = withBackoff(async () => {
    keys = await load().catch((error: unknown) => {
      failing = true;
      throw providerDown("the issuer's keys can't be read", error);
    });
    [loadedAt, failing] = [monotonic(), false];
  }, monotonic);

  return async (header, token) => {
    if (age() > Math.max(freshMs, keepMs)) await reload();
    else if (age() > freshMs) {
      const reloading = reload().catch(() => {});
      // During an outage, requests don't wait for each new attempt to time out.
      if (!failing) await reloading;
    }
    try {
      return await keys(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey) || age() <= REREAD_MS) throw error;
      await reload();
      return keys(header, token);
    }
  };
}
