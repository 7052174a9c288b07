// Masks a result, each part of its MCP envelope as far as the protocol allows.
import { isUtf8 } from "node:buffer";
import { envelopeOf, type Role } from "./envelope.js";
import { elements, member, members, readString } from "../json/text.js";
import { maskJson, maskText } from "./mask-text.js";
import { leastRoomFor, type Masking, maskings, redactionsOf } from "./masking.js";
import type { Redaction, ScreenRules } from "./rules.js";

/** The protocol nests no deeper. Below this, everything is data. */
const MAX_ENVELOPE_DEPTH = 10;

/** Takes and returns compact JSON. Much of what the cap is sure to cut is left out, rather than masked. */
export function maskResult(json: string, rules: ScreenRules): { json: string; redactions: Redaction[] } {
  const { canaries, secrets, everything } = maskings(rules, rules.maskedFields, rules.maxBytes);

  function maskPart(value: string, key: string, role: Role | undefined, depth: number): string {
    if (role === "nested" && depth < MAX_ENVELOPE_DEPTH) return maskNested(value, key, depth + 1);
    if (role === "opaque" && !/^[[{]/.test(value)) return maskJson(value, canaries);
    if (role === "base64") return JSON.stringify(maskBase64(readString(value), everything));
    if (role === "fixed") return maskJson(value, secrets);
    return maskJson(value, everything, role === "payload" ? "" : key);
  }

  function maskNested(value: string, key: string, depth: number): string {
    if (value.startsWith("[") && depth > 1) return maskBlocks(value, key, depth);
    const envelope = envelopeOf(value, key);
    if (!envelope) return maskJson(value, everything, key);
    const masked = Array.from(members(value), ([name, part]) => {
      const role = envelope.roles.get(name);
      const isMistyped = role === "base64" && !part.startsWith('"');
      return member(maskText(name, secrets), maskPart(part, name, isMistyped ? undefined : role, depth));
    });
    return `{${masked.join(",")}}`;
  }

  function maskBlocks(list: string, key: string, depth: number): string {
    const blocks: string[] = [];
    let [read, used] = [1, 0];
    for (const block of elements(list)) {
      const masked = maskPart(block, key, "nested", depth);
      blocks.push(masked);
      read += block.length + 1;
      used += leastRoomFor(masked.length + 1);
      if (used > everything.room) break;
    }
    everything.countCanaries(list.slice(read));
    return `[${blocks.join(",")}]`;
  }

  const masked = maskPart(json, "", "nested", 0);
  return { json: masked, redactions: redactionsOf(secrets) };
}

/** Bytes are searched as text. They are left alone unless they hold something to mask. */
function maskBase64(encoded: string, masking: Masking): string {
  // A server may put plain text where base64 belongs.
  const asSent = maskText(encoded, masking);
  if (asSent !== encoded) return Buffer.from(asSent).toString("base64");
  const bytes = Buffer.from(encoded, "base64");
  const encoding = isUtf8(bytes) ? "utf8" : bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "latin1";
  const text = bytes.toString(encoding);
  const masked = maskText(text, masking);
  return masked === text ? encoded : Buffer.from(masked, encoding).toString("base64");
}
