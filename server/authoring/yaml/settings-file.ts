// The settings as they are written: in one file, or in several that OPA merges into `data.octroi`.
import { posix } from "node:path";
import { parse as parseLossless } from "lossless-json";
import type { Document, Node } from "yaml";
import { messageOf } from "../../errors.js";
import { valueAt } from "../../json/pointer.js";
import { sortedJson } from "../../../clients/common/json.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";
import type { CheckedListing } from "../../manifest/compile.js";
import type { SettingsContext } from "../../manifest/context.js";
import { examineSettings } from "../../manifest/examine.js";
import { ambiguities } from "./opa-yaml.js";
import {
  describeProblem,
  invalidSettings,
  type DocumentPlace,
  type Problem,
} from "../../manifest/problem.js";
import { type Comment, review, type Reviewed } from "../warnings/accept.js";
import { findInSettings } from "../warnings/find.js";
import { argumentNames } from "../warnings/schemas.js";
import { commentsIn, lineFinder, parseYaml, type YamlFile } from "./yaml.js";

export const MAIN_SETTINGS_FILE = "octroi/data.yaml";

interface Position {
  file: string;
  line: number;
}

/** Settings that have been parsed, and not yet checked. */
export interface WrittenSettings {
  /** The value of `data.octroi`. */
  value: Json;
  /** The file, by its path in the policy folder, and the line that a place in `value` comes from. */
  positionOf: (place: DocumentPlace) => Position;
  /** Describes a problem with its position. The file is named unless all settings are in the main one. */
  locate: (problem: Problem, position?: Partial<Position>) => string;
  comments: () => Comment[];
}

export interface CheckedSettings extends Reviewed {
  context: SettingsContext;
  /** The names of all tools' arguments, unless some tool takes any name. */
  argumentNames?: string[];
}

interface SourceFile extends YamlFile {
  name: string;
  /** Where its value goes in the data document. */
  path: string[];
  /** Its part of `data.octroi`. */
  settings: Json | undefined;
}

/** Where OPA puts a file's content in the data document, or undefined if it does not read the file as data. */
export function dataPathOf(name: string): string[] | undefined {
  if (!/^data\.(?:json|ya?ml)$/.test(posix.basename(name))) return undefined;
  return posix
    .dirname(name)
    .replace(/^[./]+/, "")
    .split("/")
    .filter(Boolean);
}

/** Whether a file can add to `data.octroi`. A data file at the top does so under the key `octroi`. */
export function holdsSettings(name: string, content: string | Buffer): boolean {
  const path = dataPathOf(name);
  return path !== undefined && (path.length === 0 ? content.includes("octroi") : path[0] === "octroi");
}

/** Merges settings files as OPA does. `texts` holds each one by its path in the policy folder. */
export function parseSettingsFiles(texts: ReadonlyMap<string, string>): WrittenSettings {
  const isSplit = [...texts.keys()].some((name) => name !== MAIN_SETTINGS_FILE);
  const inFile = (name: string, description: string) => (isSplit ? `${name}, ${description}` : description);
  const files = [...texts].map(([name, text]) =>
    parseFile(name, text, (descriptions) => invalidSettings(descriptions.map((it) => inFile(name, it)))),
  );
  const positionOf = (place: DocumentPlace, among = files) => {
    const file = fileWith(place, among);
    if (!file) return { file: MAIN_SETTINGS_FILE, line: 1 };
    return { file: file.name, line: file.lineOf(["octroi", ...place].slice(file.path.length)) };
  };
  const locate = (problem: Problem, { file, line }: Partial<Position> = positionOf(problem.place)) =>
    inFile(file!, `line ${line}: ${describeProblem(problem)}`);

  let value: Json | undefined;
  files.forEach((file, index) => {
    value = merge(value, file.settings, [], (place) => {
      const first = positionOf(place, files.slice(0, index));
      const message = `is also set in ${first.file}, line ${first.line}, and OPA merges only maps; keep it in one file`;
      throw invalidSettings([locate({ place, message }, positionOf(place, [file]))]);
    });
  });
  return {
    value: value ?? {},
    positionOf: (place) => positionOf(place),
    locate,
    comments: () => [...texts].flatMap(([file, text]) => commentsIn(text).map((it) => ({ file, ...it }))),
  };
}

