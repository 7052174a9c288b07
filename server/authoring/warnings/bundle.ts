// The findings of a pushed bundle, whoever built it.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { VerifiedBundle } from "../../bundle/bundle.js";
import { valueAt } from "../../json/pointer.js";
import type { Json } from "../../json/value.js";
import { examineSettings } from "../../manifest/examine.js";
import { describeProblem, type Review } from "../../manifest/problem.js";
import { shippedPath } from "../../paths.js";
import { joinReviews, review } from "./accept.js";
import { findInSettings } from "./find.js";
import { inputSchema } from "./input-schema.js";
import { checkModules, describeInRego, ownModules, type RegoParts } from "./modules.js";
import { argumentNames } from "./schemas.js";

/** Some checks compare each grant with every other. Above this, they would hold up the decisions on the main thread. */
const MAIN_THREAD_CHARACTERS = 16 * 1024;

export interface BundleParts extends RegoParts {
  /** `data.octroi` as JSON text. It is known to be valid. */
  settings: string;
}

export async function reviewBundle(bundle: VerifiedBundle, document: Json): Promise<Review> {
  const parts: BundleParts = {
    settings: JSON.stringify(valueAt(document, ["octroi"]) ?? {}),
    modules: ownModules(bundle.modules),
    wasm: bundle.wasm,
    system: valueAt(document, ["system"]),
  };
  const size = [...parts.modules.values()].reduce((sum, { length }) => sum + length, parts.settings.length);
  if (size <= MAIN_THREAD_CHARACTERS) return reviewParts(parts);
  const script = shippedPath("dist/server/worker/warnings.js");
  const [found] = (await once(new Worker(script, { workerData: parts, execArgv: [] }), "message")) as [
    Review,
  ];
  return found;
}

export async function reviewParts(parts: BundleParts): Promise<Review> {
  const { warnings, sound } = await examineSettings(JSON.parse(parts.settings) as Json);
  const accept = sound!.settings.accept ?? [];
  const schema = inputSchema(argumentNames(sound!.tools.map((tool) => tool.schema)));
  return joinReviews([
    review(await findInSettings(sound!, warnings), describeProblem, accept),
    review(checkModules(parts, schema), describeInRego, accept),
  ]);
}
