// Reads a described program's arguments as the program does, and gives each word its role.
import { NotCovered, Unreadable } from "./faults.js";
import { isExclusion, WHOLE_REPOSITORY } from "./git.js";
import { isNoSedScript } from "./sed.js";
import { NO_OPTIONS, type Operands, type Program, type Role, type Table } from "./table.js";
import { STARTS_WILD, type Word } from "./words.js";

export interface Argument {
  role: Role;
  word: Word;
  /** Set on what git takes as a path, which it matches as a pattern. */
  pathspec?: boolean;
}

export interface Reading {
  values: Argument[];
  /** The role that git gives a path. */
  paths?: Role;
  /** As written, without the path that the program takes when none is given. */
  written?: { options: GivenOption[]; operands: Argument[]; beforeDashes?: number };
}

export interface GivenOption {
  name: string;
  value?: string;
  /** Whether the shell takes its word for a glob. */
  wild?: boolean;
}

export interface Invocation {
  /** The program and its subcommand, as the table has them. */
  name: string;
  /** How GNU's program reads the words, and then how others do. Throws for a word that is not covered. */
  readings(piped: boolean): Iterable<Reading>;
}

interface Scanned {
  given: Set<string>;
  options: GivenOption[];
  values: Argument[];
  operands: Word[];
  /** How many operands came before `--`. */
  beforeDashes?: number;
}

/** Like programs with subcommands, these have a parser of their own, which takes options anywhere on every system. */
const OWN_PARSER = /^(?:curl|jq|rg)$| /;
const ABOUT_ITSELF: ReadonlySet<string> = new Set(["--help", "--version"]);
const NAMES_NO_PATH = /^(?:text|number|revision|folder|.*-(?:script|filter|format|text))$/;

/** Undefined for a program or a subcommand that the table does not describe. */
export function findInvocation(words: Word[], { programs, parents }: Table): Invocation | undefined {
  let name = words[0]!.value;
  if (name.includes(" ")) return undefined;
  let args = words.slice(1);
  if (programs.has(name) && args.length === 1 && ABOUT_ITSELF.has(args[0]!.value))
    return { name, readings: () => [{ values: [] }] };
  let leading: Argument[] = [];
  if (parents.has(name)) {
    const { values, operands } = scan(args, programs.get(name) ?? NO_OPTIONS, "posix");
    if (operands.length > 0) [leading, args] = [values, operands];
  }
  while (parents.has(name) && args[0] && !args[0].value.startsWith("-")) {
    if (args[0].glob ?? args[0].value.includes(" ")) return undefined;
    name = `${name} ${args.shift()!.value}`;
  }
  const program = programs.get(name);
  return (
    program && {
      name,
      *readings(piped) {
        for (const scanned of scans(args, program, name)) {
          const usage = usageOf(program, scanned.given);
          const written = { ...scanned, operands: assignRoles(scanned, usage, name) };
          const operands = dropExclusions(written.operands);
          const values = [...leading, ...scanned.values, ...operands, ...defaultPath(operands, usage, piped)];
          yield { values, paths: usage.paths, written };
        }
      },
    }
  );
}

/** BSD's programs, and GNU's under POSIXLY_CORRECT, take each word after the first operand as an operand too. */
function* scans(args: Word[], program: Program, name: string): Iterable<Scanned> {
  const gnu = scan(args, program, program.style);
  const inPlace = gnu.values.some(({ role, word }) => role === "in-place" && word.value === "");
  // In `sed -i '' SCRIPT`, GNU's sed runs the empty script, which leaves each file as it is.
  const isForBsd =
    inPlace && gnu.operands[0]?.value === "" && [...gnu.given].every((each) => /^-[iEr]$/.test(each));
  if (!isForBsd) yield gnu;
  for (const [option, cure] of program.unportable)
    if (gnu.given.has(option)) throw new NotCovered(option, `means something else on some systems; ${cure}`);
  if (program.style !== "gnu" || OWN_PARSER.test(name)) return;
  const posix = scan(args, program, "posix");
  if (posix.operands.length > gnu.operands.length && takesAll(program, posix)) yield posix;
  if (!inPlace || !gnu.given.has("-i")) return;
  // BSD's `sed -i` takes the next word as a suffix, so what looks like the first file may be the script.
  const options = new Map(program.options).set("-i", { values: ["in-place"], optional: false });
  const bsd = args.at(-1)!.value === "-i" ? undefined : scan(args, { ...program, options }, "posix");
  if (bsd && (bsd.given.has("-e") || !isNoSedScript(bsd.operands[0]?.value ?? "."))) yield bsd;
}

/** A program that gets more operands than it takes does nothing. */
function takesAll(program: Program, { given, operands }: Scanned): boolean {
  const { roles = [], repeated = -1 } = usageOf(program, given).operands ?? {};
  return repeated >= 0 || operands.length <= roles.length;
}

