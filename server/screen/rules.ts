import type { JsonObject } from "../json/value.js";

/** What a bundle adds to the built-in secret patterns. */
export interface SecretRules {
  /** RE2 syntax. */
  patterns: readonly { name: string; pattern: string }[];
  /** Planted values that no result should ever hold. */
  canaries: readonly string[];
  /** The bare names of classified columns. */
  columns?: readonly string[];
}

export const NO_RULES: SecretRules = { patterns: [], canaries: [] };

/** How one result is screened. Plain data, so that it can cross to a worker. */
export interface ScreenRules extends SecretRules {
  /** Names of the fields to mask, at any depth. */
  maskedFields: readonly string[];
  /** The cap on the whole result, as UTF-8 JSON. */
  maxBytes: number;
}

export const DEFAULT_MAX_BYTES = 256 * 1024;

export interface Redaction {
  kind: string;
  count: number;
}

export function sawCanary(redactions: readonly Redaction[]): boolean {
  return redactions.some(({ kind }) => kind === "canary");
}

export interface Screened {
  /** What the model may read, as JSON text. */
  json: string;
  /** Canary hits have the kind `canary`. */
  redactions: Redaction[];
  truncated: boolean;
  /** A keyed digest of the raw result. */
  digest: string;
}

/** How the arguments of a call are masked. Plain data, so that it can cross to a worker. */
export interface ArgumentRules extends SecretRules {
  level: "canaries" | "secrets";
  /** If present, only single words are masked, and none that ends in one of these, which are in lower case. */
  targetWords?: ReadonlySet<string>;
}

export interface MaskedArguments {
  /** Each secret is replaced by a stand-in: a plain word, which any parser reads as it would a harmless value. */
  json: string;
  /** Matches a stand-in, and captures its index in `masks`. */
  standIn: RegExp;
  masks: string[];
  redactions: Redaction[];
}

export interface ScreenedListing {
  items: JsonObject[];
  hasCanary: boolean;
}
