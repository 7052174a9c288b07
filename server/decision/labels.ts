import type { Subject } from "../call.js";
import type { Revision } from "../control/revision.js";
import type { Entry } from "../manifest/manifest.js";
import { leaveLabels, readLabels } from "../state/labels.js";
import type { Queryable } from "../store/database.js";
import type { Judgement } from "./steps.js";

/** Labels cost a trip to the database, so they are read only where they could change the answer. */
export function readsLabels({ manifest, hasOwnRego }: Revision, entry: Entry | undefined): boolean {
  return entry !== undefined && (entry.gatedByLabels || (hasOwnRego && Boolean(manifest?.labels.length)));
}

/** The subject's labels, if this revision's policy is to see them for this entry. */
export function labelsFor(
  db: Queryable,
  revision: Revision,
  entry: Entry | undefined,
  subject: Subject,
  now: number,
  known?: string[],
): Promise<string[]> | string[] | undefined {
  return readsLabels(revision, entry) ? (known ?? readLabels(db, subject, now)) : undefined;
}

/** What an allowed call leaves on its subject. An observed tool that is not listed might read anything. */
export function labelsLeftBy({ entry, revision }: Judgement): readonly string[] {
  return entry?.labels ?? revision.manifest?.labels ?? [];
}

/** Leaves the tool's labels on the subject. Resolves to whether it has any. */
export async function labelSubject(tx: Queryable, policy: Judgement): Promise<boolean> {
  const { call, facts, revision } = policy;
  const labels = labelsLeftBy(policy);
  if (labels.length > 0) await leaveLabels(tx, call.subject, labels, facts.now + revision.labelWindowMs);
  return labels.length > 0;
}
