import type { Call, Environment, Kind, Sensitivity } from "../call.js";
import type { Json, JsonObject } from "../json/value.js";
import type { ServiceReason } from "../reasons.js";
import type { Path } from "./arguments/subschemas.js";
import type { Opening } from "./openings.js";
import type { SecretRules } from "../screen/rules.js";
import type { SearchPatterns } from "../targets/file/search.js";
import type { Target } from "../targets/target.js";

/** A listed tool, resource prefix or prompt. */
export interface Entry {
  server: string;
  method: string;
  /** Its key in the manifest. */
  name: string;
  capability: string;
  kind: Kind;
  owner: string;
  /** Digests of its reviewed definitions; empty when it is not pinned. */
  pins: readonly string[];
  /** Paths into the arguments. */
  secretArguments: readonly (readonly string[])[];
  /** Whether a secret in its arguments denies a call. If absent, it denies one that reaches a URL or a recipient. */
  screenArguments?: boolean;
  /** Whether a call may write a mask or a cut mark to a file. */
  allowMasks: boolean;
  /** Whether it has a target that can name a file. */
  namesFiles: boolean;
  dedupeMs?: number;
  /** What an allowed call leaves on its subject. */
  labels: readonly string[];
  /** Whether a grant for its capability has `unless_labels`. */
  gatedByLabels: boolean;
  result: { maxBytes: number; fields: Readonly<Record<string, Sensitivity>> };
}

/** A call that passed the manifest: what the policy sees. */
export interface Admitted {
  admitted: true;
  entry: Entry;
  /** The action's name; for a resource, its normalized URI. */
  name: string;
  /** Validated, with defaults filled in and targets normalized. The call's own object is left as it was. */
  arguments: JsonObject;
  /** Where a schema's default was filled in, other than for a target. */
  defaults: Path[];
  /** Plain facts for `input.targets`. */
  targets: Target[];
  /** The highest of the request's and the targets'. */
  sensitivity: Sensitivity;
}

export interface Refused {
  admitted: false;
  entry?: Entry;
  reason: ServiceReason;
}

export interface Manifest {
  /**
   * Checks a call against the allow-list, its pin, its schema and its targets. Never throws on any call. One whose
   * secrets are `masked` is not held to the pin or the schema. `now` says whose grant has expired.
   */
  admit(call: Call, masked?: boolean, now?: number): Admitted | Refused;
  find(server: string | undefined, method: string, name: string): Entry | undefined;
  /** Whether the server is in `mode: observe` for a subject with these roles. */
  observes(server: string | undefined, roles: readonly string[]): boolean;
  /** Whether a text, taken for a path or a `file:` URI, names something that is classified above the default. */
  isClassified(text: string, environment?: Environment): boolean;
  /** Whether a text, taken for SQL, may name such a table, or one with such a column. */
  mentionsTable(text: string, server?: string): boolean;
  /** Every label that some entry leaves. */
  readonly labels: readonly string[];
  searchPatterns(server: string): SearchPatterns;
  readonly grantIds: readonly string[];
  readonly openings: ReadonlyMap<string, Opening>;
  readonly entries: readonly Entry[];
  /** The tools whose server and name, joined, differ from this text only in punctuation and letter case. */
  similarTools(joined: string): { server: string; name: string }[];
}

/** Plain data from which a worker makes its own copy of a manifest. */
export interface ManifestSource {
  /** Checked, and with their defaults. */
  settings: object;
  packPrograms?: Json;
}

/** What the service takes from a bundle's `data.octroi`. */
export interface BundleSettings {
  /** Absent when the bundle lists no `servers`: its policy then decides alone. */
  manifest?: Manifest;
  source?: ManifestSource;
  secrets: SecretRules;
  labelWindowMs: number;
  /** The data document to evaluate with, as JSON text: the bundle's own, plus any index derived from it. */
  policyData: string;
}
