import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import type { Actor } from "../audit/admin-events.js";
import { columnText } from "../audit/row.js";
import { change, type Control } from "../control/change.js";
import type { Follower } from "../control/replica.js";
import { OctroiError } from "../errors.js";
import { plainText } from "../json/check.js";
import type { Queryable } from "../store/database.js";
import type { Clock } from "../time/clock.js";
import { durationSchema } from "../../clients/common/duration.js";
import { type Binding, type Caller, ROLE_NAMES, ROLES } from "./rights.js";

const name = plainText(256);

export const newTokenSchema = z
  .strictObject({
    role: z.enum(ROLE_NAMES),
    name: name.optional(),
    expires: durationSchema.optional(),
    tenant: name.optional(),
    server: name.optional(),
    subject: z
      .strictObject(
        { id: name, roles: z.array(name).max(100).default([]), properties: z.record(name, name).optional() },
        'expected {"id": ID, "roles": [ROLE]}',
      )
      .optional(),
  })
  .superRefine((token, context) => {
    const allowed: readonly Binding[] = ROLES[token.role].bindings;
    for (const binding of ["tenant", "server", "subject"] as const) {
      if (token[binding] && !allowed.includes(binding)) {
        context.addIssue(`a token with the role ${token.role} can't be bound to a ${binding}`);
      }
    }
    if (token.role === "approver" && !token.subject?.roles.length) {
      context.addIssue("an approver's token names a person: give it a subject with roles");
    }
  });

interface TokenRow {
  id: string;
  digest: string;
  /** JSON: the token's name, role and bindings. */
  claims: string;
  createdAt: Date;
  expiresAt: Date | null;
  revokedAt: Date | null;
  lastUsedAt: Date | null;
}

export type Token = Caller & Pick<TokenRow, "createdAt" | "expiresAt" | "revokedAt" | "lastUsedAt">;
export type NewToken = Caller & Pick<TokenRow, "expiresAt"> & { token: string };

const SELECT_TOKENS = `SELECT id, digest, holder AS claims, created_at AS "createdAt", expires_at AS "expiresAt",
  revoked_at AS "revokedAt", last_used_at AS "lastUsedAt" FROM octroi.tokens`;

export function newSecret(): string {
  return `oct_${randomBytes(32).toString("base64url")}`;
}

/** A token has 256 random bits, so a fast hash protects it as well as a slow one would. */
export function digestOf(token: string): string {
  return hash("sha256", token);
}

function callerOf({ id, claims }: Pick<TokenRow, "id" | "claims">): Caller {
  return { id, ...(JSON.parse(claims) as Omit<Caller, "id">) };
}

export async function createToken(
  control: Control,
  by: Actor,
  { expires, ...claims }: z.infer<typeof newTokenSchema>,
): Promise<NewToken> {
  const id = control.recorder.nextId();
  const token = newSecret();
  const now = control.clock();
  const expiresAt = expires === undefined ? null : new Date(now + expires);
  await change(control, async (tx) => {
    const values = [id, digestOf(token), JSON.stringify(claims), new Date(now), expiresAt];
    await tx.query("INSERT INTO octroi.tokens VALUES ($1, $2, $3, $4, $5)", values);
    return { name: "token.create", by, tenant: claims.tenant, details: { id, ...claims, expiresAt } };
  });
  return { id, token, ...claims, expiresAt };
}

export async function revokeToken(control: Control, by: Actor, id: string): Promise<void> {
  await change(control, async (tx) => {
    const [token] = await tx.query<TokenRow>(`${SELECT_TOKENS} WHERE id::text = $1`, [columnText(id)]);
    if (!token)
      throw new OctroiError("unknown_token", "no token has that id: `octroi token list` shows them");
    if (token.revokedAt) return undefined;
    await tx.query("UPDATE octroi.tokens SET revoked_at = $2 WHERE id = $1", [id, new Date(control.clock())]);
    const caller = callerOf(token);
    return { name: "token.revoke", by, tenant: caller.tenant, details: caller };
  });
}

export async function listTokens(db: Queryable): Promise<Token[]> {
  const rows = await db.query<TokenRow>(`${SELECT_TOKENS} ORDER BY id`);
  return rows.map(({ id, claims, digest, ...times }) => ({ ...callerOf({ id, claims }), ...times }));
}

export interface Tokens extends Follower {
  authenticate(secret: string): Caller;
}

/** `adminToken` is not stored, so it stops working once it is no longer set. */
export function followTokens(clock: Clock, adminToken: string | undefined): Tokens {
  let byDigest = new Map<string, { caller: Caller; expiresAt: number }>();
  return {
    async refresh(db) {
      const rows = await db.query<TokenRow>(`${SELECT_TOKENS} WHERE revoked_at IS NULL`);
      byDigest = new Map(
        rows.map((row) => [
          row.digest,
          { caller: callerOf(row), expiresAt: row.expiresAt?.getTime() ?? Infinity },
        ]),
      );
      if (adminToken === undefined) return;
      byDigest.set(digestOf(adminToken), {
        caller: { id: "first-admin", role: "admin" },
        expiresAt: Infinity,
      });
    },
    authenticate(secret) {
      const known = byDigest.get(digestOf(secret));
      if (!known) throw refused("the token is unknown or was revoked");
      if (known.expiresAt <= clock()) throw refused("the token has expired");
      return known.caller;
    },
  };
}

/** The secret in an `Authorization` header. */
export function bearerOf(authorization = ""): string {
  if (!/^bearer /i.test(authorization)) throw refused("send a token as `Authorization: Bearer TOKEN`");
  return authorization.slice("bearer ".length).trim();
}

function refused(message: string): OctroiError {
  return new OctroiError("invalid_token", message);
}
