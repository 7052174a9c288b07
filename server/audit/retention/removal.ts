// The admin events that account for removed rows. Each is committed before anything is removed.
import { z } from "zod";
import type { Queryable, Store } from "../../store/database.js";
import type { Clock } from "../../time/clock.js";
import { type Actor, adminEventRow } from "../admin-events.js";
import { sign } from "../evidence/signature.js";
import { timeOfId } from "../id.js";
import type { AuditKey } from "../key.js";
import type { Recorder } from "../recorder.js";
import type { StoredRow } from "../stored.js";
import { ALL_TIME, readWindows, windowsOf } from "../windows.js";

export interface Keeper {
  store: Store;
  recorder: Recorder;
  key: AuditKey;
  clock: Clock;
}

const REMOVAL_EVENTS = ["record.prune", "record.expire", "record.erase"] as const;

export const removalSchema = z.object({
  id: z.string(),
  name: z.enum(REMOVAL_EVENTS),
  /** It covers the rows whose ids are older than this time. */
  before: z.iso.datetime(),
  /** Set for an erasure, in the form that `columnText` gives. */
  subject: z.string().optional(),
  tenant: z.string().optional(),
  signature: z.string(),
});

export type Removal = z.infer<typeof removalSchema>;

export function removalFields(removal: Omit<Removal, "signature">): (string | undefined)[] {
  return [removal.id, removal.name, removal.before, removal.subject, removal.tenant];
}

/** A removal has its own signature, because a verifier needs it before reaching the chain that holds it. */
export function recordRemoval(
  { recorder, key }: Keeper,
  by: Actor,
  { name, ...what }: Omit<Removal, "id" | "signature">,
): Promise<void> {
  const id = recorder.nextId();
  const signature = sign(key, "removal", removalFields({ id, name, ...what }));
  const event = adminEventRow(id, { name, by, details: { ...what, signature } });
  return recorder.append({ ...event, facets: { tenant: what.tenant } });
}

/** Undefined for other events, and for a corrupt row, which its hash exposes. */
export function removalOf(event: { id: string; reason: string | null; body: string }): Removal | undefined {
  try {
    const { details } = JSON.parse(event.body) as { details: object };
    return removalSchema.parse({ ...details, id: event.id, name: event.reason });
  } catch {
    return undefined;
  }
}

type Covered = Pick<StoredRow, "id" | "subject" | "tenant">;

export function covers({ before, subject, tenant }: Removal, row: Covered): boolean {
  return (
    timeOfId(row.id) < Date.parse(before) &&
    (subject ?? row.subject) === row.subject &&
    (tenant ?? row.tenant) === row.tenant
  );
}

/** Newest first. */
export async function readRemovals(db: Queryable): Promise<Removal[]> {
  const events = await readWindows(await windowsOf(db, ALL_TIME, "desc"), (window) =>
    db.query<StoredRow>(
      `SELECT id, reason, body FROM octroi.records WHERE type = 'admin' AND reason = ANY ($1::text[]) AND ${window}
       ORDER BY id DESC`,
      [REMOVAL_EVENTS],
    ),
  );
  return events.flatMap((event) => removalOf(event) ?? []);
}

/** Returns a function that sets `removal` on rows whose payloads are gone. */
export function removalFinder(db: Queryable): (rows: (Covered & { removal?: Removal })[]) => Promise<void> {
  const bySubject = new Map<string | null, Removal[]>();
  const find = (row: Covered): Removal | undefined =>
    bySubject.get(row.subject)?.find((removal) => covers(removal, row)) ??
    bySubject.get(null)?.find((removal) => covers(removal, row));

  return async (rows) => {
    if (!rows.every(find)) {
      bySubject.clear();
      for (const removal of await readRemovals(db)) {
        const subject = removal.subject ?? null;
        if (!bySubject.get(subject)?.push(removal)) bySubject.set(subject, [removal]);
      }
    }
    for (const row of rows) row.removal = find(row);
  };
}
