// Subjects from JWTs.
import { readFile } from "node:fs/promises";
import {
  createLocalJWKSet,
  createRemoteJWKSet,
  decodeJwt,
  type JSONWebKeySet,
  jwtVerify,
  type JWTVerifyGetKey,
} from "jose";
import { z } from "zod";
import type { Subject } from "../call.js";
import { messageOf } from "../errors.js";
import { parseJson } from "../json/parse.js";
import { valueAt } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";

const claimName = z.string().min(1);

export const issuerSchema = z
  .strictObject({
    issuer: z.string().min(1),
    audience: z.union([z.string().min(1), z.array(z.string().min(1)).min(1)]),
    jwks_url: z.url({ protocol: /^https?$/ }).optional(),
    jwks_file: z.string().optional(),
    claims: z
      .strictObject({
        id: claimName.default("sub"),
        roles: claimName.default("roles"),
        tenant: claimName.default("tenant"),
        agent: claimName.default("act.sub"),
      })
      .prefault({}),
  })
  .refine((issuer) => !issuer.jwks_url !== !issuer.jwks_file, "give one of jwks_url and jwks_file");

export type Issuer = z.infer<typeof issuerSchema>;

/** Rejects with the reason when the token does not prove a subject. */
export type VerifySubject = (token: string, now: number) => Promise<Subject>;

const CLOCK_TOLERANCE_S = 5;
const FETCH_TIMEOUT_MS = 2000;
/** How often a key file is reread, and the shortest time between fetches for an unknown key id. */
const REREAD_MS = 1000;
const URL_MAX_AGE_MS = 300_000;

export async function subjectVerifier(issuers: readonly Issuer[]): Promise<VerifySubject> {
  const known = new Map<unknown, { issuer: Issuer; keys: JWTVerifyGetKey }>();
  for (const issuer of issuers) known.set(issuer.issuer, { issuer, keys: await keysOf(issuer) });

  return async (token, now) => {
    // The claim is unverified here: it only picks the keys to verify with.
    const { issuer, keys } = known.get(decodeJwt(token).iss) ?? {};
    if (!issuer || !keys) throw new Error("its issuer is not one that the service trusts");
    const { payload } = await jwtVerify(token, keys, {
      issuer: issuer.issuer,
      audience: issuer.audience,
      requiredClaims: ["exp"],
      currentDate: new Date(now),
      clockTolerance: CLOCK_TOLERANCE_S,
    });
    return subjectOf(payload as JsonObject, issuer.claims);
  };
}

async function keysOf({ jwks_url, jwks_file }: Issuer): Promise<JWTVerifyGetKey> {
  if (jwks_url) {
    const timing = {
      timeoutDuration: FETCH_TIMEOUT_MS,
      cooldownDuration: REREAD_MS,
      cacheMaxAge: URL_MAX_AGE_MS,
    };
    return createRemoteJWKSet(new URL(jwks_url), timing);
  }
  let readAt = performance.now();
  let keys = readKeyFile(jwks_file!);
  await keys.catch((error: unknown) => {
    throw new Error(`cannot read the key set ${jwks_file}: ${messageOf(error)}`);
  });
  return async (header, token) => {
    if (performance.now() - readAt > REREAD_MS) [readAt, keys] = [performance.now(), readKeyFile(jwks_file!)];
    const current = await keys.catch(() => Promise.reject(new Error("its issuer's keys can't be read")));
    return current(header, token);
  };
}

async function readKeyFile(path: string): Promise<JWTVerifyGetKey> {
  return createLocalJWKSet(parseJson(await readFile(path)) as JSONWebKeySet);
}

function subjectOf(payload: JsonObject, claims: Issuer["claims"]): Subject {
  // Namespaced claims are URLs with dots, so try the whole name before a dotted path.
  const read = (name: string): Json | undefined =>
    valueAt(payload, [name]) ?? valueAt(payload, name.split(".")) ?? undefined;
  const text = (name: string): string | undefined => {
    const value = read(name);
    if (value === undefined || typeof value === "string") return value || undefined;
    throw new Error(`its claim ${name} is not a string`);
  };
  const id = text(claims.id);
  if (id === undefined) throw new Error(`it has no claim ${claims.id}`);
  return {
    id,
    roles: rolesOf(read(claims.roles), claims.roles),
    tenant: text(claims.tenant),
    agent: text(claims.agent),
  };
}

/** Accepts a list, or space-separated names as in `scope`. */
function rolesOf(value: Json | undefined, name: string): string[] | undefined {
  const roles = typeof value === "string" ? (value.match(/\S+/g) ?? []) : (value ?? []);
  if (!Array.isArray(roles) || !roles.every((role) => typeof role === "string")) {
    throw new Error(`its claim ${name} is not a list of strings`);
  }
  return roles.length > 0 ? roles : undefined;
}
