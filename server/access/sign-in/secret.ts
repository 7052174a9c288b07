// A session's secret names the session and carries a MAC, so that a made-up one costs no query.
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { AuditKey } from "../../audit/key.js";

export const SESSION_PREFIX = "octs_";

export function newSessionSecret(key: AuditKey, id: string): string {
  const text = `${id}.${randomBytes(32).toString("base64url")}`;
  return `${SESSION_PREFIX}${text}.${key.mac("session", text)}`;
}

/** The id of the session that a secret was made for, which may have ended since. */
export function sessionIdOf(key: AuditKey, secret: string): string | undefined {
  const [, text, id, mac] = /^octs_(([\w-]{36})\.[\w-]{43})\.([\w-]{43})$/.exec(secret) ?? [];
  return mac && timingSafeEqual(Buffer.from(mac), Buffer.from(key.mac("session", text!))) ? id : undefined;
}
