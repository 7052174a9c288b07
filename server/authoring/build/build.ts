import type { KeyObject } from "node:crypto";
import { replaceNumbers } from "../../../clients/common/raw-json.js";
import { valueAt } from "../../json/pointer.js";
import type { Review } from "../../manifest/problem.js";
import type { Acceptance } from "../../manifest/schema.js";
import type { Json, JsonObject } from "../../json/value.js";
import { checkSettings, parseSettingsFile } from "../yaml/settings-file.js";
import type { WrittenSettings } from "../yaml/settings-file.js";
import { type BundleFiles, modulesOf } from "../../bundle/archive.js";
import { compileBundle, testBundle, withSources, type CompileOptions } from "./compile.js";
import { withCopy, type PolicyFolder } from "./folder.js";
import { checkForMisplacedFiles } from "./misplaced.js";
import { checkPackVersion, packVersionOf } from "../../bundle/pack-version.js";
import { joinReviews } from "../warnings/accept.js";
import { inputSchema } from "../warnings/input-schema.js";
import { checkRego } from "../warnings/rego.js";
import { settingsOf, settingsTexts } from "./settings.js";
import { signBundle } from "../../bundle/sign.js";

export interface BuildOptions extends CompileOptions {
  /** False leaves out the folder's Rego tests. */
  regoTests?: boolean;
}

/** Each finding names its file or line. A bundle with errors can be loaded, but a push refuses it. */
export interface BuiltBundle extends Review {
  archive: Buffer;
  settings: WrittenSettings;
}

/** Checks, compiles, tests and signs a policy folder. */
export async function buildBundle(
  folder: PolicyFolder,
  key: KeyObject,
  options: BuildOptions,
): Promise<BuiltBundle> {
  const ignored = await checkForMisplacedFiles(folder);
  const settings = settingsOf(folder);
  const checked = settingsTexts(folder).size > 0 ? await checkSettings(settings) : undefined;
  const accept = checked?.context.settings.accept ?? [];
  const { files, rego } = await withCopy(withoutEmptyMainFile(folder), async (copy) => {
    // Compiling comes before testing, so that a refused built-in such as http.send is never run.
    const files = await withSources(await compileBundle(copy, options), copy);
    const document = JSON.parse(dataOf(files)) as Json;
    checkPackVersion(packVersionOf(document, modulesOf(files)));
    if (options.regoTests !== false) await testBundle(copy);
    const data = { system: valueAt(document, ["system"]), accept };
    return { files, rego: await checkRego(copy, files, inputSchema(checked?.argumentNames), data) };
  });
  const { errors, warnings, accepted } = joinReviews(checked ? [checked, rego] : [rego]);
  const unused = accept.flatMap((entry, index) => {
    const message = `there is no ${entry.code} finding at ${entry.at}; correct this entry, or remove it`;
    return accepted.includes(entry) ? [] : settings.locate({ place: ["accept", index], message });
  });
  return {
    archive: await signBundle(withAccepted(files, [...new Set([...accept, ...accepted])]), key),
    settings,
    errors,
    warnings: [...folder.warnings, ...ignored, ...warnings, ...unused],
  };
}

function dataOf(files: BundleFiles): string {
  return files.get("data.json")?.toString() ?? "{}";
}

/** A bundle's data keeps no comments, so what they accept goes into `accept`, where a push finds it. */
function withAccepted(files: BundleFiles, accept: Acceptance[]): BundleFiles {
  if (accept.length === 0) return files;
  // Parsing would round numbers, so each is replaced by its place in a list of spellings.
  const spellings: string[] = [];
  const data = JSON.parse(
    replaceNumbers(dataOf(files), (it) => String(spellings.push(it) - 1)),
  ) as JsonObject;
  const text = JSON.stringify({ ...data, octroi: { ...(data.octroi as JsonObject), accept } });
  return new Map([
    ...files,
    ["data.json", Buffer.from(replaceNumbers(text, (it) => spellings[Number(it)]!))],
  ]);
}

/** OPA reads a file of comments as null, and then can't add the servers' own files to it. */
function withoutEmptyMainFile(folder: PolicyFolder): PolicyFolder["contents"] {
  const texts = settingsTexts(folder);
  const isEmptyMain = (name: string) =>
    /^octroi\/data\.ya?ml$/.test(name) && JSON.stringify(parseSettingsFile(texts.get(name)!).value) === "{}";
  return new Map([...folder.contents].filter(([name]) => texts.size === 1 || !isEmptyMain(name)));
}
