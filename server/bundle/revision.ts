import { quoted, refusal } from "./refusal.js";

/** Git hashes, versions, ISO dates and branch names all fit. Only `/` needs escaping in a URL's path. */
const REVISION = /^[a-z\d][\w.+:@/-]{0,127}$/i;

export function checkRevision(revision: unknown): string {
  if (typeof revision === "string" && REVISION.test(revision)) return revision;
  throw refusal("invalid_revision", `${quoted(String(revision))} can't name a revision`);
}
