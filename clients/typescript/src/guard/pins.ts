// The digest of a tool's live definition, which the service compares with the reviewed one.
import { createHash } from "node:crypto";
import { codeOf, remedyFor } from "../errors.js";
import type { JsonObject, Pin } from "../messages.js";
import { type Catalog, type Exchange, filterFor } from "./exchange.js";
import { CLIENT_CAPABILITIES, CLIENT_INFO, isModern, objectAt, pick, PROTOCOL_VERSION } from "./jsonrpc.js";
import { listAllTools } from "./pages.js";
import { createMemory } from "../memory.js";

export type LivePin = Omit<Pin, "name">;

/** For a tool that the server doesn't list, or lists in two ways. It matches no reviewed definition. */
const NO_PIN: LivePin = { digest: `sha256:${"0".repeat(64)}` };

/** Bounds the trust in a server that changes its tools without saying so. */
const CATALOG_LIFETIME_MS = 60_000;

/** A definition can have two digests. The service gives the one that the manifest names, and manifests change. */
const pins = createMemory<LivePin>(10_000, CATALOG_LIFETIME_MS);

export function forgetTools(catalog: Catalog): void {
  catalog.until = 0;
  catalog.changes++;
}

export async function liveDefinition(exchange: Exchange, name: string): Promise<JsonObject | undefined> {
  const { definitions, until } = exchange.catalog;
  const known = until > Date.now() ? definitions.get(name) : undefined;
  return known ?? (await listTools(exchange)).get(name);
}

/** With `askAgain`, what the service said of the tool earlier is not used. */
export async function livePin(exchange: Exchange, name: string, askAgain = false): Promise<LivePin> {
  const definition = await liveDefinition(exchange, name);
  return definition ? pinOf(exchange, definition, askAgain) : NO_PIN;
}

async function listTools(exchange: Exchange): Promise<Catalog["definitions"]> {
  const { catalog, params } = exchange;
  const { changes } = catalog;
  const envelope = pick(objectAt(params, "_meta"), [PROTOCOL_VERSION, CLIENT_INFO, CLIENT_CAPABILITIES]);
  const listing = await listAllTools((page) =>
    exchange.ask("tools/list", isModern(params) ? { _meta: envelope, ...page } : page),
  );
  const definitions: Catalog["definitions"] = new Map();
  if ("error" in listing) return definitions;
  for (const tool of listing.tools) definitions.set(tool.name, definitions.has(tool.name) ? undefined : tool);
  const until = Date.now() + Math.min(CATALOG_LIFETIME_MS, listing.ttlMs);
  if (catalog.changes === changes) Object.assign(catalog, { definitions, until });
  return definitions;
}

async function pinOf(exchange: Exchange, definition: JsonObject, askAgain: boolean): Promise<LivePin> {
  const key = createHash("sha256")
    .update(JSON.stringify([exchange.options.server, definition]))
    .digest("base64");
  const known = !askAgain && pins.get(key);
  if (known) return known;
  try {
    const [pin] = (await filterFor(exchange, "tools/call", [definition])).pins;
    if (pin) pins.set(key, pin);
    return pin ?? NO_PIN;
  } catch (error) {
    // A refusal, such as for a bad subject token, is left for the decision to repeat and record.
    if (remedyFor(error) === "retry" && codeOf(error) !== "no_policy") throw error;
    return NO_PIN;
  }
}
