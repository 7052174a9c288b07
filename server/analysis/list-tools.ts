// Asks a worker for a page of a revision's tools. The worker starts at the first question, and ends when they stop.
import { createPool, type Pool } from "../concurrency/pool/pool.js";
import type { Revision } from "../control/revision.js";
import type { createCatalog, ToolPage, ToolQuery } from "./catalog.js";

const LIMITS = { size: 1, jobMs: 120_000, waitMs: 30_000, idleMs: 60_000, memoryMb: 1024 };
/** A job counts as its answer's size, so that the main thread gets pages one by one, between other work. */
const PAGE_BYTES = 256 << 10;

let current: { revision: Revision; pool: Pool<{ page: ReturnType<typeof createCatalog> }> } | undefined;

export async function listTools(
  revision: Revision | undefined,
  query: ToolQuery,
  now: number,
  callerId?: string,
): Promise<ToolPage> {
  if (!revision?.manifest) return { listed: 0, tools: [] };
  if (current?.revision !== revision) {
    void stopListing();
    const script = "dist/server/worker/catalog.js";
    current = { revision, pool: createPool({ ...LIMITS, script, setup: revision.policy.setup }) };
  }
  return current.pool.run("page", [query, now], PAGE_BYTES, callerId);
}

/** Answers what was asked, and then ends the worker. */
export async function stopListing(): Promise<void> {
  const stopped = current;
  current = undefined;
  await stopped?.pool.close();
}
