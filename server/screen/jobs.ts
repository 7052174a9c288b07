// The work of screening, as functions of plain data that run the same in this thread or in the worker.
import { createHmac } from "node:crypto";
import { isJsonObject, type JsonObject } from "../json/value.js";
import { maskArguments } from "./arguments.js";
import { cap, MIN_MAX_BYTES } from "./cap.js";
import { maskResult } from "./mask-result.js";
import { maskJson } from "./mask-text.js";
import { maskings } from "./masking.js";
import { relaxOutputSchema } from "./output-schema.js";
import type { Screened, ScreenedListing, ScreenRules, SecretRules } from "./rules.js";
import { readJson, splitBody } from "./split.js";

/** Most results need no change, and are then not copied back to the main thread. */
function screen(
  json: string,
  rules: ScreenRules,
  digestKey: Uint8Array,
): Omit<Screened, "json"> & { json?: string } {
  const raw = readJson(json, "result");
  const digest = createHmac("sha256", digestKey).update(raw).digest("hex");
  const maxBytes = Math.max(rules.maxBytes, MIN_MAX_BYTES);
  const masked = maskResult(raw, { ...rules, maxBytes });
  const capped = cap(masked.json, maxBytes, raw);
  const changed = capped.json === json ? undefined : capped.json;
  return { json: changed, truncated: capped.truncated, redactions: masked.redactions, digest };
}

function screenListing(json: string, rules: SecretRules): ScreenedListing {
  const { secrets } = maskings(rules);
  const masked = JSON.parse(maskJson(readJson(json, "list"), secrets)) as JsonObject[];
  const items = masked.map((item) =>
    isJsonObject(item.outputSchema) ? { ...item, outputSchema: relaxOutputSchema(item.outputSchema) } : item,
  );
  return { items, hasCanary: secrets.counts.has("canary") };
}

export const SCREEN_JOBS = { split: splitBody, screen, screenListing, maskArguments };

export type ScreenJobs = typeof SCREEN_JOBS;
