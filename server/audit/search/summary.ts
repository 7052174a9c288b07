// A call in one line, for a list.
import type { JsonObject } from "../../json/value.js";
import type { CommandFacts } from "../../targets/command/facts.js";
import { workingFolder } from "../index/guess.js";
import { namesOf, type RecordedCall, targetsOf } from "../index/targets.js";

const SHOWN_COMMANDS = 5;
const SHOWN_WORDS = 8;
const WORD_LENGTH = 48;
const NAME_LENGTH = 255;

/** Each command by its words, and then in brackets the targets that the words don't show. */
export function summaryOf(call: RecordedCall): string | undefined {
  const { targets } = targetsOf(call);
  const folder = workingFolder(call.request);
  const short = (words: string[]): string[] => words.map((word) => shortened(word, folder));
  const commands = (targets as Partial<CommandFacts>[]).flatMap(({ program, args = [] }) =>
    program ? [short([program, ...args])] : [],
  );
  const words = new Set(commands.flat());
  const names = new Set(short(targets.length > 0 ? targets.flatMap(otherNames) : spelledPaths(call)));
  const others = listed(
    [...names].filter((name) => !words.has(name)),
    ", ",
  );
  // A command that programs read in different ways is a target once for each.
  const lines = new Set(commands.map((each) => listed(each.map(quoted), " ")));
  if (lines.size === 0) return others || undefined;
  return `${listed([...lines], "; ", SHOWN_COMMANDS)}${others && ` [${others}]`}`;
}

function listed(items: string[], separator: string, most = SHOWN_WORDS): string {
  const rest = items.length > most ? [`(${items.length - most} more)`] : [];
  return [...items.slice(0, most), ...rest].join(separator);
}

function quoted(word: string): string {
  return /^$|[\s;]/.test(word) ? `"${word}"` : word;
}

function otherNames(target: JsonObject): string[] {
  const { path, glob, url, tables, address, access, recursive, below } = target;
  const word = target.word as string | undefined;
  // A command's working folder is a target too, and the same in most rows.
  if (below || (word?.startsWith("/") && access === "read" && !recursive)) return [];
  const whole = word?.endsWith("…") ? undefined : word;
  return [whole ?? glob ?? path ?? url ?? tables ?? address ?? []].flat() as string[];
}

/** Any word may be a relative path, so only those that the arguments spell in full are shown. */
function spelledPaths(call: RecordedCall): string[] {
  const text = JSON.stringify(call.request?.action?.arguments ?? {});
  return namesOf(call).flatMap(({ name }) =>
    name.startsWith("/") && text.includes(`"${name}"`) ? name : [],
  );
}

/** A long path loses its first folders, and never its file name. Any other word loses its end. */
function shortened(word: string, folder: string | undefined): string {
  const text = folder && word.startsWith(`${folder}/`) ? word.slice(folder.length + 1) || "." : word;
  if (text.length <= WORD_LENGTH) return text;
  // A name with an extension may hold spaces. Other text with spaces is more likely a message or a script.
  const isPath = !/\n|:\/\//.test(text) && (/^\/|\.\w{1,8}$/.test(word) || /^\S*\/\S*$/.test(text));
  if (!isPath) return `${text.slice(0, WORD_LENGTH).toWellFormed()}…`;
  const kept =
    /\/.+/s.exec(text.slice(-WORD_LENGTH))?.[0] ?? text.slice(-NAME_LENGTH).replace(/^.*(?=\/.)/s, "");
  return kept === text ? text : `…${kept.toWellFormed()}`;
}