function scan(args: Word[], { options, usual, harmless }: Program, style: Program["style"]): Scanned {
  const scanned: Scanned = { given: new Set(), options: [], values: [], operands: [] };
  // Git reads a revision's options in passes, so in `--grep -L…` the first pass takes the value as an option.
  const mayMisreadValues =
    style === "whole" || usual.operands?.roles.some((role) => role === "revision" || role === "object");
  const lastOption = args.findLastIndex(({ value }) => value.startsWith("-"));
  let at = 0;
  let optionsEnded = style === "none";

  /** `attached` is the text that follows the name in the same word. */
  function take(name: string, attached: string | undefined, word: Word): void {
    const option = options.get(name);
    if (!option && word.glob) throw new Unreadable(word.value, "is a glob in an option; put it in quotes");
    if (!option) throw new NotCovered(name, "is not a known harmless option");
    scanned.given.add(name);
    if (attached !== undefined && option.values.length !== 1)
      throw new NotCovered(word.value, "has a value that is not known to be harmless");
    // Whatever `--include=*.ts` matches is the same option again.
    if (word.glob && !(name.startsWith("--") && option.values[0] === "text" && attached !== undefined))
      throw new NotCovered(word.value, "is a glob in an option; put it in quotes");
    for (const role of option.values) {
      const isSeparate = attached === undefined && !option.optional;
      scanned.values.push({ role, word: isSeparate ? nextValue(name) : { value: attached ?? "" } });
    }
    const value = option.values.length > 0 ? scanned.values.at(-1)!.word.value : undefined;
    scanned.options.push({ name, value, wild: word.glob !== undefined });
  }

  function nextValue(name: string): Word {
    const word = args[at++];
    if (!word) throw new NotCovered(name, "needs a value");
    if (word.glob) throw new NotCovered(word.value, "is a glob in an option; put it in quotes");
    if (mayMisreadValues && /^-[^\s\d]/.test(word.value))
      throw new NotCovered(word.value, `looks like an option where ${name} needs a value`);
    return word;
  }

  function takeLetters(letters: string, word: Word): void {
    for (let index = 0; index < letters.length; index++) {
      const name = `-${letters[index]}`;
      const option = options.get(name);
      if (!option?.values.length) {
        take(name, undefined, word);
        continue;
      }
      const attached = letters.slice(index + 1);
      // Some programs drop the = of `-f=x`. Without a dash, tar takes each value from the next word.
      if ((attached.startsWith("=") && option.values[0] !== "text") || (attached && letters === word.value))
        throw new NotCovered(word.value, "needs its value as a word of its own");
      return take(name, attached || undefined, word);
    }
  }

  while (at < args.length) {
    const word = args[at++]!;
    const { value, glob } = word;
    if (!optionsEnded && glob && STARTS_WILD.test(glob)) {
      // A match named `--` would turn a later option's value into a file.
      if (!harmless || at <= lastOption)
        throw new NotCovered(value, "could match an option; start it with ./");
    }
    if (style === "tar" && at === 1 && !value.startsWith("-")) takeLetters(value, word);
    else if (optionsEnded || value === "-" || !value.startsWith("-")) {
      scanned.operands.push(word);
      if (style === "posix") optionsEnded = true;
    } else if (style === "whole") take(value, undefined, word);
    else if (value === "--") [optionsEnded, scanned.beforeDashes] = [true, scanned.operands.length];
    else if (/^-\d+$/.test(value) && options.has("-NUM")) scanned.options.push({ name: "-NUM" });
    else if (!value.startsWith("--")) takeLetters(value.slice(1), word);
    else if (!value.includes("=")) take(value, undefined, word);
    else take(value.slice(0, value.indexOf("=")), value.slice(value.indexOf("=") + 1), word);
  }
  return scanned;
}

function usageOf({ usual, variants }: Program, given: Set<string>): Operands {
  let usage = usual;
  for (const { any, refuses, changes } of variants) {
    const cause = any.find((name) => given.has(name));
    if (cause === undefined) continue;
    const clash = refuses.find((name) => given.has(name));
    if (clash) throw new NotCovered(clash, `can't be combined with ${cause}`);
    usage = { ...usage, ...changes };
  }
  return usage;
}

function assignRoles({ operands, beforeDashes }: Scanned, usage: Operands, name: string): Argument[] {
  const { roles = [], repeated = -1 } = usage.operands ?? {};
  const last = roles.length - 1;
  // An operand that git must have, such as a pattern, may itself follow `--`.
  const firstPath = Math.max(beforeDashes ?? Infinity, repeated < 0 ? roles.length : repeated);
  return operands.map((word, index) => {
    const fromEnd = operands.length - 1 - index;
    const position = repeated < 0 || index < repeated ? index : Math.max(repeated, last - fromEnd);
    const role = roles[position];
    if (usage.paths && (index >= firstPath || role === undefined))
      return { role: usage.paths, word, pathspec: true };
    if (role === undefined) throw new NotCovered(word.value, `is more than ${name} is known to take`);
    // A glob is any number of words, which would shift the roles of the others.
    if (word.glob && position !== repeated) throw new NotCovered(word.value, "is a glob; put it in quotes");
    return { role, word };
  });
}

/** A pathspec that excludes only narrows the others. With no other, git starts from everything. */
function dropExclusions(operands: Argument[]): Argument[] {
  const excludes = ({ pathspec, word }: Argument) => pathspec && isExclusion(word);
  const exclusion = operands.find(excludes);
  const rest = operands.filter((operand) => !excludes(operand));
  if (!exclusion || rest.some(({ pathspec }) => pathspec)) return rest;
  return [...rest, { ...exclusion, word: { value: WHOLE_REPOSITORY } }];
}

function defaultPath(operands: Argument[], usage: Operands, piped: boolean): Argument[] {
  const role = usage.paths ?? usage.operands?.roles.at(-1);
  if (!usage.default || !role || (piped && usage.reads_pipe)) return [];
  const isPath = ({ role, word }: Argument) =>
    role === "object" ? word.value.includes(":") : !NAMES_NO_PATH.test(role);
  const objects = operands.filter((operand) => operand.role === "object");
  const hasPath = operands.some((operand) => operand.role !== "object" && isPath(operand));
  if (hasPath || (objects.length > 0 && objects.every(isPath))) return [];
  return [{ role, word: { value: usage.default }, pathspec: usage.paths !== undefined }];
}
