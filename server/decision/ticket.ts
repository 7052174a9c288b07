// A ticket is the decision's id and a MAC of it, so a retry gets the same one and the record needs only a digest.
// Secret arguments are stored nowhere, so they travel to the executor inside the ticket, encrypted.
import { createCipheriv, createDecipheriv, hash } from "node:crypto";
import type { AuditKey } from "../audit/key.js";
import type { Secret } from "./secrets.js";

// Each decision has its own key, which encrypts one text only.
const NONCE = Buffer.alloc(12);
const TAG_BYTES = 16;

function cipherKey(key: AuditKey, decisionId: string): Buffer {
  return Buffer.from(key.mac("ticket secrets", decisionId), "base64url");
}

export function issueTicket(key: AuditKey, decisionId: string, secrets: readonly Secret[]): string {
  const ticket = `${decisionId}.${key.mac("ticket", decisionId)}`;
  if (secrets.length === 0) return ticket;
  const cipher = createCipheriv("aes-256-gcm", cipherKey(key, decisionId), NONCE);
  const sealed = Buffer.concat([cipher.update(JSON.stringify(secrets)), cipher.final(), cipher.getAuthTag()]);
  return `${ticket}.${sealed.toString("base64url")}`;
}

export function ticketDigest(ticket: string): string {
  return hash("sha256", ticket, "base64url");
}

/** Unverified: it only says where to look for the ticket's digest. */
export function decisionOfTicket(ticket: string): string {
  return ticket.split(".", 1)[0] ?? "";
}

export function secretsOfTicket(key: AuditKey, ticket: string): Secret[] {
  const [decisionId = "", , encoded] = ticket.split(".");
  if (encoded === undefined) return [];
  const sealed = Buffer.from(encoded, "base64url");
  const decipher = createDecipheriv("aes-256-gcm", cipherKey(key, decisionId), NONCE).setAuthTag(
    sealed.subarray(-TAG_BYTES),
  );
  return JSON.parse(
    Buffer.concat([decipher.update(sealed.subarray(0, -TAG_BYTES)), decipher.final()]).toString(),
  ) as Secret[];
}
