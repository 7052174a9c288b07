// A profile is the reviewed manifest of a well-known server, with example rules and cases for them.
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "yaml";
import { OctroiError } from "../errors.js";
import { valueAt } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { appendItems, type Items } from "./yaml/append.js";
import { listOf } from "../manifest/arguments/subschemas.js";
import type { SettingsContext } from "../manifest/context.js";
import {
  validateSettings,
  dataPathOf,
  MAIN_SETTINGS_FILE,
  parseSettingsFiles,
} from "./yaml/settings-file.js";
import { shippedPath } from "../paths.js";
import { readPolicyFolder } from "./build/folder.js";
import { settingsTexts } from "./build/settings.js";

export interface AddedProfile {
  server: string;
  /** The new folder, with the manifest and its cases. */
  serverFolder: string;
  /** The files that got example rules. */
  edited: string[];
  /** The ids of the folder's earlier grants that name one of the new server's capabilities, without `init`'s unchanged examples. */
  widened: string[];
}

interface Profile {
  server: string;
  manifest: string;
  cases: string;
  /** The example rules, by their key in the settings. */
  sections: Map<string, Items>;
}

/** Each settings file's text, by its path in the policy folder. */
type Texts = Map<string, string>;

/** Stands for the user's roles in a profile's rules and cases. */
const SHIPPED_ROLES = /(?<=\broles: )\[developer\]/g;

/** The role that a profile's grants get when the user names none. Only the profile's cases have it. */
export function placeholderRole(profile: string): string {
  return `nobody-${profile}-example`;
}

/** Writes nothing unless the settings are valid with the profile in them. */
export async function addProfile(name: string, path: string, roles: string[] = []): Promise<AddedProfile> {
  const profile = await readProfile(name, roles.length > 0 ? [...new Set(roles)] : [placeholderRole(name)]);
  if (!existsSync(join(path, "octroi"))) {
    const message = `${path} is not a policy folder: \`octroi init ${path}\` starts one`;
    throw new OctroiError("no_settings", message);
  }
  const folder = await readPolicyFolder(path);
  const texts = settingsTexts(folder);
  const before = parseSettingsFiles(texts);
  const serverFolder = `octroi/servers/${profile.server}`;
  if (
    valueAt(before.value, ["servers", profile.server]) !== undefined ||
    existsSync(join(path, serverFolder))
  ) {
    const message = `${path} already has a server named ${profile.server}, so nothing was written: remove or rename it`;
    throw new OctroiError("server_exists", message);
  }

  const edited: Texts = new Map();
  for (const [key, items] of profile.sections) {
    const file = valueAt(before.value, [key]) === undefined ? mainFile(texts) : before.positionOf([key]).file;
    const text = edited.get(file) ?? folder.contents.get(file)?.toString() ?? "";
    edited.set(file, appendItems(text, dataPathOf(file)!.length > 1 ? undefined : key, items));
  }
  const after = await checkResult(new Map([...texts, ...edited]), serverFolder, profile, before.value);

  await mkdir(join(path, serverFolder), { recursive: true });
  try {
    await writeFile(join(path, serverFolder, "data.yaml"), profile.manifest);
    await writeFile(join(path, serverFolder, `${name}.cases.yaml`), profile.cases);
    for (const [file, text] of edited) await writeFile(join(path, file), text);
  } catch (error) {
    await rm(join(path, serverFolder), { recursive: true });
    throw error;
  }
  const starter = parse(await readFile(shippedPath("bundles/pack", MAIN_SETTINGS_FILE), "utf8")) as Json;
  const isExample = (grant: Json) =>
    listOf(valueAt(starter, ["grants"])).some((example) => isDeepStrictEqual(example, grant));
  const earlier = listOf(valueAt(before.value, ["grants"]));
  const widened = after.grants
    .filter((_, index) => index < earlier.length && !isExample(earlier[index]!))
    .filter(({ tools }) => tools.some(({ serverName }) => serverName === profile.server))
    .map(({ rule }) => rule.id);
  return { server: profile.server, serverFolder, edited: [...edited.keys()], widened };
}

async function readProfile(name: string, roles: string[]): Promise<Profile> {
  const names = (await readdir(shippedPath("bundles/profiles"))).sort();
  if (!names.includes(name)) {
    const message = `there is no profile ${JSON.stringify(name)}: choose from ${names.join(", ")}, or use \`octroi manifest draft\``;
    throw new OctroiError("unknown_profile", message);
  }
  const read = (file: string) => readFile(shippedPath("bundles/profiles", name, file), "utf8");
  const [manifest, example, cases] = await Promise.all([
    read("server.yaml"),
    read("example.yaml").then((text) => withRoles(text, roles)),
    // One role is enough for the grants, and another might bring its own deny rules.
    read(`${name}.cases.yaml`).then((text) => withRoles(text, roles.slice(0, 1))),
  ]);
  const values = parse(example, { merge: true }) as Record<string, Json[]>;
  const sections = new Map<string, Items>();
  for (const [, key, lines] of example.matchAll(/^(\w+):\n((?:\n* .*\n)+)/gm))
    sections.set(key!, { values: values[key!]!, yaml: lines!.replace(/^ {2}/gm, "") });
  const { defaults } = parse(cases) as { defaults: { server: string } };
  return { server: defaults.server, manifest, cases, sections };
}

function withRoles(yaml: string, roles: string[]): string {
  const style = {
    collectionStyle: "flow",
    flowCollectionPadding: false,
    lineWidth: 0,
    version: "1.1",
  } as const;
  return yaml.replace(SHIPPED_ROLES, () => stringify(roles, style).trim());
}

function mainFile(texts: Texts): string {
  const found = [...texts.keys()].filter((name) => dataPathOf(name)!.length === 1);
  return found.find((name) => name === MAIN_SETTINGS_FILE) ?? found[0] ?? MAIN_SETTINGS_FILE;
}

/** The new settings, once it is certain that they are the old ones plus the profile. */
async function checkResult(
  texts: Texts,
  serverFolder: string,
  profile: Profile,
  before: Json,
): Promise<SettingsContext> {
  const expected = { ...(before as JsonObject) };
  for (const [key, { values }] of profile.sections) {
    const existing = listOf(expected[key]);
    const taken = values.map(idOf).find((id) => id !== undefined && existing.some((it) => idOf(it) === id));
    if (taken !== undefined) {
      const message = `${key} already has the id ${taken}, so nothing was written: remove or rename that rule`;
      throw new OctroiError("rule_exists", message);
    }
    expected[key] = [...existing, ...values];
  }
  if (!readsAs(texts, expected)) {
    const keys = [...profile.sections.keys()].join(" and ");
    const message = `the example rules can't be added, so nothing was written: write ${keys} as plain lists, with no alias, in ${MAIN_SETTINGS_FILE}`;
    throw new OctroiError("invalid_settings", message);
  }
  const all = new Map([...texts, [`${serverFolder}/data.yaml`, profile.manifest]]);
  return (await validateSettings(parseSettingsFiles(all))).sound;
}

function readsAs(texts: Texts, expected: Json): boolean {
  try {
    return isDeepStrictEqual(parseSettingsFiles(texts).value, expected);
  } catch {
    return false;
  }
}

function idOf(rule: Json): string | undefined {
  return valueAt(rule, ["id"]) as string | undefined;
}
