import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../messages.js";
import { failure, INTERNAL_ERROR, objectsAt, type Reply, type RpcError } from "./jsonrpc.js";

const MAX_PAGES = 1000;

/**
 * A server's tools from all its pages, and the shortest `ttlMs` of any. An empty cursor is valid, so it is followed.
 * But many servers end their last page with one, or with the cursor that they were given, and then repeat a page or
 * refuse it. A definition that is repeated counts once.
 */
export async function listAllTools(
  list: (page: { cursor?: string }) => Promise<Reply>,
): Promise<{ tools: JsonObject[]; ttlMs: number } | { error: RpcError }> {
  const listing = { tools: [] as JsonObject[], ttlMs: Infinity };
  const [firstByName, followed] = [new Map<unknown, JsonObject>(), new Set<string>()];
  for (let count = 0, page: { cursor?: string } = {}; count < MAX_PAGES; count++) {
    const reply = await list(page);
    if ("error" in reply) return page.cursor === "" ? listing : reply;
    const namesBefore = firstByName.size;
    for (const tool of objectsAt(reply.result, "tools")) {
      if (!isDeepStrictEqual(firstByName.get(tool.name), tool)) listing.tools.push(tool);
      if (!firstByName.has(tool.name)) firstByName.set(tool.name, tool);
    }
    const { nextCursor: cursor, ttlMs } = reply.result;
    if (typeof ttlMs === "number") listing.ttlMs = Math.min(listing.ttlMs, ttlMs);
    if (typeof cursor !== "string" || (followed.has(cursor) && firstByName.size === namesBefore))
      return listing;
    followed.add(cursor);
    page = { cursor };
  }
  return failure(INTERNAL_ERROR, `the list does not end within ${MAX_PAGES} pages`);
}
