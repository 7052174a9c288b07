// Secrets on a command line, whether it is written as shell text or as a list of words.
import { looksGenerated } from "./generated.js";
import { anyOf, secretName } from "./names.js";
import { eachMatch, endOf, type Finder, type Range } from "./span.js";
import { PASSWORD, readsAsProse, secretIn } from "./values.js";

interface Program {
  /** The program, or the subcommand, after which the options below take a password. */
  names: string;
  /** Options whose next word is the password. */
  before?: string[];
  /** Matches what precedes the password within a word. */
  within?: RegExp;
  /** Options whose next word is `user:password`. */
  beforePair?: string[];
}

const PROGRAMS: Program[] = [
  {
    names: "mysql(?:dump|admin|import|check|show|binlog|sh)? mariadb(?:-[a-z]+)? 7za? unrar",
    within: /^-p(?![\d.]+:\d)/,
  },
  { names: "sshpass", before: ["-p"], within: /^-p/ },
  { names: "login mongo(?:sh|dump|restore|export|import)? cqlsh", before: ["-p"] },
  { names: "redis-cli valkey-cli", before: ["-a"] },
  { names: "sqlcmd bcp zip unzip ipmitool mosquitto_[ps]ub", before: ["-P"] },
  { names: "ssh-keygen", before: ["-N", "-P"] },
  { names: "ldap(?:search|add|modify|delete|whoami|passwd)", before: ["-w"] },
  { names: "openssl", before: ["-k"], within: /^pass:/ },
  { names: "curl", beforePair: ["-u", "-U", "--user", "--proxy-user"], within: /^(?:-u|--user=)[^:]+:/ },
  { names: "smbclient rpcclient", within: /^[\w\\/.-]+%/ },
];

const PROGRAM_NAME = new RegExp(`(?:^|/)(?:${PROGRAMS.map(({ names }) => `(${anyOf(names)})`).join("|")})$`);
export const PROGRAM_HINT = new RegExp(
  String.raw`\b${anyOf(PROGRAMS.map(({ names }) => names).join(" "))}\b`,
);
const MAX_NAME_LENGTH = 128;
/** Words that follow an option in a sentence or in a program's help. */
const ABOUT_OPTION =
  /^(?:[A-Z][A-Z_]*|[<[].*|(?:option|flag|argument|arg|parameter|switch|value|str|text|instead)s?\W*)$/;

/** Takes a command's words in order, and gives the part of each that is a secret. */
export type CommandReader = (word: string) => Range | undefined;

export function commandReader(): CommandReader {
  let program: Program | undefined;
  let [previous, earlier] = ["", ""];

  function read(word: string): Range | undefined {
    const opening = program?.beforePair?.includes(previous) ? /^[^:]*:/ : program?.within;
    const start = opening?.exec(word)?.[0].length;
    if (start !== undefined) {
      const found = secretIn(PASSWORD, word.slice(start));
      return found && [start + found[0], start + found[1]];
    }
    // A flag, or a setting's name, as in `aws configure set NAME VALUE`.
    const isNamed = /^--?[a-z][\w.-]+$/i.test(previous) || earlier === "set" || earlier === "config";
    const name = program?.before?.includes(previous) ? PASSWORD : isNamed ? secretName(previous) : undefined;
    return name && isArgument(word, program ? "" : earlier) ? secretIn(name, word) : undefined;
  }

  return (word) => {
    const found = read(word);
    const match = word.length <= MAX_NAME_LENGTH ? PROGRAM_NAME.exec(word) : null;
    // What follows the password of sshpass is another command, whose `-p` is a port.
    if (found && program?.names === "sshpass") program = undefined;
    else if (match && !found && !/^--?name$/.test(previous))
      program = PROGRAMS[match.findLastIndex(Boolean) - 1];
    [earlier, previous] = [previous, word.length <= MAX_NAME_LENGTH ? word : ""];
    return found;
  };
}

function isArgument(word: string, beforeOption: string): boolean {
  const examined = word.slice(0, MAX_NAME_LENGTH);
  if (looksGenerated(examined)) return !/^--[a-z]/.test(word);
  if (word.length < 4 || /^-|^(?:env|file|fd):|^\d+:\d+$/.test(word)) return false;
  return !ABOUT_OPTION.test(examined) && !readsAsProse(examined) && !readsAsProse(beforeOption);
}

const COMMAND_START = new RegExp(
  String.raw`(?<![\w.]|[A-Za-z]-)(?:${PROGRAMS.map(({ names }) => anyOf(names)).join("|")}|(?<=config(?:ure)? )set|(?<=git )config|` +
    String.raw`--?[\w.-]{0,40}?(?:[Pp]ass|pw|[Ss]ecret|[Tt]oken|[Kk]ey|auth|cred)[\w-]{0,40})(?=["']?[\s,\0])`,
  "g",
);

// Each matches a separator and the next word. Group 1 is what precedes a quote, and the last group is the rest.
const SHELL_WORD =
  /(?: \\\r?\n[ \t]*| |\0)(?:([^\s\0"'`;|&<>()]*)(?:"([^"\n]*)"|'([^'\n]*)')|([^\s\0"'`;|&<>(][^\s\0"'`]*))/dy;
const LIST_WORD = /["']?,\s{0,80}()(?:"([^"\n]*)"|'([^'\n]*)')/dy;
const YAML_FLOW_WORD = /, ()([\w+/=.-]+)(?=[,\]])/dy;
const YAML_WORD = /["']?\r?\n(?:[^\n]{0,200}?[ \t+])??- ()(?:"([^"\n]*)"|'([^'\n]*)'|([^\s:]+)(?!\S))/dy;

export const findCommandSecrets: Finder = (text, report) =>
  eachMatch(COMMAND_START, text, (start) => {
    const read = commandReader();
    const before = text.slice(Math.max(0, start.index - 16), start.index);
    read(/([\w-]*) ?$/.exec(before)![1]!);
    read(start[0]);
    const separators = separatorsFor(before, text[endOf(start)]!);
    let at = endOf(start);
    for (let match; (match = nextWord(text, at, separators)); at = endOf(match)) {
      // A quoted part may follow an option directly, as in `-p'…'`.
      const [option, group] = [match[1] ?? "", match.findLastIndex((part) => part !== undefined)];
      const found = read(option + match[group]!);
      const offset = match.indices![group]![0] - option.length;
      if (found)
        report({
          start: offset + Math.max(found[0], option.length),
          end: offset + found[1],
          kind: "password",
        });
      // A quoted word may be a command of its own, as after `sh -c`.
      else if (/\s/.test(match[group]!)) return offset + option.length;
    }
    return at;
  });

/** How the words go on, given what stands before and after the first. */
function separatorsFor(before: string, after: string): RegExp[] {
  if (/- ["']?$/.test(before)) return [YAML_WORD, SHELL_WORD];
  if (after === '"' || after === "'") return [LIST_WORD];
  return after === "," && /(?:\[|, )$/.test(before) ? [YAML_FLOW_WORD, LIST_WORD] : [SHELL_WORD];
}

function nextWord(text: string, at: number, separators: RegExp[]): RegExpExecArray | undefined {
  for (const separator of separators) {
    separator.lastIndex = at;
    const match = separator.exec(text);
    if (match) return match;
  }
  return undefined;
}
