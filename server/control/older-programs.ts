// A stored bundle keeps the table of programs that it was signed with. Today's table adds what only restricts.
import { readShippedPack } from "../bundle/shipped.js";
import { valueAt } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";

const TABLE = ["mcp", "pack", "programs"];

/** Changes the bundle's data document in place. */
export async function restrictOlderPrograms(document: Json): Promise<void> {
  const today = JSON.parse((await readShippedPack()).get("data.json")!.toString()) as Json;
  for (const [name, stored] of Object.entries(valueAt(document, TABLE) ?? {})) {
    const { synonyms, unportable, operands } = (valueAt(today, [...TABLE, name]) ?? {}) as JsonObject;
    // Older tables do not know that diff follows links.
    if (stored) Object.assign(stored, { synonyms, unportable }, name === "diff" && { operands });
  }
}
