// OPA reads data only from files named data.yaml, data.yml or data.json, and Octroi reads settings only under
// `octroi`. A deny rule anywhere else would do nothing, so the build refuses it.
import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { parseAllDocuments } from "yaml";
import { OctroiError } from "../../errors.js";
import { valueAt } from "../../json/pointer.js";
import { isJsonObject, type Json } from "../../json/value.js";
import { dataPathOf, MAIN_SETTINGS_FILE } from "../yaml/settings-file.js";
import { CASES_FILE, textOf, type FolderFile, type PolicyFolder } from "./folder.js";

/** How to tell each section of the settings from other data under the same key, such as OpenAPI's `servers`. */
const SECTIONS: Record<string, (value: Json | undefined) => boolean> = {
  servers: (value) => isJsonObject(value) && Object.values(value).some(isServer),
  grants: (value) => hasItemWith(value, "capabilities"),
  denies: (value) =>
    ["id", "roles", "subjects", "capabilities", "kinds"].some((key) => hasItemWith(value, key)),
  classification: (value) => hasItemWith(value, "sensitivity"),
  screen: (value) =>
    hasItemWith(valueAt(value, ["patterns"]), "pattern") || valueAt(value, ["canaries"]) !== undefined,
  label_window: (value) => typeof value === "string",
};
const SECTION_WORD = new RegExp([...Object.keys(SECTIONS), "capabilit", "expect"].join("|"));
/** Notepad adds `.txt` to the name that it is given. */
const DATA_EXTENSION = /\.(?:ya?ml|jsonc?|json5)(?:\.txt)?$/i;
const UNRELATED = /(?:^|\/)(?:\.|node_modules\/)|\.schema\.json$/;

/** Rejects if settings lie where they would be ignored. Resolves to warnings about other ignored files. */
export async function checkForMisplacedFiles(folder: PolicyFolder): Promise<string[]> {
  const used = new Set(folder.files.filter(({ name }) => isUsed(name)).map(({ realPath }) => realPath));
  const errors: string[] = [];
  const warnings: string[] = [];
  for (const file of folder.files) {
    const { name } = file;
    if (UNRELATED.test(name) || !(DATA_EXTENSION.test(name) || /^octroi\/(?:.*\/)?data$/.test(name)))
      continue;
    if (used.has(file.realPath)) continue;
    const documents = await documentsOf(file);
    const isData = dataPathOf(name) !== undefined;
    const cure = cureFor(name, documents, folder);
    if (cure)
      errors.push(
        `${name}: ${isData ? "settings are read only from the folder octroi" : "OPA reads only files named data.yaml"}, so this would be ignored. ${cure}.`,
      );
    else if (documents.some((document) => hasItemWith(valueAt(document, ["cases"]), "expect")))
      warnings.push(`${name}: these cases are not run, because the file's name does not end in .cases.yaml`);
    else if (name.startsWith("octroi/"))
      warnings.push(`${name}: OPA reads only files named data.yaml, so this is ignored`);
  }
  if (errors.length === 0) return warnings;
  const lines = ["Some settings would do nothing where they are:", ...errors];
  lines.push(
    "To keep a file that is not meant to be used, start its name with a dot or move it out of the folder.",
  );
  throw new OctroiError("misplaced_settings", lines.join("\n  "));
}

function isUsed(name: string): boolean {
  return CASES_FILE.test(name) || dataPathOf(name)?.[0] === "octroi";
}

/** Where the file's content belongs, or undefined if it is not settings. */
function cureFor(name: string, documents: Json[], folder: PolicyFolder): string | undefined {
  const dataPath = dataPathOf(name);
  const parts = posix.dirname(name).split("/");
  const stem = posix.basename(name).replace(DATA_EXTENSION, "");
  const inOctroi = parts[0]!.toLowerCase() === "octroi";
  // The user's own Rego may keep data of the same shape.
  const isOwnData = (...keys: string[]) =>
    dataPath !== undefined && isReadByRego([...dataPath, ...keys][0]!, folder);

  for (const document of documents) {
    const settings = dataPath?.length === 0 ? document : (valueAt(document, ["octroi"]) ?? document);
    const sections = Object.keys(SECTIONS).filter((key) => {
      const value = valueAt(settings, [key]);
      return (inOctroi ? value !== undefined : SECTIONS[key]!(value)) && !isOwnData(key);
    });
    if (sections.length > 0) return `Move its ${sections.join(", ")} into ${MAIN_SETTINGS_FILE}`;
    if (isServer(document) && !isOwnData("tools")) {
      const server = /^data$/i.test(stem) ? (parts.at(-2) === "servers" ? parts.at(-1) : "NAME") : stem;
      return `Move it to octroi/servers/${server}/data.yaml`;
    }
  }
  const section = [stem, parts.at(-1)!]
    .map((it) => it.toLowerCase())
    .find((it) => Object.hasOwn(SECTIONS, it));
  if (section && (inOctroi || (documents.some(SECTIONS[section]!) && !isOwnData(section)))) {
    if (section === "servers" && stem !== section) return `Move it to octroi/servers/${stem}/data.yaml`;
    return `Move its content into ${MAIN_SETTINGS_FILE}, under \`${section}:\``;
  }
  if (!inOctroi) return undefined;
  if (/^data$/i.test(stem)) return `Name it ${["octroi", ...parts.slice(1)].join("/")}/data.yaml`;
  const holdsRules = documents.some((it) =>
    ["id", "sensitivity"].some((key) => hasItemWith([it].flat(), key)),
  );
  return holdsRules || parts[1] === "servers" ? `Move its content into ${MAIN_SETTINGS_FILE}` : undefined;
}

/** As much as can be made of the file, since settings with a syntax error are still meant as settings. */
async function documentsOf({ name, realPath }: FolderFile): Promise<Json[]> {
  try {
    const text = textOf(await readFile(realPath)).replace(/\r\n?/g, "\n");
    if (!/^octroi\//i.test(name) && !SECTION_WORD.test(name) && !SECTION_WORD.test(text)) return [];
    if (name.endsWith(".json")) return [JSON.parse(text) as Json];
    return parseAllDocuments(text, { uniqueKeys: false, logLevel: "silent" }).map((it) => it.toJS() as Json);
  } catch {
    return [];
  }
}

function isReadByRego(key: string, { contents }: PolicyFolder): boolean {
  return [...contents].some(
    ([name, source]) =>
      name.endsWith(".rego") && (source.includes(`data.${key}`) || source.includes(`data["${key}"]`)),
  );
}

function isServer(value: Json | undefined): boolean {
  return ["tools", "resources", "prompts"].some((section) => {
    const entries = valueAt(value, [section]);
    return isJsonObject(entries) && hasItemWith(Object.values(entries), "capability");
  });
}

function hasItemWith(list: Json | undefined, key: string): boolean {
  return Array.isArray(list) && list.some((item) => valueAt(item, [key]) !== undefined);
}
