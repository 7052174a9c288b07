// Entries of a grant's `commands` that let a call run or reach whatever it likes.
import { posix } from "node:path";
import { valueAt } from "../../json/pointer.js";
import { runsItsArguments } from "../../targets/command/wrappers.js";
import type { Problem } from "../../manifest/problem.js";
import { type SettingsContext, quoted } from "../../manifest/context.js";

/** With no script, or with `-`, these run their standard input. */
const INTERPRETER =
  /^(?:python[\d.]*|node|deno|bun|ruby|perl|php|lua|pwsh|zsh|dash|ksh|fish|sqlite3|psql|mysql)$/;
/** Further words can make these run any program. */
const RUNS_ANYTHING = new RegExp(
  `^(?:${[
    "git(?: (?:bisect|clone|difftool|pull|push|rebase|submodule))?",
    "(?:npm|pnpm|yarn|bun)(?: (?:add|dlx|exec|i|install|x))?",
    "(?:pip3?|uv|poetry|cargo|go|bundle)(?: (?:exec|install))?|(?:uv|poetry) run|uvx|pipx|bunx",
    "(?:docker|podman|kubectl)(?: (?:exec|run))?",
    "make|gawk|rsync|vim?",
  ].join("|")})$`,
);
const INLINE_CODE = /^-[cemp]?$|^--eval$/;

/** The pack describes none of these, and their words name files or hosts. */
const NAMES_PLACES = new Set(
  `7z ack ag bat dd fd gunzip gzip hexdump http install less ln more nc openssl patch scp strings unzip wget yq zcat
  zgrep zip`.split(/\s+/),
);

export function* checkCommands({ grants, settings }: SettingsContext): Generator<Problem> {
  for (const { rule, place } of grants) {
    if (rule.approval || rule.confirm || rule.sandbox === "required") continue;
    for (const [index, entry] of (rule.commands ?? []).entries()) {
      const program = entry.replace(/ \.\.\.$/, "");
      if (program !== entry && NAMES_PLACES.has(program) && !valueAt(settings.programs, [program])) {
        yield {
          code: "undescribed_program",
          place: [...place, "commands", index],
          message: `${program} is not described, so paths, hosts and classification do not limit what it reaches`,
          cure: "Describe it under programs, or list each command in full",
        };
      }
      if (entry !== "*" && !runsAnything(entry)) continue;
      yield {
        code: "any_command",
        place: [...place, "commands", index],
        message: `${quoted(entry)} can run any command with nobody's approval, and so reach any file or host`,
        cure: "List each command in full, or add `sandbox: required`, `confirm` or an approval",
      };
    }
  }
}

function runsAnything(entry: string): boolean {
  const isOpen = entry.endsWith(" ...");
  const [path = "", ...args] = entry.replace(/ \.\.\.$/, "").split(" ");
  const program = posix.basename(path);
  if (INTERPRETER.test(program) && args.length === 0) return true;
  if (INTERPRETER.test(program) && args.length === 1 && INLINE_CODE.test(args[0]!))
    return isOpen || args[0] === "-";
  if (args.length === 0 && runsItsArguments(program)) return isOpen;
  return isOpen && RUNS_ANYTHING.test([program, ...args].join(" "));
}
