// A verifier that follows docs/reference/record.md and shares no code with the service, so the format can't drift unseen.
import { createHmac, hash, hkdfSync } from "node:crypto";

const HASHED =
  "id chain seq type decision tenant server subject agent session tool kind allow reason revision body payloadDigest";

export function hashOf(previous, row) {
  return hash("sha256", [previous, ...HASHED.split(" ").map((name) => row[name] ?? "")].join("\x1f"));
}

function signature(secret, purpose, fields) {
  const derive = (info) => Buffer.from(hkdfSync("sha256", secret, "octroi", info, 32));
  const mac = createHmac("sha256", derive(purpose)).update(fields.join("\x1f")).digest("base64url");
  return `${derive("id").toString("hex").slice(0, 8)}.${mac}`;
}

export function verifyAsDocumented(rows, checkpoints, secret) {
  const byPlace = new Map(rows.map((row) => [`${row.chain} ${row.seq}`, row]));
  const at = (chain, seq) => byPlace.get(`${chain} ${seq}`);
  const isLinked = (row) => row.hash === hashOf(row.seq === 1 ? "" : at(row.chain, row.seq - 1).hash, row);
  const isSealed = ({ seal, hash, chain, seq }) =>
    seal ? seal === signature(secret, "seal", [hash]) : at(chain, seq + 1);
  const hasPayload = ({ payload, payloadDigest, removal: it }) =>
    it
      ? it.signature === signature(secret, "removal", [it.id, it.name, it.before, it.subject, it.tenant])
      : payloadDigest === (payload && hash("sha256", payload));
  const holds = ({ id, writer, heads, signature: signed }) =>
    signed ===
      signature(secret, "checkpoint", [id, writer, ...heads.flatMap((it) => [it.chain, it.seq, it.hash])]) &&
    heads.every(({ chain, seq, hash }) => at(chain, seq)?.hash === hash);
  return rows.every((row) => isLinked(row) && isSealed(row) && hasPayload(row)) && checkpoints.every(holds);
}
