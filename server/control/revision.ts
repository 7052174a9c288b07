import type { AuditKey } from "../audit/key.js";
import type { TrustedKey, VerifiedBundle } from "../bundle/bundle.js";
import { checkPackVersion, PACK_VERSION, packVersionOf } from "../bundle/pack-version.js";
import { isShippedModule, readShippedPack } from "../bundle/shipped.js";
import { verifyBundle } from "../bundle/verify.js";
import { compilePolicy, loadPolicy } from "../engine/load.js";
import type { EngineLimits, Policy } from "../engine/policy.js";
import { OctroiError } from "../errors.js";
import { valueAt } from "../json/pointer.js";
import type { Json } from "../json/value.js";
import type { BundleSettings } from "../manifest/manifest.js";
import { refuseErrors, type Review } from "../manifest/problem.js";
import { readSettings } from "../manifest/settings.js";
import { restrictOlderPrograms } from "./older-programs.js";
import { decidingRule, findRule, PACKAGE, type Rule } from "./rules.js";

/** What a revision's workers get beside its policy. */
export interface RevisionSetup extends Pick<BundleSettings, "source" | "secrets"> {
  hasOwnRego: boolean;
  /** If its pack is an older one: today's pack, to load with the same settings. */
  todaysPack?: WebAssembly.Module;
  /** The audit key's. */
  secret?: string;
}

/** A verified, loaded bundle. It is reference-counted: the last `release` stops its workers. */
export interface Revision extends Omit<BundleSettings, "policyData" | "source"> {
  name: string;
  digest: string;
  keyId: string;
  policy: Policy;
  warnings: string[];
  decides?: Rule;
  lists?: Rule;
  /** Whether it has Rego beside the shipped pack's, which might read any part of the input. */
  hasOwnRego: boolean;
  /** The bundle's data at each entrypoint's path, which OPA merges into the result. Absent with a manifest. */
  dataAt?: ReadonlyMap<string, Json | undefined>;
  hold(): Revision;
  release(): void;
}

export interface LoadOptions {
  trusted: readonly TrustedKey[];
  maxBundleBytes: number;
  engine: EngineLimits;
  /** For the masks in what is recorded. A command records nothing, and needs none. */
  key?: AuditKey;
}

/** Gives the findings of a bundle whose settings are valid. `document` is its data. */
export type Reviewer = (bundle: VerifiedBundle, document: Json) => Promise<Review>;

interface Admission {
  /** A stored bundle was taken once, so neither its pack's version nor its findings stop it. */
  isStored?: (digest: string) => boolean | Promise<boolean>;
  review?: Reviewer;
}

/** The only way from an archive to a policy that runs, whether it was pushed or read from the database. */
export async function loadRevision(
  archive: Uint8Array,
  options: LoadOptions,
  { isStored, review }: Admission = {},
): Promise<Revision> {
  const bundle = await verifyBundle(archive, options.trusted, { maxBytes: options.maxBundleBytes });
  const document = JSON.parse(bundle.data) as Json;
  const packVersion = packVersionOf(document, bundle.modules);
  const isNew = !(await isStored?.(bundle.digest));
  if (isNew) checkPackVersion(packVersion);
  const hasOlderPack = (packVersion ?? PACK_VERSION) < PACK_VERSION;
  if (hasOlderPack) await restrictOlderPrograms(document);
  const { policyData, source, ...settings } = await readSettings(bundle.data, document);
  const found = (await review?.(bundle, document)) ?? { errors: [], warnings: [] };
  if (isNew) refuseErrors(found);
  const warnings = [...found.errors, ...found.warnings];
  const modules = [...bundle.modules.values()];
  const hasOwnRego = modules.length === 0 || !modules.every((text) => isShippedModule(text));
  const todaysPack =
    source && hasOlderPack ? await compilePolicy((await readShippedPack()).get("policy.wasm")!) : undefined;
  const setup: RevisionSetup = {
    source,
    secrets: settings.secrets,
    hasOwnRego,
    todaysPack,
    secret: options.key?.secret(),
  };
  const policy = await loadPolicy({ wasm: bundle.wasm, data: policyData }, options.engine, setup);
  const decides = decidingRule(policy.entrypoints);
  if (!decides) {
    const missing = `the bundle has none of the entrypoints ${PACKAGE}/decision, ${PACKAGE}/allow and ${PACKAGE}`;
    if (settings.manifest) {
      await policy.close();
      throw new OctroiError("no_entrypoint", `${missing}: name one with \`opa build -e\``);
    }
    warnings.push(`${missing}, so it answers OPA's API alone and denies every other call`);
  }
  return referenceCounted({
    ...settings,
    warnings,
    name: bundle.revision,
    digest: bundle.digest,
    keyId: bundle.keyId,
    policy,
    decides,
    lists: findRule(policy.entrypoints, "visible"),
    hasOwnRego,
    dataAt: settings.manifest ? undefined : dataAt(policy, document),
  });
}

export interface Summary {
  revision: string;
  digest: string;
  keyId: string;
  entrypoints: readonly string[];
  warnings: string[];
}

export function summaryOf({ name, digest, keyId, policy, warnings }: Revision): Summary {
  return { revision: name, digest, keyId, entrypoints: policy.entrypoints, warnings };
}

function dataAt({ entrypoints }: Policy, document: Json): Revision["dataAt"] {
  return new Map(entrypoints.map((entrypoint) => [entrypoint, valueAt(document, entrypoint.split("/"))]));
}

function referenceCounted(loaded: Omit<Revision, "hold" | "release">): Revision {
  let references = 1;
  const revision: Revision = {
    ...loaded,
    hold() {
      references++;
      return revision;
    },
    release() {
      if (--references === 0) void revision.policy.close();
    },
  };
  return revision;
}
