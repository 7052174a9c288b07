// Collects the targets of one call's command.
import type { SearchCommand } from "../../../clients/typescript/src/messages.js";
import type { FileUse } from "../file/file.js";
import { READER } from "../file/search.js";
import { InvalidTarget, type Facts } from "../target.js";
import { describeUrl } from "../url.js";
import { findInvocation, type Invocation } from "./arguments.js";
import type { CommandFacts } from "./facts.js";
import { NotCovered, shorten, TOO_LARGE, Unreadable } from "./faults.js";
import { isApiWrite } from "./gh.js";
import { isWithin, locateFolder, locatePath, type CommandPlace } from "./paths.js";
import { usesOf, type Use } from "./roles.js";
import { searchOf } from "./search.js";
import { parseForDenies } from "./spellings.js";
import type { Table } from "./table.js";
import type { Word } from "./words.js";
import { runsItsArguments } from "./wrappers.js";

const MAX_TARGETS = 1000;
/** Braces and `cd` multiply a command, so the work is bounded too: characters, and a fixed cost for each target. */
const MAX_WORK = 500_000;
const TARGET_WORK = 50;

/** Stands for the working folder when the call gives none. */
export const UNKNOWN_FOLDER = "";

export interface Surroundings extends Omit<CommandPlace, "folder"> {
  table: Table;
  /** What a grant's relative programs are resolved against. */
  base?: string;
  home?: string;
  describeFile(use: FileUse): Facts[];
}

export interface Report {
  targets: Facts[];
  /** Returns the folder that the shell is in if the command succeeds. */
  command(words: Word[], folder: string, piped: boolean): string;
  wrapper(words: Word[]): void;
  redirection(operator: string, word: Word, folder: string): void;
  fault(fault: NotCovered, words?: string[]): void;
  /** Reports what `read` does not cover as a fault of these words, and then returns false. */
  attempt<T>(words: Word[], read: () => T): T | false;
}

