// Programs that run other commands, and built-ins that change what later commands mean.
import { posix } from "node:path";
import { Unreadable } from "./faults.js";
import type { Word } from "./words.js";

/** `own` is the wrapper's name and options. `inShell` says that a `cd` inside it moves the shell. */
export type Wrapper = { own: Word[] } & (
  | { words: Word[]; inShell: boolean }
  | { script: string; posix: boolean }
);

const SHELL = /^(?:(?:\/usr)?\/bin\/)?(bash|sh)$/;
const SHELL_OPTIONS = /^(?:-[elux]+ )*-[elux]*c[elux]*$/;
const TIMEOUT_OPTIONS = /^(?:--foreground|--preserve-status|--(?:signal|kill-after)=\w+)$/;
const DURATION = /^[\d.]+[smhd]?$/;
/** The options of `set` that leave the meaning of every command as it is. */
const HARMLESS_SET = /^(?: [-+][eux]+| [-+][eux]*o (?:pipefail|errexit|nounset|xtrace))+$/;

/** The last line is zsh's. */
const CHANGES_THE_SHELL = new Set(
  `. alias bind builtin compgen complete declare enable eval exec export fc getopts hash history jobs let local
  mapfile popd pushd read readarray readonly set shopt source trap typeset unalias unset
  - autoload chdir disable emulate float functions integer nocorrect noglob r repeat setopt unhash unsetopt zmodload`.split(
    /\s+/,
  ),
);

const RUNS_ITS_ARGUMENTS = new Set(
  `bash busybox chroot chrt dash doas env fish flock ionice ksh nice nohup npx parallel runuser script setsid sh
  ssh stdbuf strace su sudo taskset time timeout unshare watch xargs zsh`.split(/\s+/),
);

/** Whether a deny rule must look for its program among this one's arguments. */
export function runsItsArguments(program: string): boolean {
  return RUNS_ITS_ARGUMENTS.has(posix.basename(program));
}

/** What the command runs, if that is all it does. */
export function unwrap(words: Word[]): Wrapper | undefined {
  const values = words.map(({ value }) => value);
  const [name = "", first] = values;
  if (words[0]!.glob) throw new Unreadable(name, "is a glob in place of a program");
  if (name === "set" && HARMLESS_SET.test(` ${values.slice(1).join(" ")}`)) return undefined;
  if (CHANGES_THE_SHELL.has(name)) throw new Unreadable(name, "can change what other commands mean");

  const runsFrom = (index: number, inShell = false): Wrapper => {
    const next = values[index];
    if (next === undefined || next.startsWith("-"))
      throw new Unreadable(next ?? name, "names no program to run");
    return { own: words.slice(0, index), words: words.slice(index), inShell };
  };
  if (name === "command") return first === "-v" || first === "-V" ? undefined : runsFrom(1, true);
  if (name === "time") return runsFrom(first === "-p" ? 2 : 1);
  if (name === "timeout") return runsFrom(durationIndex(values) + 1);
  return SHELL.test(name) ? unwrapShell(words, values) : undefined;
}

function durationIndex(values: string[]): number {
  for (let index = 1; ; index++) {
    const value = values[index] ?? "timeout";
    if (DURATION.test(value)) return index;
    if ((value === "-s" || value === "-k") && /^\w+$/.test(values[index + 1] ?? "")) index++;
    else if (!TIMEOUT_OPTIONS.test(value)) throw new Unreadable(value, "is no known option or duration");
  }
}

function unwrapShell(words: Word[], values: string[]): Wrapper | undefined {
  const [name = "", first] = values;
  // A script in a file is the project's own code, like any other program.
  if (first !== undefined && !/^[-+]|^\/(?:dev|proc)\//.test(first)) return undefined;
  const script = words.at(-1)!;
  if (!SHELL_OPTIONS.test(values.slice(1, -1).join(" ")) || script.glob || /^[-+]/.test(script.value)) {
    throw new Unreadable(name, "needs -c and one quoted script");
  }
  return { own: words.slice(0, -1), script: script.value, posix: !name.endsWith("bash") };
}
