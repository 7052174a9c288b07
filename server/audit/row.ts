import { hash, randomUUID } from "node:crypto";
import type { Call, Kind } from "../call.js";

export type RowType = "decision" | "outcome" | "redemption" | "screening" | "shadow" | "admin" | "checkpoint";

/** The facts that a row is searched by, and that a block can name. */
export const FACETS = ["tenant", "server", "subject", "agent", "session", "tool", "kind"] as const;
export type Facet = (typeof FACETS)[number];

/** Each value has been through `columnText`. */
export type Facets = Partial<Record<Facet, string>>;

/** A row that is yet to be chained. */
export interface Row {
  id: string;
  type: RowType;
  /** The decision that this row follows from. */
  decision?: string;
  facets: Facets;
  allow?: boolean;
  /** A decision's decisive code, an outcome's status or an admin event's name. */
  reason?: string;
  revision?: string;
  /** JSON that is kept as long as the row. */
  body: string;
  /** JSON that may expire sooner or be erased, from `payloadText`. */
  payload?: string;
  /** Of the payload's full form, where that is not the form that is stored. */
  payloadDigest?: string;
  /** The index's terms for what a decision acts on, so that indexing need not parse its payload. */
  terms?: number[];
}

const MAX_COLUMN_LENGTH = 256;
const UNFIT_FOR_A_COLUMN = /[\p{Cc}\p{Cs}\ufffd]/u;

/**
 * Makes text safe for an indexed column. Long or unprintable text becomes its start, U+FFFD and its digest. Text that
 * contains U+FFFD is converted too, so different texts never give the same value.
 */
export function columnText(text: string): string;
export function columnText(text: string | undefined): string | undefined;
export function columnText(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  if (text.length <= MAX_COLUMN_LENGTH && !UNFIT_FOR_A_COLUMN.test(text)) return text;
  const start = text.slice(0, 64).replace(new RegExp(UNFIT_FOR_A_COLUMN, "gu"), "\ufffd");
  return `${start}\ufffd${hash("sha256", JSON.stringify(text))}`;
}

export function facetsOf({ subject, action, environment }: Partial<Call>, kind?: Kind): Facets {
  return {
    tenant: columnText(subject?.tenant),
    server: columnText(environment?.server),
    subject: columnText(subject?.id),
    agent: columnText(subject?.agent),
    session: columnText(environment?.session),
    tool: columnText(action?.name),
    kind,
  };
}

/**
 * Builds a payload from `members`, whose values are JSON text, and a random salt. The salt is erased with the
 * payload, so the remaining digest can't be used to confirm a guess.
 */
export function payloadText(
  members: Record<string, string | undefined>,
  salt: string = randomUUID(),
): string {
  let text = `{"salt":"${salt}"`;
  for (const name in members) if (members[name] !== undefined) text += `,"${name}":${members[name]}`;
  return `${text}}`;
}
