import type { Revision, RevisionSetup } from "../../control/revision.js";
import { decidingRule } from "../../control/rules.js";
import { loadEvaluator } from "../../engine/evaluator.js";
import type { Evaluate, PolicySetup } from "../../engine/policy.js";
import { formatPointer } from "../../json/pointer.js";
import type { Entry } from "../../manifest/manifest.js";
import { NO_RULES } from "../../screen/rules.js";

/** A worker's own copy of a revision. */
export interface LocalRevision extends Pick<Revision, "manifest" | "secrets" | "decides" | "hasOwnRego"> {
  entrypoints: string[];
  evaluate: Evaluate;
  /** If its pack is an older one: today's pack, loaded with the same settings. */
  todaysPack?: Evaluate;
  /** Every listed tool's secret arguments, to conceal in calls to unlisted tools. */
  secretArguments: Entry["secretArguments"];
}

export async function loadLocalRevision(setup: PolicySetup & Partial<RevisionSetup>): Promise<LocalRevision> {
  const { source, secrets = NO_RULES, hasOwnRego = true, todaysPack } = setup;
  const policy = loadEvaluator(setup);
  const manifest = source && (await (await import("../../manifest/rebuild.js")).rebuildManifest(source));
  const paths = manifest?.entries.flatMap(({ secretArguments }) => secretArguments) ?? [];
  return {
    ...policy,
    manifest,
    secrets,
    hasOwnRego,
    decides: decidingRule(policy.entrypoints),
    todaysPack: todaysPack && loadEvaluator({ ...setup, module: todaysPack }).evaluate,
    secretArguments: [...new Map(paths.map((path) => [formatPointer(path), path])).values()],
  };
}
