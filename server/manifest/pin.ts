import { createHash } from "node:crypto";
import type { JsonObject } from "../json/value.js";
import { sortedJson } from "../../clients/common/json.js";
import { withSortedSets } from "./arguments/sets.js";

const SCHEMAS = ["inputSchema", "outputSchema"];
/** What steers a model or a client. The rest (icons, `_meta`) varies with the protocol's revision. */
const PINNED = ["name", "title", "description", ...SCHEMAS, "annotations", "arguments"];

/**
 * The digest of a tool's or a prompt's definition, in whatever order its schemas list their sets. A stored pin
 * may be of the sets in the order listed: if `reviewed` has that digest, it is the one returned.
 */
export function pinOf(definition: JsonObject, reviewed: readonly unknown[] = []): string {
  const listed = Object.fromEntries(Object.entries(definition).filter(([key]) => PINNED.includes(key)));
  const asListed = digestOf(listed);
  if (reviewed.includes(asListed)) return asListed;
  for (const key of SCHEMAS) if (listed[key]) listed[key] = withSortedSets(listed[key]);
  return digestOf(listed);
}

function digestOf(value: JsonObject): string {
  return `sha256:${createHash("sha256").update(sortedJson(value)).digest("hex")}`;
}
