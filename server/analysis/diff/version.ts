// One of the two bundles of a diff, loaded in the calling thread.
import type { VerifiedBundle } from "../../bundle/bundle.js";
import { PACK_VERSION, packVersionOf } from "../../bundle/pack-version.js";
import { isShippedModule } from "../../bundle/shipped.js";
import { restrictOlderPrograms } from "../../control/older-programs.js";
import { loadLocalRevision, type LocalRevision } from "../../decision/worker/revision.js";
import { DEFAULT_LIMITS } from "../../engine/policy.js";
import type { JsonObject } from "../../json/value.js";
import { contextOf, type SettingsContext } from "../../manifest/context.js";
import { listingsOf } from "../../manifest/listing.js";
import { type Settings, settingsSchema } from "../../manifest/schema.js";
import { readSettings } from "../../manifest/settings.js";
import { compileOnce, shippedModule } from "../matcher.js";

export type Bundle = Pick<VerifiedBundle, "wasm" | "data" | "modules">;

export interface LoadedBundle extends Bundle {
  document: JsonObject;
  context: SettingsContext;
  revision: LocalRevision;
  /** Present if it has Rego of its own: the same settings under the pack alone. */
  packAlone?: LocalRevision;
  /** Whether its own Rego may refer to this name. */
  mayRead(name: string): boolean;
}

export async function loadBundle(bundle: Bundle): Promise<LoadedBundle> {
  const { wasm, data, modules } = bundle;
  const document = JSON.parse(data) as JsonObject;
  const hasOlderPack = (packVersionOf(document, modules) ?? PACK_VERSION) < PACK_VERSION;
  if (hasOlderPack) await restrictOlderPrograms(document);
  const { source, secrets, policyData } = await readSettings(data, document);
  const settings = (source?.settings as Settings | undefined) ?? settingsSchema.parse(document.octroi ?? {});
  const own = [...modules].filter(([name, text]) => !name.endsWith("_test.rego") && !isShippedModule(text));
  const hasOwnRego = modules.size === 0 || own.length > 0;
  const pack = await shippedModule();
  const setup = { source, secrets, hasOwnRego, data: policyData, memoryMb: DEFAULT_LIMITS.memoryMb };
  const todaysPack = source && hasOlderPack ? pack : undefined;
  return {
    ...bundle,
    document,
    context: contextOf(settings, listingsOf(settings)),
    revision: await loadLocalRevision({ ...setup, module: await compileOnce(wasm), todaysPack }),
    packAlone: hasOwnRego ? await loadLocalRevision({ ...setup, module: pack }) : undefined,
    mayRead: (name) => modules.size === 0 || own.some(([, text]) => text.includes(name)),
  };
}
