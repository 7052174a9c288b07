import { createHash } from "node:crypto";
import type { JsonObject } from "../json/value.js";
import { sortedJson } from "../json/sorted.js";

/** What steers a model or a client. The rest (icons, `_meta`) varies with the protocol's revision. */
const PINNED = ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "arguments"];

/** The digest of a tool's or a prompt's definition, as its server lists it. */
export function pinOf(definition: JsonObject): string {
  const pinned = Object.entries(definition).filter(([key]) => PINNED.includes(key));
  return `sha256:${createHash("sha256")
    .update(sortedJson(Object.fromEntries(pinned)))
    .digest("hex")}`;
}
