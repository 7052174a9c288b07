import type { Revision } from "../control/revision.js";
import type { Entry } from "../manifest/manifest.js";
import { readLabels } from "../state/labels.js";
import type { Queryable } from "../store/database.js";
import type { CallContext } from "./context.js";

/** Labels cost a trip to the database, so they are read only where they could change the answer. */
export function readsLabels({ manifest, hasOwnRego }: Revision, entry: Entry | undefined): boolean {
  return entry !== undefined && (entry.gatedByLabels || (hasOwnRego && manifest!.labels.length > 0));
}

/** The subject's labels, if this revision's policy is to see them for this entry. */
export function labelsFor(
  db: Queryable,
  { call, now, labels }: CallContext,
  revision: Revision,
  entry: Entry | undefined,
): Promise<string[]> | string[] | undefined {
  return readsLabels(revision, entry) ? (labels ?? readLabels(db, call!.subject, now)) : undefined;
}

/** What an allowed call leaves on its subject. An observed tool that is not listed might read anything. */
export function labelsLeftBy({ entry, revision }: CallContext): readonly string[] {
  return entry?.labels ?? revision?.manifest?.labels ?? [];
}
