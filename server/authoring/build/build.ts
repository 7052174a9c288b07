import type { KeyObject } from "node:crypto";
import type { Json, JsonObject } from "../../json/value.js";
import { checkSettings, parseSettingsFile } from "../yaml/settings-file.js";
import type { WrittenSettings } from "../yaml/settings-file.js";
import { type BundleFiles, modulesOf } from "../../bundle/archive.js";
import { compileBundle, testBundle, withSources, type CompileOptions } from "./compile.js";
import { withCopy, type PolicyFolder } from "./folder.js";
import { checkForMisplacedFiles } from "./misplaced.js";
import { checkPackVersion, packVersionOf } from "../../bundle/pack-version.js";
import { checkRego } from "../warnings/rego.js";
import { settingsOf, settingsTexts } from "./settings.js";
import { signBundle } from "../../bundle/sign.js";

export interface BuildOptions extends CompileOptions {
  /** False leaves out the folder's Rego tests. */
  regoTests?: boolean;
  /** The schema of the policy's input, given the names of all arguments. With it, the folder's Rego gets warnings too. */
  inputSchema?: (argumentNames?: string[]) => JsonObject;
}

export interface BuiltBundle {
  archive: Buffer;
  settings: WrittenSettings;
  /** Each names its file or line. */
  warnings: string[];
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
  const warnings = [...folder.warnings, ...ignored, ...(checked?.warnings ?? [])];
  const files = await withCopy(withoutEmptyMainFile(folder), async (copy) => {
    // Compiling comes before testing, so that a refused built-in such as http.send is never run.
    const compiled = await withSources(await compileBundle(copy, options), copy);
    const document = JSON.parse(compiled.get("data.json")?.toString() ?? "{}") as Json;
    checkPackVersion(packVersionOf(document, modulesOf(compiled)));
    if (options.regoTests !== false) await testBundle(copy);
    const schema = options.inputSchema?.(checked?.argumentNames);
    if (schema) warnings.push(...(await checkRego(copy, compiled, schema)));
    return compiled;
  });
  return { archive: await signBundle(withAccepted(files, checked?.accepted ?? []), key), settings, warnings };
}

/** A bundle keeps no comments, so it lists the accepted warnings that a push would otherwise repeat. */
function withAccepted(files: BundleFiles, accepted: string[]): BundleFiles {
  if (accepted.length === 0) return files;
  const manifest = JSON.parse(files.get(".manifest")!.toString()) as { metadata?: JsonObject };
  manifest.metadata = { ...manifest.metadata, octroi: { accepted_warnings: accepted } };
  return new Map([...files, [".manifest", Buffer.from(JSON.stringify(manifest))]]);
}

/** OPA reads a file of comments as null, and then can't add the servers' own files to it. */
function withoutEmptyMainFile(folder: PolicyFolder): PolicyFolder["contents"] {
  const texts = settingsTexts(folder);
  const isEmptyMain = (name: string) =>
    /^octroi\/data\.ya?ml$/.test(name) && JSON.stringify(parseSettingsFile(texts.get(name)!).value) === "{}";
  return new Map([...folder.contents].filter(([name]) => texts.size === 1 || !isEmptyMain(name)));
}
