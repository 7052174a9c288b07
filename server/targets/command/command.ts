// A shell command: one target for each simple command in it, and ordinary ones for its files and URLs.
import { posix } from "node:path";
import { z } from "zod";
import type { Call } from "../../call.js";
import { parsePointer, valueAt } from "../../json/pointer.js";
import { describeFile } from "../file/file.js";
import { normalizePath } from "../file/path.js";
import { checkedText, InvalidTarget, targetType, type Derived, type Scope } from "../target.js";
import { advice } from "./advice.js";
import { facts } from "./facts.js";
import { NotCovered } from "./faults.js";
import { locateFolder } from "./paths.js";
import { createReport, UNKNOWN_FOLDER } from "./report.js";
import { sampling } from "./sampling.js";
import { readArgv, readScript, type Folders } from "./script.js";
import { compileTable, programsSchema, type Table } from "./table.js";

export const command = targetType({
  facts,
  alsoNames: ["file", "url"],
  searchedBy: ["program"],
  shortName: (program) => posix.basename(program),
  options: {
    argv: z.boolean().default(false).describe("Whether the argument is a list of words that no shell reads."),
    cwd: z
      .string()
      .regex(/^\/(?:[^~*]|~[01])*$/, "expected a JSON Pointer such as /workdir")
      .optional()
      .describe("The argument that holds the working folder."),
  },
  keys: {
    grant: {
      commands: z
        .array(checkedText((entry) => (entry === "*" ? undefined : entryFault(entry))))
        .optional()
        .describe("A program and its subcommand. A final ... admits any further words, and * any command."),
    },
    deny: {
      commands: z
        .array(checkedText(entryFault))
        .min(1, "must list at least one")
        .optional()
        .describe("A program, and the subcommand, options and other words that it must get."),
    },
    settings: {
      programs: programsSchema.optional().describe("Descriptions that add to the pack's, or replace them."),
    },
  },
  maxLength: 100_000,
  prepare({ argv, cwd }, scope) {
    const table = compileTable(programsSchema.parse(scope.packPrograms ?? {}), scope.settings.programs);
    const folderPointer = cwd === undefined ? undefined : parsePointer(cwd);
    function deriveList(texts: string[], call: Call): Derived {
      const named = folderPointer && valueAt(call.action.arguments, folderPointer);
      const { report, folder, home } = begin(table, scope, call, named ?? undefined);
      if (argv) readArgv(texts, [folder], report);
      // A tool may run the items of a list in one shell, so a `cd` carries over.
      else texts.reduce<Folders>((folders, text) => readScript(text, folders, report, home), [folder]);
      if (report.targets.length === 0) throw new InvalidTarget("holds no command");
      return { targets: report.targets };
    }
    return {
      deriveList,
      derive(text, call) {
        if (argv) throw new InvalidTarget("must be a list of words");
        return deriveList([text], call);
      },
    };
  },
  sampling,
  advice,
});

/** The pack compares an entry with a command word by word. */
function entryFault(entry: string): string | undefined {
  const words = entry.replace(/ \.\.\.$/, "").split(" ");
  if (words.some((word) => word === "" || /\s/.test(word))) return "separate words with one space";
  if (/[*?"'`$;&|<>\\“”‘’…]/.test(entry) || words.includes("..."))
    return "takes plain words of one command, with no wildcard or quotes; it may end in ...";
  if (/(?:^|\/)\.\.\/|\/\.?\/|\/$/.test(words[0]!))
    return "write the program's path with no .. and no extra slash";
  return /^\w+=|^~/.test(entry) ? "must start with a program's name or path" : undefined;
}

/** `named` is the value of the argument that holds the working folder. */
function begin(table: Table, scope: Scope, call: Call, named: unknown) {
  const { environment = {} } = call;
  const [root, cwd, home, repository] = [
    scope.server.root,
    environment.cwd,
    environment.home,
    environment.properties?.repository,
  ].map((path) => (typeof path === "string" ? normalizePath(path) : undefined));
  const start = cwd ?? root ?? UNKNOWN_FOLDER;
  const tops = [repository ?? root, cwd].filter((path) => path !== undefined);
  const report = createReport({
    table,
    start,
    tops,
    base: root ?? cwd,
    home,
    describeFile: (use) => describeFile(use, scope, call),
  });
  return { report, folder: named === undefined ? start : namedFolder(named, start), home };
}

function namedFolder(value: unknown, start: string): string {
  // Tools differ on whether they expand a ~ here.
  if (
    typeof value !== "string" ||
    value.startsWith("~") ||
    (!value.startsWith("/") && start === UNKNOWN_FOLDER)
  )
    throw new InvalidTarget("needs an absolute path as its working folder");
  try {
    return locateFolder({ value: value || "." }, { folder: start, start, tops: [] }, false);
  } catch (error) {
    throw error instanceof NotCovered ? new InvalidTarget("needs a plain path as its working folder") : error;
  }
}
