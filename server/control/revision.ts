import type { TrustedKey, VerifiedBundle } from "../bundle/bundle.js";
import { checkPackVersion, PACK_VERSION, packVersionOf } from "../bundle/pack-version.js";
import { isShippedModule, readShippedPack } from "../bundle/shipped.js";
import { verifyBundle } from "../bundle/verify.js";
import { loadPolicy } from "../engine/load.js";
import type { EngineLimits, Policy } from "../engine/policy.js";
import { OctroiError } from "../errors.js";
import { formatPointer, valueAt } from "../json/pointer.js";
import type { Json } from "../json/value.js";
import type { BundleSettings, Entry, Manifest } from "../manifest/manifest.js";
import { refuseErrors, type Review } from "../manifest/problem.js";
import { readSettings } from "../manifest/settings.js";
import { restrictOlderPrograms } from "./older-programs.js";

/** How to evaluate a rule of `mcp.authz`: through its own entrypoint, or the package's. */
export interface Rule {
  entrypoint: string;
  /** Absent when the entrypoint is the whole package. */
  name?: string;
}

/** A verified, loaded bundle. It is reference-counted: the last `release` stops its worker. */
export interface Revision extends Omit<BundleSettings, "policyData"> {
  name: string;
  digest: string;
  keyId: string;
  policy: Policy;
  /** If its pack is an older one: today's pack, loaded with the same settings. */
  todaysPack?: Policy;
  warnings: string[];
  decides?: Rule;
  lists?: Rule;
  /** Whether it has Rego beside the shipped pack's, which might read any part of the input. */
  hasOwnRego: boolean;
  /** The bundle's data at each entrypoint's path, which OPA merges into the result. Absent with a manifest. */
  dataAt?: ReadonlyMap<string, Json | undefined>;
  /** Every listed tool's secret arguments, to conceal in calls to unlisted tools. */
  secretArguments: Entry["secretArguments"];
  hold(): Revision;
  release(): void;
}

export interface LoadOptions {
  trusted: readonly TrustedKey[];
  maxBundleBytes: number;
  engine: EngineLimits;
}

/** Gives the findings of a bundle whose settings are valid. `document` is its data. */
export type Reviewer = (bundle: VerifiedBundle, document: Json) => Promise<Review>;

interface Admission {
  /** A stored bundle was taken once, so neither its pack's version nor its findings stop it. */
  isStored?: (digest: string) => boolean | Promise<boolean>;
  review?: Reviewer;
}

const PACKAGE = "mcp/authz";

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
  const { policyData, ...settings } = await readSettings(bundle.data, document);
  const found = (await review?.(bundle, document)) ?? { errors: [], warnings: [] };
  if (isNew) refuseErrors(found);
  const warnings = [...found.errors, ...found.warnings];
  const policy = await loadPolicy({ wasm: bundle.wasm, data: policyData }, options.engine);
  const decides = findRule(policy, "decision") ?? findRule(policy, "allow");
  if (!decides) {
    const missing = `the bundle has none of the entrypoints ${PACKAGE}/decision, ${PACKAGE}/allow and ${PACKAGE}`;
    if (settings.manifest) {
      await policy.close();
      throw new OctroiError("no_entrypoint", `${missing}: name one with \`opa build -e\``);
    }
    warnings.push(`${missing}, so it answers OPA's API alone and denies every other call`);
  }
  const isOlder = settings.manifest && hasOlderPack;
  const todaysPack = isOlder ? await loadTodaysPack(policyData, options.engine, policy) : undefined;
  const modules = [...bundle.modules.values()];
  return referenceCounted({
    ...settings,
    warnings,
    name: bundle.revision,
    digest: bundle.digest,
    keyId: bundle.keyId,
    policy,
    todaysPack,
    decides,
    lists: findRule(policy, "visible"),
    hasOwnRego: modules.length === 0 || !modules.every((source) => isShippedModule(source)),
    secretArguments: settings.manifest ? secretArgumentsOf(settings.manifest) : [],
    dataAt: settings.manifest ? undefined : dataAt(policy, document),
  });
}

async function loadTodaysPack(data: string, limits: EngineLimits, beside: Policy): Promise<Policy> {
  try {
    return await loadPolicy({ wasm: (await readShippedPack()).get("policy.wasm")!, data }, limits);
  } catch (error) {
    await beside.close();
    throw error;
  }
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

function findRule({ entrypoints }: Policy, name: string): Rule | undefined {
  if (entrypoints.includes(`${PACKAGE}/${name}`)) return { entrypoint: `${PACKAGE}/${name}`, name };
  return entrypoints.includes(PACKAGE) ? { entrypoint: PACKAGE } : undefined;
}

function secretArgumentsOf(manifest: Manifest): Entry["secretArguments"] {
  const paths = manifest.entries.flatMap(({ secretArguments }) => secretArguments);
  return [...new Map(paths.map((path) => [formatPointer(path), path])).values()];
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
      if (--references === 0)
        for (const policy of [revision.policy, revision.todaysPack]) void policy?.close();
    },
  };
  return revision;
}
