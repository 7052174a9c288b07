// The line around a match: what a listing has put before it, and whether it is code or configuration.
import { anyOf } from "./names.js";

/** How far before and after a match the text is read, which keeps the search linear. */
const REACH = 400;
const LINES_ABOVE = 8;
const LINES_BELOW = 3;

/** What programs put before each line of a file, in the order in which they may be combined. */
const PREFIX = new RegExp(
  `^${[
    // git blame, and the name of a container in its log
    /\^?[\da-f]{7,40} [^()]{0,80}\([^()]{1,80} \d+\) |[\w.-]{1,64} +\| /,
    // grep: path:12: and path-12-, or a path alone
    /(?<numberedFile>(?:\w[\w ]{0,60}\/)??[^\s=]{1,200}?)(?::\d+:(?:\d+:)?|-\d+-)|(?<file>[^\s=]{0,200}?[./][\w.-]{1,64}):(?!\/\/| \S)/,
    // A diff's mark, unless it begins a flag or a list item
    /[+<>!]|-(?![ -]\S)/,
    // cat -n, grep -n and editors
    / {0,8}L?\d{1,7}(?:\t|→|: ?|-| ?[|│] ?| (?= ))/,
  ]
    .map(({ source }) => `(?:${source})?`)
    .join("")}`,
);

export interface Line {
  /** The index at which the file's own line begins, after any prefix. */
  start: number;
  /** The file that grep named. */
  file?: string;
}

/** The line that holds the index, or undefined if it began too far back. */
export function lineAt(text: string, index: number): Line | undefined {
  const from = Math.max(0, index - REACH);
  const before = text.slice(from, index);
  const offset = Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\0")) + 1;
  if (offset === 0 && from > 0) return undefined;
  const { 0: prefix, groups } = PREFIX.exec(before.slice(offset))!;
  return { start: from + offset + prefix.length, file: groups!.numberedFile ?? groups!.file };
}

export function withoutPrefix(line: string): string {
  return line.replace(PREFIX, "");
}

export type Syntax = "code" | "configuration";

const CODE_TYPE = anyOf(
  "[cm]?[jt]sx? pyi? python javascript typescript rb ruby go rs java kt swift php cs c cpp lua",
);
const CONFIGURATION_TYPE = anyOf(
  String.raw`ya?ml ini cfg conf cnf properties env(?:\.\w+)? \w*rc \w*config credentials`,
);
const CODE_FILE = new RegExp(`(?:\\.|\`\`\`)${CODE_TYPE}$`);
const CONFIGURATION_FILE = new RegExp(`(?:[./]|\`\`\`)${CONFIGURATION_TYPE}$`);

const CODE_LINE = new RegExp(
  [
    /^(?:async |export |pub )?(?:def|class|function|func|fn|interface|struct|enum|const|let|var) [\w{[(]/,
    /^(?:import [\w{*"]|from [\w.]+ import |return\b(?!:)|raise \w|(?:self|this)\.\w|@\w|"""|\/\*\*|\* @|:param |>>> )/,
    /^(?:(?:if|elif|for|while|with|except) .*|else|try|except|finally|Args|Arguments|Parameters|Attributes):$/,
    /^[\w.]+(?:, \w+)* :?= (?:await |new )?[\w.]+[([]|^[\w.]+\(|^[)}\]]+[,;:]?$|[({[]$|^\w+\??[:=].*[,;]$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** An INI section, a YAML key that opens a block, or a variable in an env file. */
const CONFIGURATION_LINE = /^\[[\w ."/:-]+\]$|^(?:- )?[a-z][\w.-]*:$|^---$|^[A-Z][A-Z\d_]*=[^\s(]*$/;

/** What the file's name or else the nearest telling line says, or undefined if nothing tells. */
export function syntaxOf(text: string, line: Line): Syntax | undefined {
  const above = text.slice(Math.max(0, line.start - REACH), line.start).split("\n");
  const below = text.slice(line.start, line.start + REACH).split("\n");
  const nearest = [...above.slice(-1 - LINES_ABOVE, -1).reverse(), ...below.slice(1, 1 + LINES_BELOW)];
  let syntax = syntaxOfFile(line.file ?? "");
  for (const other of nearest) syntax ??= syntaxOfLine(other);
  return syntax;
}

function syntaxOfFile(name: string): Syntax | undefined {
  if (CODE_FILE.test(name)) return "code";
  return CONFIGURATION_FILE.test(name) ? "configuration" : undefined;
}

function syntaxOfLine(line: string): Syntax | undefined {
  if (/^(?:\+\+\+ |```)/.test(line)) return syntaxOfFile(line.trim());
  const content = withoutPrefix(line).trim();
  if (/^[#;]/.test(content)) return undefined;
  if (CODE_LINE.test(content)) return "code";
  return CONFIGURATION_LINE.test(content) ? "configuration" : undefined;
}
