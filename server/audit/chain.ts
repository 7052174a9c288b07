// The hash chain. Its format is kept for good: see docs/reference/record.md.
import { hash } from "node:crypto";
import type { Queryable } from "../store/database.js";
import { dayName, dayOf, idsOfDay } from "./days.js";
import { sign } from "./evidence/signature.js";
import { notBefore, timeOfId } from "./id.js";
import type { AuditKey } from "./key.js";
import type { Row } from "./row.js";

/** Where a chain ends. A chain is named by its first row's id, and stays within that row's day. */
export interface Head {
  chain: string;
  seq: number;
  hash: string;
}

// Separators that can't occur in JSON text or in a column.
const FIELD = "\x1f";
const LINE = "\x1e";

/** The fields that a row's hash covers, in the order of the table's columns. */
export function hashedFields(
  row: Omit<Row, "payload">,
  chain: string,
  seq: number,
  payloadDigest = "",
): string {
  const { id, type, decision, facets, allow, reason, revision, body } = row;
  const { tenant, server, subject, agent, session, tool, kind } = facets;
  // oxfmt-ignore
  return [
    id, chain, seq, type, decision, tenant, server, subject, agent, session, tool, kind, allow, reason, revision,
    body, payloadDigest,
  ].join(FIELD);
}

/** `previous` is empty for a chain's first row. */
export function rowHash(previous: string, fields: string): string {
  return hash("sha256", previous + FIELD + fields);
}

/** Returns a test for the ids of the same day as `id`. */
function sameDayAs(id: string): (other: string | undefined) => boolean {
  const [first, last] = idsOfDay(dayOf(timeOfId(id)));
  return (other) => other !== undefined && other >= first && other <= last;
}

/** A decision's follow-up rows are searched for from its date on, so no clock may date one before that. */
function datedFromDecision(row: Row): Row {
  const id = row.decision ? notBefore(row.id, row.decision) : row.id;
  return id === row.id ? row : { ...row, id };
}

/** Rows as `octroi.append_rows` takes them. */
export interface Chained {
  rows: readonly Row[];
  lines: string;
  newDays: string[];
  /** The end of each chain that they are on: several when the rows are of several days. */
  heads: Head[];
}

/** Links rows after `tail`. A row of another day, later or earlier, starts a new chain. */
export function chainRows(key: AuditKey, tail: Head | undefined, given: Row[]): Chained {
  const rows = given.map(datedFromDecision);
  const lines: string[] = [];
  const heads: Head[] = [];
  const newDays: string[] = [];
  let head = tail && { ...tail };
  let fitsChain = head ? sameDayAs(head.chain) : () => false;
  for (const [index, row] of rows.entries()) {
    if (!head || !fitsChain(row.id)) {
      head = { chain: row.id, seq: 0, hash: "" };
      fitsChain = sameDayAs(row.id);
      newDays.push(dayName(timeOfId(row.id)));
    }
    const digest = row.payloadDigest ?? (row.payload && hash("sha256", row.payload));
    const fields = hashedFields(row, head.chain, ++head.seq, digest);
    head.hash = rowHash(head.hash, fields);
    const isLast = !fitsChain(rows[index + 1]?.id);
    if (isLast) heads.push(head);
    // Without the key, nobody can rewrite a chain or add to it.
    const seal = isLast ? sign(key, "seal", [head.hash]) : "";
    lines.push(fields + FIELD + head.hash + FIELD + seal + FIELD + (row.payload ?? ""));
  }
  return { rows, lines: lines.join(LINE), newDays, heads };
}

export async function appendChained(db: Queryable, { lines, newDays }: Chained): Promise<void> {
  await db.query("SELECT octroi.append_rows($1, $2::text[]::date[])", [lines, newDays]);
}
