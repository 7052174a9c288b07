// Walks a shell script and reports each simple command and redirection, once for each folder that it may run in.
import { forEachChild, parse, type Command, type Pipeline, type Redirection, type SyntaxNode } from "unbash";
import { InvalidTarget } from "../target.js";
import { NotCovered, TOO_LARGE, Unreadable } from "./faults.js";
import type { Report } from "./report.js";
import { expandWord, HEREDOC_EXPANDS, type Word } from "./words.js";
import { unwrap } from "./wrappers.js";
import { isZshRedirection } from "./zsh.js";

const DIFFERS_IN_ZSH = "means something else to zsh; put it in quotes";
const MAX_DEPTH = 64;
const MAX_FOLDERS = 16;
/** The parser may scan the whole text again for each of these, so their number times its length is bounded. */
const RESCANS = /[$<>]\(|<</g;
const MAX_RESCANNED = 4_000_000;
/** Bash and the parser could disagree on where a word or a line ends. */
const ODD_CHARACTER = /(?![\t\n])[\p{Cc}\p{Cs}]/u;
/** The one form of `[[ … ]]` that surely means what `[ … ]` does. */
const FILE_TEST = /^\[\[ ((?:! )?-[defLrswx] (?:[\w./-]+|"[\w./ -]+")) \]\]$/;

/** The working folders that the shell may be in. */
export type Folders = readonly string[];

/** Where the shell may be after a command succeeds, and after it fails. */
interface Outcome {
  ok: Folders;
  failed: Folders;
}

interface ScriptContext {
  report: Report;
  source: string;
  home?: string;
  posix: boolean;
  depth: number;
  /** Whether standard input is surely a pipe. */
  piped: boolean;
}

/** Returns the folders that the script may leave its shell in. */
export function readScript(source: string, folders: Folders, report: Report, home?: string): Folders {
  return either(script(folders, { report, source, home, posix: false, depth: 0, piped: false }));
}

/** Reads the words of a program that is started with no shell. */
export function readArgv(argv: string[], folders: Folders, report: Report): void {
  const words = argv.map((value) => ({ value }));
  run(words, folders, { report, source: "", posix: false, depth: 0, piped: false });
}

function script(folders: Folders, context: ScriptContext): Outcome {
  const rescans = context.source.match(RESCANS)?.length ?? 0;
  if (rescans * context.source.length > MAX_RESCANNED) throw new InvalidTarget(TOO_LARGE);
  const odd = ODD_CHARACTER.exec(context.source);
  if (odd) context.report.fault(new Unreadable(odd[0].toWellFormed(), "is a control character"));
  return visit(parse(context.source), folders, context);
}

function visit(node: SyntaxNode, folders: Folders, outer: ScriptContext): Outcome {
  const context = deeper(outer, node.type === "Command" && outer.piped);
  switch (node.type) {
    case "Script":
    case "CompoundList": {
      const error = node.type === "Script" ? node.errors?.[0] : undefined;
      if (error) {
        const rest = context.source.slice(error.pos) || context.source;
        context.report.fault(new Unreadable(rest, "has a syntax error"));
      }
      return node.commands.reduce((last, each) => visit(each, either(last), context), stay(folders));
    }
    case "Statement": {
      const outcome = visit(node.command, folders, context);
      return node.background ? stay(folders) : outcome;
    }
    case "AndOr":
      return node.operators.reduce(
        ({ ok, failed }, operator, index) => {
          const next = visit(node.commands[index + 1]!, operator === "&&" ? ok : failed, context);
          return merge(next, operator === "&&" ? { ok: [], failed } : { ok, failed: [] });
        },
        visit(node.commands[0]!, folders, context),
      );
    case "Pipeline":
      return pipeline(node, folders, context);
    case "Subshell":
      visit(node.body, folders, context);
      return stay(folders);
    case "BraceGroup":
      return visit(node.body, folders, context);
    case "Redirected":
      for (const redirection of node.redirects) redirect(redirection, folders, context);
      return merge(visit(node.command, folders, context), { ok: [], failed: folders });
    case "If": {
      let outcome = stay([]);
      for (const { clause, then } of [node, ...node.elif]) {
        const { ok, failed } = visit(clause, folders, context);
        outcome = merge(outcome, visit(then, ok, context));
        folders = failed;
      }
      return merge(outcome, node.else ? visit(node.else, folders, context) : stay(folders));
    }
    case "Command":
      return command(node, folders, context);
    default:
      return other(node, folders, context);
  }
}

function other(node: SyntaxNode, folders: Folders, context: ScriptContext): Outcome {
  const text = textOf(node, context);
  const fileTest = context.posix ? undefined : FILE_TEST.exec(text)?.[1];
  if (fileTest) return script(folders, { ...context, source: `[ ${fileTest} ]` });
  context.report.fault(new Unreadable(text, "is more than a plain command"));
  visitCommandsIn(node, folders, context);
  return stay(folders);
}

function pipeline(node: Pipeline, folders: Folders, context: ScriptContext): Outcome {
  // To sh, `time` is a program.
  if (node.prefixes.some(({ type }) => type === "Time")) context.report.wrapper([{ value: "time" }]);
  const outcomes = node.commands.map((each, index) => visit(each, folders, { ...context, piped: index > 0 }));
  // Whether the last command runs in the shell itself depends on the shell and its options.
  return stay(union(folders, either(outcomes.at(-1) ?? stay(folders))));
}

function command(node: Command, folders: Folders, context: ScriptContext): Outcome {
  for (const redirection of node.redirects) redirect(redirection, folders, context);
  const written = node.name ? [node.name, ...node.args] : [];
  const values = written.map((word) => (word.type === "Word" ? word.value : word.text));
  // After each of these faults the words are still read, so that the files which they name are judged.
  const note = (fault: NotCovered) => context.report.fault(fault, values);
  for (const part of [...node.prefix, ...node.args].filter((each) => each.type === "Assignment")) {
    note(new Unreadable(part.text, "sets a variable"));
    visitCommandsIn(part, folders, context);
  }
  if (!node.name && node.redirects.length > 0)
    note(new NotCovered(textOf(node, context), "starts a program in zsh; put : first"));
  let words: Word[];
  try {
    refuseWordsAfterBothStreams(node);
    const shell = { ...context, program: node.name?.text };
    words = written.flatMap(({ text }) => expandWord(text, shell));
  } catch (error) {
    if (!(error instanceof NotCovered)) throw error;
    note(error);
    for (const part of written) visitCommandsIn(part, folders, context);
    return stay(folders);
  }
  const differing = words.find((word) => word.differsInZsh);
  if (differing) note(new NotCovered(differing.value, DIFFERS_IN_ZSH));
  const piped = context.piped && !node.redirects.some(replacesInput);
  return run(words.length > 0 ? words : [{ value: ":" }], folders, { ...context, piped });
}

function run(words: Word[], folders: Folders, context: ScriptContext): Outcome {
  const { report } = context;
  const wrapper = report.attempt(words, () => unwrap(words));
  if (wrapper === false) return stay(folders);
  if (wrapper === undefined) {
    const after = folders.map((folder) => report.command(words, folder, context.piped));
    return { ok: union(after, []), failed: folders };
  }
  report.wrapper(wrapper.own);
  if ("script" in wrapper) {
    script(folders, { ...deeper(context, false), source: wrapper.script, posix: wrapper.posix });
    return stay(folders);
  }
  const outcome = run(wrapper.words, folders, deeper(context, context.piped));
  // In zsh, `command cd` is a program, which leaves the shell where it is.
  return wrapper.inShell ? merge(outcome, stay(folders)) : stay(folders);
}

function redirect(node: Redirection, folders: Folders, context: ScriptContext): void {
  const unreadable = (why: string) => new Unreadable(textOf(node, context), why);
  const read = context.report.attempt([], () => {
    const { descriptor } = node;
    if (descriptor && descriptor.end - descriptor.pos > 1) throw unreadable("names a descriptor above 9");
    if (context.posix && node.operator.startsWith("&")) throw unreadable("means something else to sh");
    if (node.type === "HereDoc") {
      if (!node.closing || !/^(['"]?)[\w-]+\1$/.test(node.delimiter?.text ?? ""))
        throw unreadable("needs a plain delimiter, on a line of its own");
      if (!node.delimiter!.quoted && HEREDOC_EXPANDS.test(node.body.text))
        throw unreadable("expands its text; put the delimiter in quotes");
      return;
    }
    const text = node.target?.text ?? "";
    const [word, ...more] = expandWord(text, context);
    if (node.type === "HereString") return;
    if (node.operator.endsWith("&") && text !== "/dev/null") {
      if (/^[\d-]$/.test(text)) return;
      throw unreadable("needs a descriptor, as in 2>&1");
    }
    if (more.length > 0 || word!.glob) throw unreadable("needs one plain file name");
    for (const folder of folders) context.report.redirection(node.operator, word!, folder);
    if (
      word!.differsInZsh ||
      isZshRedirection(context.source.slice(descriptor?.end ?? node.pos, node.end + 3))
    )
      throw new NotCovered(textOf(node, context), DIFFERS_IN_ZSH);
  });
  if (read === false) visitCommandsIn(node, folders, context);
}

/** To a shell other than bash, `a &> file b` is two commands. */
function refuseWordsAfterBothStreams({ redirects, name, args }: Command): void {
  const first = redirects.find(({ operator }) => operator.startsWith("&"));
  const last = args.at(-1) ?? name;
  if (first && last && last.pos > first.pos) throw new Unreadable(last.text, "must come before &>");
}

function replacesInput({ operator, descriptor }: Redirection): boolean {
  return operator.startsWith("<") || (descriptor?.type === "FileDescriptor" && descriptor.value === 0);
}

/** What is unreadable can still hold commands that a deny rule names. */
function visitCommandsIn(node: SyntaxNode, folders: Folders, outer: ScriptContext): void {
  const context = deeper(outer, false);
  forEachChild(node, (child) => {
    if (child.type === "Command") visit(child, folders, context);
    else visitCommandsIn(child, folders, context);
  });
}

function deeper({ report, source, home, posix, depth }: ScriptContext, piped: boolean): ScriptContext {
  if (depth >= MAX_DEPTH) throw new InvalidTarget("is nested too deeply");
  return { report, source, home, posix, depth: depth + 1, piped };
}

function textOf({ pos, end }: SyntaxNode, { source }: ScriptContext): string {
  return source.slice(pos, end);
}

function stay(folders: Folders): Outcome {
  return { ok: folders, failed: folders };
}

function either({ ok, failed }: Outcome): Folders {
  return union(ok, failed);
}

function merge(first: Outcome, second: Outcome): Outcome {
  return { ok: union(first.ok, second.ok), failed: union(first.failed, second.failed) };
}

function union(first: Folders, second: Folders): Folders {
  if (first === second) return first;
  const all = [...new Set([...first, ...second])];
  if (all.length > MAX_FOLDERS) throw new InvalidTarget("changes folder too often; put && after each cd");
  return all;
}
