// A ticket is the decision's id and a MAC of it, so a retry gets the same one and the record needs only a digest.
// Secrets are stored nowhere, so they travel to the executor inside the ticket, encrypted.
import { createCipheriv, createDecipheriv, hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { AuditKey } from "../audit/key.js";
import { valueAt, withValues } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { RECORDED_MASK } from "../screen/marks.js";

/** The true value at a path. For a text with masks, it may be just what each hides, which keeps a ticket short. */
export type Patch = [path: string[], value: Json, ofMasks?: true];

// Each decision has its own key, which encrypts one text only.
const NONCE = Buffer.alloc(12);
const TAG_BYTES = 16;

function cipherKey(key: AuditKey, decisionId: string): Buffer {
  return Buffer.from(key.mac("ticket secrets", decisionId), "base64url");
}

export function issueTicket(key: AuditKey, decisionId: string, patches: readonly Patch[]): string {
  const ticket = `${decisionId}.${key.mac("ticket", decisionId)}`;
  if (patches.length === 0) return ticket;
  const cipher = createCipheriv("aes-256-gcm", cipherKey(key, decisionId), NONCE);
  const sealed = Buffer.concat([cipher.update(JSON.stringify(patches)), cipher.final(), cipher.getAuthTag()]);
  return `${ticket}.${sealed.toString("base64url")}`;
}

export function ticketDigest(ticket: string): string {
  return hash("sha256", ticket, "base64url");
}

/** Unverified: it only says where to look for the ticket's digest. */
export function decisionOfTicket(ticket: string): string {
  return ticket.split(".", 1)[0] ?? "";
}

/** What turns the arguments that the record keeps into those that the tool gets. */
export function patchesFor(kept: Json, real: Json, path: string[] = []): Patch[] {
  if (kept === real) return [];
  if (typeof kept === "string" && typeof real === "string") {
    const hidden = hiddenTexts(kept, real);
    if (hidden && unmask(kept, hidden) === real) return [[path, hidden, true]];
  }
  if (typeof kept !== "object" || typeof real !== "object" || !kept || !real) return [[path, real]];
  if (!isDeepStrictEqual(Object.keys(kept), Object.keys(real))) return [[path, real]];
  return Object.entries(real).flatMap(([name, value]) =>
    patchesFor(valueAt(kept, [name])!, value, [...path, name]),
  );
}

/** The parts of `real` that lie between the unmasked parts of `kept`. */
function hiddenTexts(kept: string, real: string): string[] | undefined {
  const [first = "", ...rest] = kept.split(RECORDED_MASK);
  const hidden: string[] = [];
  let start = first.length;
  for (const [index, part] of rest.entries()) {
    const end = index < rest.length - 1 ? real.indexOf(part, start) : real.length - part.length;
    if (end < start) return undefined;
    hidden.push(real.slice(start, end));
    start = end + part.length;
  }
  return hidden;
}

function unmask(kept: string, hidden: readonly string[]): string {
  return kept
    .split(RECORDED_MASK)
    .map((part, index) => part + (hidden[index] ?? ""))
    .join("");
}

/** The arguments that the record keeps, with the ticket's secrets put back. */
export function withSecretsOfTicket(key: AuditKey, ticket: string, kept: JsonObject): JsonObject {
  const [decisionId = "", , encoded] = ticket.split(".");
  if (encoded === undefined) return kept;
  const sealed = Buffer.from(encoded, "base64url");
  const decipher = createDecipheriv("aes-256-gcm", cipherKey(key, decisionId), NONCE).setAuthTag(
    sealed.subarray(-TAG_BYTES),
  );
  const text = Buffer.concat([decipher.update(sealed.subarray(0, -TAG_BYTES)), decipher.final()]).toString();
  return withValues(
    kept,
    (JSON.parse(text) as Patch[]).map(([path, value, ofMasks]) => [
      path,
      ofMasks ? unmask(valueAt(kept, path) as string, value as string[]) : value,
    ]),
  );
}
