// data.yaml as people save it. OPA reads the file again when it signs it, by the rules of YAML 1.1, so whatever
// those would read differently is refused here: what is checked is what runs.
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { Document, Node, Scalar, YAMLMap } from "yaml";
import { messageOf } from "../errors.js";
import { valueAt } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { examineSettings } from "./examine.js";
import { describeProblem, invalidSettings, type Place, type Problem } from "./problem.js";

export interface SettingsFile {
  /** The value of `data.octroi`. */
  settings: JsonObject;
  warnings: string[];
}

interface Misreading {
  offset: number;
  message: string;
}

const MAX_ALIASES = 100_000;
const OLD_BOOLEAN = /^(?:y|Y|yes|Yes|YES|n|N|no|No|NO|on|On|ON|off|Off|OFF)$/;
/** What OPA takes for a number, once it has dropped every underscore. */
const OLD_NUMBER =
  /^[-+]?(?:0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][-+]?[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?)$/;

/** Rejects with `invalid_settings`, naming the line and the key of each fault. */
export async function readSettingsFile(text: string): Promise<SettingsFile> {
  const { value, locate } = parseSettingsFile(text);
  const { errors, warnings } = await examineSettings(value);
  if (errors.length > 0) throw invalidSettings(errors.map(locate));
  if (Object.keys(value as JsonObject).length === 0)
    warnings.push({ place: [], message: "the file sets nothing" });
  return { settings: value as JsonObject, warnings: warnings.map(locate) };
}

/** The file's value, as yet unchecked, and a way to describe a problem with its line. */
export function parseSettingsFile(saved: string): { value: Json; locate: (problem: Problem) => string } {
  const text = saved.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    schema: "core",
    uniqueKeys: false,
  });
  const onLine = (offset: number, message: string) => `line ${lineCounter.linePos(offset).line}: ${message}`;
  const broken = syntaxFault(document, text);
  const misread = broken ? [broken] : ambiguities(document);
  if (misread.length > 0)
    throw invalidSettings(misread.map(({ offset, message }) => onLine(offset, message)));
  return {
    value: valueOf(document.contents, document) ?? {},
    locate: (problem) => onLine(offsetOf(document, problem.place), describeProblem(problem)),
  };
}

/** The first only, since the rest follow from it. */
function syntaxFault({ errors, warnings }: Document, text: string): Misreading | undefined {
  // OPA takes three of these for line breaks, and refuses the rest.
  const control = /[^\P{Cc}\t\n]|[\u2028\u2029]/u.exec(text);
  if (control) return { offset: control.index, message: "a control character; save the file as UTF-8 text" };
  const undecoded = text.indexOf("\ufffd");
  if (undecoded >= 0)
    return { offset: undecoded, message: "a character in another encoding; save the file as UTF-8 text" };
  const fault = [...errors, ...warnings].find(
    ({ code, pos }) =>
      code !== "MULTIPLE_DOCS" ||
      text
        .slice(pos[0])
        .replace(/^---|#.*/gm, "")
        .trim() !== "",
  );
  if (!fault) return undefined;
  const [offset] = fault.pos;
  if (fault.code === "MULTIPLE_DOCS") return { offset, message: "a second document, which OPA would ignore" };
  const lookalike = /^[^#"'\n]*\u00a0/m.exec(text);
  if (lookalike) return { offset: lookalike.index, message: "a no-break space; write a plain one" };
  return { offset, message: fault.message };
}

function ambiguities(document: Document): Misreading[] {
  const found: Misreading[] = [];
  const report = (node: unknown, message: string | undefined) => {
    if (message !== undefined) found.push({ offset: (node as Node).range![0], message });
  };
  const anchors = new Set<string | undefined>();
  visit(document, {
    Alias: (_, alias) =>
      report(
        alias,
        anchors.has(alias.source)
          ? undefined
          : `no anchor is named ${alias.source}; text that starts with * needs quotes`,
      ),
    Value(role, node) {
      anchors.add(node.anchor);
      if (isScalar(node)) return report(node, scalarFault(node, role === "key"));
      if (role === "key") report(node, "a key must be text");
      if (!isMap(node)) return;
      const keys = new Set<string>();
      for (const { key } of node.items) {
        const name = String((key as Scalar).source);
        if (keys.has(name)) report(key, `the key ${name} is given twice`);
        keys.add(name);
      }
      // A merge is followed, so all before it must be sound.
      if (found.length === 0) report(node, mergeFault(node, document));
    },
  });
  return found;
}

function scalarFault({ type, tag, value, source = "" }: Scalar, isKey: boolean): string | undefined {
  if (tag === "tag:yaml.org,2002:str") return undefined;
  if (tag) return `the tag on ${source} is not supported`;
  if (type !== "PLAIN" || typeof value === "symbol") return undefined;
  const quote = `write "${source}" in quotes`;
  if (OLD_BOOLEAN.test(source)) return `OPA reads ${source} as a boolean; ${quote}, or write true or false`;
  if (typeof value === "number" ? isOddNumber(value, source) : isOldNumber(source)) {
    return `${source} can be read in two ways; ${quote}, or write a plain decimal number`;
  }
  return isKey && String(value) !== source ? `a key must be text; ${quote}` : undefined;
}

function isOldNumber(source: string): boolean {
  return !source.startsWith("_") && OLD_NUMBER.test(source.replaceAll("_", ""));
}

/** Octal to OPA, no JSON number, or more digits than a double holds. */
function isOddNumber(value: number, source: string): boolean {
  const digits = source.replace(/^[-+]/, "");
  const rounded = /^\d+$/.test(digits) && String(Math.abs(value)) !== digits;
  return /^0\d/.test(digits) || !Number.isFinite(value) || rounded;
}

/** OPA lets a merge overwrite the keys that came before it; YAML does not. */
function mergeFault({ items }: YAMLMap, document: Document): string | undefined {
  const merge = items.find(({ key }) => isScalar(key) && typeof key.value === "symbol");
  if (!merge || merge === items[0]) return undefined;
  const merged = [valueOf(merge.value as Node, document)].flat();
  const overwritten = items
    .slice(0, items.indexOf(merge))
    .find(({ key }) => merged.some((source) => valueAt(source, [String(key)]) !== undefined));
  return overwritten && `OPA would let << overwrite ${String(overwritten.key)}; put << first`;
}

function valueOf(node: Node | null, document: Document): Json {
  try {
    // Through JSON, which refuses an alias to its own ancestor.
    return JSON.parse(JSON.stringify(node?.toJS(document, { maxAliasCount: MAX_ALIASES }) ?? null)) as Json;
  } catch (error) {
    throw invalidSettings([messageOf(error).split("\n")[0]!]);
  }
}

/** Where the longest part of `place` that the file spells out begins. */
function offsetOf(document: Document, place: Place): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of place) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.source === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range![0];
  }
  return offset;
}