export function createReport(around: Surroundings): Report {
  const { table, start, tops, base, home } = around;
  const targets: Facts[] = [];
  const seen = new Set<string>();
  /** Where earlier parts of the command have moved or copied a folder. */
  const filled = new Set<string>();
  let work = 0;
  let searches = 0;

  function add(facts: Facts): void {
    if (targets.push(facts) > MAX_TARGETS) throw new InvalidTarget(`names more than ${MAX_TARGETS} targets`);
  }

  function isNew(key: string): boolean {
    work += key.length + TARGET_WORK;
    if (work > MAX_WORK) throw new InvalidTarget(TOO_LARGE);
    return seen.size < seen.add(key).size;
  }

  function addCommand(words: string[], more: Partial<CommandFacts>): void {
    if (!isNew(JSON.stringify([words, more]))) return;
    const [program = "", ...args] = words;
    const mayRunOthers = more.fault !== undefined || runsItsArguments(program);
    const mentions = mayRunOthers && words.flatMap((word) => word.split(/[\s;&|(){}<>`"'=!]+/));
    const parsed = parseForDenies(words, mentions || [], table);
    add({ type: "command", program, args, ...more, ...parsed, ...(mentions && { mentions }) });
  }

  function addUse(use: Use, reader?: SearchCommand): void {
    const isUrl = "url" in use;
    const key = isUrl ? use.url : `${use.access} ${use.recursive} ${use.glob}\n${use.unresolved ?? use.path}`;
    const picks = !isUrl && use.recursive && use.access === "read" && reader;
    if (!isNew(picks ? `${searches} ${key}` : key)) return;
    if (!isUrl && filled.size > 0 && isBelow(use.glob ? `${use.path}/*` : use.path, filled))
      report.fault(
        new Unreadable(use.word, "may be a link that this command brings; use it in another call"),
      );
    const found: Facts[] = isUrl ? [{ type: "url", ...urlFacts(use.url) }] : around.describeFile(use);
    // Not spread into a copy, which costs more here than the parse.
    for (const facts of found)
      add(Object.assign(facts, { via: "command", word: shorten(use.word) }, picks && { [READER]: reader }));
  }

  function placeAt(folder: string, word: string): CommandPlace {
    if (folder === UNKNOWN_FOLDER) throw new NotCovered(word, "runs in an unknown folder");
    addUse({ word: folder, path: folder, access: "read", recursive: false });
    return { folder, start, tops };
  }

  function command(words: Word[], folder: string, piped: boolean): string {
    const values = valuesOf(words);
    const program = values[0]!;
    const place = placeAt(folder, program);
    if (program === "cd") {
      const next = changeFolder(words, place, home);
      addCommand(values, { described: program });
      return placeAt(next, program).folder;
    }
    const invocation = findInvocation(words, table);
    if (invocation) {
      addDescribed(values, invocation, place, piped);
      return folder;
    }
    const glob = words.find((word) => word.glob);
    if (glob) throw new Unreadable(glob.value, "is a glob for a program that is not described");
    if (!program.includes("/")) addCommand(values, {});
    else addCommand([programPath(program, place), ...values.slice(1)], base ? { base } : {});
    return folder;
  }

  /** A later reading may not be covered. What the earlier ones name is a target all the same. */
  function addDescribed(words: string[], invocation: Invocation, place: CommandPlace, piped: boolean): void {
    let search: SearchCommand | undefined;
    const written: string[] = [];
    for (const reading of invocation.readings(piped)) {
      const { values, paths } = reading;
      const uses = usesOf(values, place, paths);
      // The enforcer knows whether its grep takes options after an operand.
      if (!search && (search = searchOf(invocation.name, reading, place))) searches++;
      // The entry `gh api` covers only reads, and `gh api ...` writes too.
      addCommand(words, isApiWrite(values) ? {} : { described: invocation.name });
      for (const use of uses) {
        addUse(use, search);
        if ("path" in use && use.access === "write" && use.recursive && !use.tracked) written.push(use.path);
      }
    }
    for (const path of written) filled.add(path);
  }

  const report: Report = {
    targets,
    command: (words, folder, piped) => report.attempt(words, () => command(words, folder, piped)) || folder,
    wrapper: (words) => addCommand(valuesOf(words), { wrapper: true }),
    redirection(operator, word, folder) {
      if (/^\/dev\/(?:tcp|udp)\//.test(word.value)) throw new NotCovered(word.value, "opens a connection");
      const role = operator === "<>" ? "edit" : operator.startsWith("<") ? "read" : "write";
      usesOf([{ role, word }], placeAt(folder, word.value)).forEach((use) => addUse(use));
    },
    fault: (fault, words = []) =>
      addCommand(words, { fault: fault.message, ...(fault instanceof Unreadable && { unreadable: true }) }),
    attempt(words, read) {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof NotCovered)) throw error;
        report.fault(error, valuesOf(words));
        return false;
      }
    },
  };
  return report;
}

function isBelow(path: string, folders: ReadonlySet<string>): boolean {
  return [...folders].some((folder) => path !== folder && isWithin(path, folder));
}

function valuesOf(words: Word[]): string[] {
  return words.map(({ value }) => value);
}

function changeFolder([, ...args]: Word[], place: CommandPlace, home?: string): string {
  const [word = home === undefined ? undefined : { value: home }, extra] = args;
  if (!word || extra || word.value.startsWith("-"))
    throw new Unreadable("cd", "needs one folder, and no option");
  return locateFolder(word, place, true);
}

function programPath(program: string, place: CommandPlace): string {
  const { path, unresolved } = locatePath(program, place);
  if (unresolved) throw new NotCovered(program, "may lead to another program; spell it out");
  return path;
}

function urlFacts(url: string): ReturnType<typeof describeUrl> {
  try {
    return describeUrl(url);
  } catch (error) {
    throw error instanceof InvalidTarget ? new NotCovered(url, error.message) : error;
  }
}