export function parseSettingsFile(text: string): WrittenSettings {
  return parseSettingsFiles(new Map([[MAIN_SETTINGS_FILE, text]]));
}

/** Rejects with `invalid_settings`, naming the position and the key of each error. */
export async function validateSettings({
  value,
  locate,
  positionOf,
}: WrittenSettings): Promise<{ sound: SettingsContext<CheckedListing>; warnings: Problem[] }> {
  // With its keys sorted as in a bundle, so that a push places each finding as the build did.
  const { errors, warnings, sound } = await examineSettings(JSON.parse(sortedJson(value)) as Json);
  const byLine = (a: Problem, b: Problem) => positionOf(a.place).line - positionOf(b.place).line;
  if (!sound) throw invalidSettings(errors.sort(byLine).map((error) => locate(error)));
  return { sound, warnings };
}

/** Validates the settings, and then looks for findings, which takes much longer. */
export async function checkSettings(written: WrittenSettings): Promise<CheckedSettings> {
  const { value, locate, positionOf } = written;
  const { sound, warnings } = await validateSettings(written);
  const empty =
    Object.keys(value as JsonObject).length === 0 ? [{ place: [], message: "the file sets nothing" }] : [];
  const findings = (await findInSettings(sound, [...warnings, ...empty])).map((it) => ({
    ...it,
    ...positionOf(it.place),
  }));
  return {
    ...review(findings, (it) => locate(it, it), sound.settings.accept ?? [], written.comments()),
    context: sound,
    argumentNames: argumentNames(sound.tools.map(({ schema }) => schema)),
  };
}

function parseFile(name: string, text: string, invalid: (descriptions: string[]) => Error): SourceFile {
  const path = dataPathOf(name)!;
  // The rest of a data file at the top is the user's own data, which Octroi does not check.
  const settingsNode = (document: Document) =>
    path.length > 0 ? document.contents : ((document.get("octroi", true) as Node | undefined) ?? null);
  const parsed = name.endsWith(".json")
    ? parseJson(text, invalid)
    : parseYaml(text, { invalid, check: (document) => ambiguities(document, settingsNode(document)) });
  const data = path.reduceRight<Json>((inner, key) => ({ [key]: inner }), parsed.value);
  return { ...parsed, name, path, settings: valueAt(data, ["octroi"]) ?? undefined };
}

function parseJson(text: string, invalid: (descriptions: string[]) => Error): YamlFile {
  try {
    // Unlike JSON.parse, this parser refuses a key that is given twice.
    parseLossless(text);
    return { value: JSON.parse(text) as Json, lineOf: lineFinder(text) };
  } catch (error) {
    const [, message, offset] = /^(.*?)(?: at position (\d+))?$/s.exec(messageOf(error))!;
    throw invalid([`line ${text.slice(0, Number(offset ?? 0)).split("\n").length}: ${message}`]);
  }
}

function merge(
  base: Json | undefined,
  added: Json | undefined,
  place: string[],
  onConflict: (place: DocumentPlace) => never,
): Json | undefined {
  if (base === undefined || added === undefined) return base === undefined ? added : base;
  if (!isJsonObject(base) || !isJsonObject(added)) return onConflict(place);
  const merged = Object.entries(added).map(([key, value]) => [
    key,
    merge(valueAt(base, [key]), value, [...place, key], onConflict),
  ]);
  return { ...base, ...(Object.fromEntries(merged) as JsonObject) };
}

/** The file that spells out most of `place`. Of two that spell out as much, the one in the deeper folder. */
function fileWith(place: DocumentPlace, files: SourceFile[]): SourceFile | undefined {
  const keys = place.map(String);
  for (let length = keys.length; length >= 0; length--) {
    const found = files.filter(({ settings }) => valueAt(settings, keys.slice(0, length)) !== undefined);
    const around = found.filter(({ path }) => path.length <= length + 1);
    if (found.length > 0) return around.sort((a, b) => b.path.length - a.path.length)[0] ?? found[0];
  }
  return files[0];
}
