// The hash chain. Its format is kept for good: see docs/record.md.
import { hash } from "node:crypto";
import type { Queryable } from "../store/database.js";
import { isoTime } from "../time/clock.js";
import { DAY_MS } from "../time/duration.js";
import { firstIdAt, timeOfId } from "./id.js";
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
  // prettier-ignore
  return [
    id, chain, seq, type, decision, tenant, server, subject, agent, session, tool, kind, allow, reason, revision,
    body, payloadDigest,
  ].join(FIELD);
}

/** `previous` is empty for a chain's first row. */
export function rowHash(previous: string, fields: string): string {
  return hash("sha256", previous + FIELD + fields);
}

/** Goes on the last row of each commit. Without the key, nobody can rewrite a chain or add to it. */
function sealOf(key: AuditKey, lastHash: string): string {
  return `${key.id}.${key.mac("seal", lastHash)}`;
}

function endOfDay(id: string): string {
  return firstIdAt((Math.floor(timeOfId(id) / DAY_MS) + 1) * DAY_MS);
}

/** Rows as `octroi.append` takes them. */
export interface Chained {
  lines: string;
  newDays: string[];
  /** The end of each chain that they are on: two when the rows span midnight. */
  heads: Head[];
}

/** Links rows, in the order of their ids, after `tail` or on a new chain. */
export function chainRows(key: AuditKey, tail: Head | undefined, rows: Row[]): Chained {
  const lines: string[] = [];
  const heads: Head[] = [];
  const newDays: string[] = [];
  let head = tail && { ...tail };
  let end = head ? endOfDay(head.chain) : "";
  for (const [index, row] of rows.entries()) {
    if (!head || row.id >= end) {
      head = { chain: row.id, seq: 0, hash: "" };
      end = endOfDay(row.id);
      newDays.push(isoTime(timeOfId(row.id)).slice(0, 10));
    }
    const fields = hashedFields(row, head.chain, ++head.seq, row.payload && hash("sha256", row.payload));
    head.hash = rowHash(head.hash, fields);
    const isLast = (rows[index + 1]?.id ?? end) >= end;
    if (isLast) heads.push(head);
    const seal = isLast ? sealOf(key, head.hash) : "";
    lines.push(fields + FIELD + head.hash + FIELD + seal + FIELD + (row.payload ?? ""));
  }
  return { lines: lines.join(LINE), newDays, heads };
}

export async function appendChained(db: Queryable, { lines, newDays }: Chained): Promise<void> {
  await db.query("SELECT octroi.append($1, $2::text[]::date[])", [lines, newDays]);
}
