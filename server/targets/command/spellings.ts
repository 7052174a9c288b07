// What a deny rule matches a described program by. Unlike a grant's reading, this one passes over unknown options.
import { posix } from "node:path";
import type { CommandFacts } from "./facts.js";
import { NO_OPTIONS, type Program, type Table } from "./table.js";

type Parsed = Pick<CommandFacts, "subcommand" | "options">;

/** A command that may run others also gets the options of each described program that it mentions. */
export function parseForDenies(words: string[], mentions: string[], table: Table): Parsed {
  const own = parseCommand(words, table);
  const names = mentions.map(programName);
  const others = [...new Set(names.slice(1))]
    .filter((name) => table.programs.has(name))
    .flatMap((name) => parseCommand(mentions.slice(names.indexOf(name, 1)), table).options ?? []);
  if (!own.options && others.length === 0) return {};
  return { ...own, options: [...new Set([...(own.options ?? []), ...others])] };
}

function parseCommand([first = "", ...args]: string[], { programs, parents }: Table): Parsed {
  let name = programName(first);
  if (!programs.has(name) && !parents.has(name)) return {};
  const options: string[] = [];
  let isSure = true;
  let optionsEnded = false;
  for (let at = 0; at < args.length; at++) {
    const word = args[at]!;
    const program = programs.get(name) ?? NO_OPTIONS;
    if (program.style === "none" || (word === "--" && program.style !== "whole")) optionsEnded = true;
    else if (!optionsEnded && (/^-./.test(word) || (program.style === "tar" && at === 0))) {
      const { names, values } = readOption(word, program);
      options.push(...names.flatMap((option) => program.synonyms.get(option) ?? option));
      at += values;
      // An unknown option may take the next word, which then only looks like the subcommand.
      if (names.length === 0 && parents.has(name)) isSure = false;
    } else if (parents.has(name) && (isSure || programs.has(`${name} ${word}`))) name = `${name} ${word}`;
    else if (program.style === "posix") optionsEnded = true;
    else if (name === "git push") options.push(...refspecOptions(word, program));
  }
  const subcommand = name.split(" ").slice(1);
  return { options, ...(isSure && subcommand.length > 0 && { subcommand }) };
}

/** The known options in a word, and how many of the next words are their values. */
function readOption(
  word: string,
  { options, synonyms, style }: Program,
): { names: string[]; values: number } {
  const isKnown = (name: string) => options.has(name) || synonyms.has(name);
  const valuesOf = (name: string) =>
    options.get(name)?.optional === false ? options.get(name)!.values.length : 0;
  if (style === "whole") return { names: [word].filter(isKnown), values: valuesOf(word) };
  if (word.startsWith("--")) {
    const name = word.split("=")[0]!;
    // Most programs take any abbreviation of a long option.
    const names = isKnown(name)
      ? [name]
      : [...options.keys(), ...synonyms.keys()].filter((each) => each.startsWith(name));
    return { names, values: name === word ? valuesOf(name) : 0 };
  }
  const letters = [...word.replace(/^-/, "")].map((letter) => `-${letter}`);
  const last = letters.findIndex((name) => options.get(name)?.values.length);
  return {
    names: letters.slice(0, last < 0 ? undefined : last + 1).filter(isKnown),
    values: last === letters.length - 1 ? valuesOf(letters[last]!) : 0,
  };
}

/** `git push origin +main` forces, and `git push origin :main` deletes. */
function refspecOptions(word: string, { synonyms }: Program): string[] {
  return synonyms.get(word.startsWith("+") ? "--force" : /^:./.test(word) ? "--delete" : "") ?? [];
}

/** Some disks ignore case. */
function programName(word: string): string {
  return posix.basename(word).toLowerCase();
}
