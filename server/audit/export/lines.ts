// A row as a line of an export. Its body and payload stay text, so the bytes that were hashed survive any JSON tool.
import { z } from "zod";
import { isoTime } from "../../time/clock.js";
import { idSchema } from "../evidence/checkpoint.js";
import { timeOfId } from "../id.js";
import { removalSchema } from "../retention/removal.js";
import { isBound, type Scope } from "../stored.js";
import type { ChainedRow } from "./chains.js";

export type Line = ChainedRow & { time: string };

const text = z.string().nullable().default(null);

export const lineSchema = z.strictObject({
  time: z.string(),
  id: idSchema,
  type: z.custom<Line["type"]>((type) => typeof type === "string"),
  decision: text,
  tenant: text,
  server: text,
  subject: text,
  agent: text,
  session: text,
  tool: text,
  kind: text,
  allow: z.boolean().nullable().default(null),
  reason: text,
  revision: text,
  body: z.string(),
  payload: text,
  chain: z
    .string("required: an export by a bound reader has no hashes, so it can't be verified")
    .pipe(idSchema),
  seq: z.number(),
  payloadDigest: text,
  hash: z.string(),
  seal: text,
  removal: removalSchema.optional(),
}) satisfies z.ZodType<Line>;

/** A bound reader gets no chain positions, since the gaps would reveal other tenants' call counts. */
export function lineOf(row: ChainedRow, scope: Scope): object {
  const time = isoTime(timeOfId(row.id));
  if (!isBound(scope)) return { time, ...row };
  const { chain, seq, payloadDigest, hash, seal, removal, ...own } = row;
  return { time, ...own };
}

export function jsonLines(values: readonly object[]): string {
  return values.map((value) => `${JSON.stringify(value)}\n`).join("");
}
