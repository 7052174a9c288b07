// Subjects from JWTs.
import { decodeJwt, errors, jwtVerify, type JWTVerifyGetKey, type JWTVerifyResult } from "jose";
import { z } from "zod";
import type { Subject } from "../call.js";
import type { JsonObject } from "../json/value.js";
import { identifyingClaim, listClaim, propertiesOf, propertyClaimsSchema, textClaim } from "./claims.js";
import { issuerKeys } from "./issuer-keys.js";
import { isSecureUrl } from "../../clients/common/provider.js";

const name = z.string().min(1);
const names = z.union([name, z.array(name).min(1)]);

export const issuerSchema = z
  .strictObject({
    issuer: name,
    audience: names.optional(),
    client_id: names.optional(),
    jwks_url: z.url({ protocol: /^https?$/ }).optional(),
    jwks_file: z.string().optional(),
    claims: z
      .strictObject({
        id: name.default("sub"),
        roles: name.default("roles"),
        tenant: name.default("tenant"),
        agent: name.default("act.sub"),
        properties: propertyClaimsSchema,
      })
      .prefault({}),
    split_roles: z.boolean().default(true),
    accept_bound_tokens: z.boolean().default(false),
    token_type: name.optional(),
  })
  .refine((it) => it.audience ?? it.client_id, "give audience, or client_id for tokens that have no aud")
  .refine((it) => !(it.jwks_url && it.jwks_file), "give only one of jwks_url and jwks_file")
  .refine(
    (it) => it.jwks_url || it.jwks_file || isSecureUrl(it.issuer),
    "give jwks_url or jwks_file, or an https issuer whose keys can be discovered",
  );

export type Issuer = z.infer<typeof issuerSchema>;

/** Rejects with the reason when the token does not prove a subject, and with an OctroiError when it can't be checked. */
export type VerifySubject = (token: string, now: number) => Promise<Subject>;

export const CLOCK_TOLERANCE_S = 5;

export async function subjectVerifier(
  issuers: readonly Issuer[],
  monotonic = (): number => performance.now(),
): Promise<VerifySubject> {
  const known = new Map<unknown, { issuer: Issuer; keys: JWTVerifyGetKey }>();
  for (const issuer of issuers)
    known.set(issuer.issuer, { issuer, keys: await issuerKeys(issuer, monotonic) });

  return async (token, now) => {
    // The claim is unverified here: it only picks the keys to verify with.
    const { issuer, keys } = known.get(decodeJwt(token).iss) ?? {};
    if (!issuer || !keys) throw new Error("its issuer is not one that the service trusts");
    const verified = await jwtVerify(token, keys, {
      issuer: issuer.issuer,
      typ: issuer.token_type,
      requiredClaims: ["exp"],
      currentDate: new Date(now),
      clockTolerance: CLOCK_TOLERANCE_S,
    }).catch((error: unknown) => {
      throw error instanceof errors.JWTExpired ? new Error("it has expired") : error;
    });
    checkAudience(issuer, verified);
    checkBearer(issuer, verified);
    return subjectOf(verified.payload as JsonObject, issuer);
  };
}

function checkAudience({ audience = [], client_id = [] }: Issuer, { payload }: JWTVerifyResult): void {
  const [claim, accepted] = payload.aud === undefined ? ["client_id", client_id] : ["aud", audience];
  const given: unknown[] = [payload[claim]].flat();
  if ([accepted].flat().some((each) => given.includes(each))) return;
  if (claim === "client_id") throw new Error("it has no aud, and no accepted client_id");
  // Cognito's tokens have an `aud` only if the client named a resource, as MCP clients do.
  throw new Error(`its aud, ${given.join(", ")}, is not listed in the issuer's audience`);
}

/** A provider signs other tokens with the same keys and the same audience. */
function checkBearer(issuer: Issuer, { payload, protectedHeader }: JWTVerifyResult): void {
  if (payload.events !== undefined || /(^|\/)(logout|secevent)\+jwt$/i.test(protectedHeader.typ ?? ""))
    throw new Error("it is a logout token or another event, not an access token");
  if (payload.cnf !== undefined && !issuer.accept_bound_tokens)
    throw new Error(
      "it is bound to a key (cnf): set accept_bound_tokens only if a front end checks the proof",
    );
}

function subjectOf(payload: JsonObject, { claims, split_roles }: Issuer): Subject {
  const id = identifyingClaim(payload, claims.id);
  if (id === undefined) throw new Error(`it has no claim ${claims.id}`);
  const roles = listClaim(payload, claims.roles, split_roles);
  return {
    id,
    roles: roles.length > 0 ? roles : undefined,
    tenant: textClaim(payload, claims.tenant),
    agent: textClaim(payload, claims.agent),
    properties: propertiesOf(payload, claims.properties),
  };
}
