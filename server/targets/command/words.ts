// From a word as written to the words that a program gets. The parser tolerates much, so quoting is read again here,
// and whatever is not listed is unreadable.
import { Unreadable } from "./faults.js";
import { differsInZsh, QUOTED } from "./zsh.js";

export interface Word {
  value: string;
  /** Present when the shell would expand it: the glob, with a backslash before each quoted wildcard. */
  glob?: string;
  /** Set if zsh may give the program other words. */
  differsInZsh?: boolean;
}

export interface Shell {
  home?: string;
  /** Set under `sh`, which may be a shell without bash's extensions. */
  posix: boolean;
  /** The program that gets the word. Echo only prints it, so there the value of `$?` does not matter. */
  program?: string;
}

interface Piece {
  text: string;
  quoted: boolean;
}

/** A glob whose matches may start with any character, such as a dash. */
export const STARTS_WILD = /^[*?[]/;
/** What the shell expands in a here-document whose delimiter has no quotes. */
export const HEREDOC_EXPANDS = /[$`\\]/;

const MAX_BRACE_WORDS = 64;
const MAX_BRACE_LENGTH = 1000;

const PLAIN_WORD = /^[\w./:@%+,-]+$/;
const UNQUOTED = /[{,}]|[^ \t\n'"\\$`|&;<>(){,}]+|\$$/y;
const SINGLE_QUOTED = /'([^']*)'/y;
const ESCAPED = /\\([^\n])|\\\n$/y;
const ANSI_QUOTED = /\$'((?:[^'\\]|\\[nrt\\])*)'/y;
/** A `$` is literal before a character that starts no expansion. */
const IN_DOUBLE_QUOTES = /[^"\\$`]+|\\(["\\$`\n])|\\|\$(?=["\s|)/.,:;'%]|\\[^\n])/y;
const CAT_HEREDOC = /\$\([ \t\n]*cat <<[ ]?(['"]?)(\w+)\1(?=\n)/y;
const CAT_HEREDOC_END = /\n[ \t\n]*\)/y;
/** In zsh a subscript or a modifier may follow, and a subscript can run a command. */
const EXIT_STATUS = /(?:\$\?|\$\{PIPESTATUS\[\d\]\})(?!\[|:[^\s"]|\\\n)/y;
const ANSI_ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\\": "\\" };

export function expandWord(text: string, shell: Shell): Word[] {
  if (PLAIN_WORD.test(text)) return [{ value: text }];
  // Bash expands these too, in any word that looks like an assignment.
  if (/^\w[^=]*=/.test(text) && /[=:]~/.test(text)) throw new Unreadable(text, "has a ~ that needs quotes");
  return expandBraces(splitQuoting(text, shell), text, shell).map((written) => {
    const pieces = expandTilde(written, text, shell);
    const bare = pieces.map((piece) => (piece.quoted && piece.text ? QUOTED : piece.text)).join("");
    return { ...toWord(pieces), ...(differsInZsh(bare, shell.program) && { differsInZsh: true }) };
  });
}

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]]/g, "\\$&");
}

function splitQuoting(text: string, shell: Shell): Piece[] {
  const isPrinted = shell.program === "echo";
  const pieces: Piece[] = [];
  let at = 0;
  let match: RegExpExecArray | null;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (found) at = pattern.lastIndex;
    return found;
  };
  const quoted = (value: string) => pieces.push({ text: value, quoted: true });
  const unreadable = () => new Unreadable(text, "has a value that the text does not give");

  /** `$(cat <<'EOF' … EOF)`. Bash ends it at any line that starts with the delimiter and holds a `)`. */
  function catHeredoc(delimiter: string, expands: boolean): string {
    const end = text.indexOf(`\n${delimiter}`, at);
    if (end < 0) throw unreadable();
    const body = text.slice(at + 1, end);
    at = end + 1 + delimiter.length;
    if (!take(CAT_HEREDOC_END) || (expands && HEREDOC_EXPANDS.test(body))) throw unreadable();
    let length = body.length;
    while (body[length - 1] === "\n") length--;
    return body.slice(0, length);
  }

  function doubleQuoted(): string {
    let value = "";
    for (at++; text[at] !== '"';) {
      if ((match = take(IN_DOUBLE_QUOTES))) value += match[1] === "\n" ? "" : (match[1] ?? match[0]);
      else if ((match = take(CAT_HEREDOC))) value += catHeredoc(match[2]!, match[1] === "");
      else if (isPrinted && (match = take(EXIT_STATUS))) value += match[0];
      else throw unreadable();
    }
    at++;
    return value;
  }

  while (at < text.length) {
    if (text[at] === '"') quoted(doubleQuoted());
    else if (isPrinted && (match = take(EXIT_STATUS))) quoted(match[0]);
    else if ((match = take(UNQUOTED))) pieces.push({ text: match[0], quoted: false });
    else if ((match = take(SINGLE_QUOTED) ?? take(ESCAPED))) {
      if (match[1] !== undefined) quoted(match[1]);
    } else if (!shell.posix && (match = take(ANSI_QUOTED))) {
      quoted(match[1]!.replace(/\\(.)/g, (_, letter: string) => ANSI_ESCAPES[letter]!));
    } else throw unreadable();
  }
  if (pieces.length === 0) throw unreadable();
  return pieces;
}

/** Reads lists such as `src/{a,b}.ts`. Braces with no comma and no `..` inside are text, as in `HEAD@{1}`. */
function expandBraces(pieces: Piece[], text: string, shell: Shell): Piece[][] {
  const bare = pieces.map((piece) => (piece.quoted ? QUOTED : piece.text)).join("");
  const [open, close] = [bare.indexOf("{"), bare.lastIndexOf("}")];
  if (open < 0 || close < open || !/,|\.\./.test(bare.slice(open, close))) return [pieces];
  const unreadable = () => new Unreadable(text, "has braces that need quotes or spelling out");
  if (shell.posix || text.length > MAX_BRACE_LENGTH) throw unreadable();

  let words: Piece[][] = [[]];
  let choices: Piece[][] | undefined;
  for (const piece of pieces) {
    const mark = piece.quoted ? "" : piece.text;
    if (mark === "{") {
      if (choices) throw unreadable();
      choices = [[]];
    } else if (mark === "}") {
      if (!choices || choices.length < 2 || words.length * choices.length > MAX_BRACE_WORDS)
        throw unreadable();
      words = words.flatMap((word) => choices!.map((choice) => [...word, ...choice]));
      choices = undefined;
    } else if (!choices) words.forEach((word) => word.push(piece));
    else if (mark === ",") choices.push([]);
    else choices.at(-1)!.push(piece);
  }
  if (choices || words.some((word) => word.length === 0)) throw unreadable();
  return words;
}

function expandTilde(pieces: Piece[], text: string, { home }: Shell): Piece[] {
  const [first, ...rest] = pieces as [Piece, ...Piece[]];
  if (first.quoted || !first.text.startsWith("~")) return pieces;
  const isOwnHome = first.text.startsWith("~/") || (first.text === "~" && rest.length === 0);
  if (!isOwnHome || home === undefined) throw new Unreadable(text, "starts with ~; spell the folder out");
  return [{ text: home, quoted: true }, { text: first.text.slice(1), quoted: false }, ...rest];
}

function toWord(pieces: Piece[]): Word {
  const value = pieces.map(({ text }) => text).join("");
  const bare = pieces.map(({ text, quoted }) => (quoted ? "" : text)).join("");
  const hasBrackets = bare.includes("[") && bare.lastIndexOf("]") > bare.indexOf("[");
  if (!hasBrackets && !/[*?]/.test(bare)) return { value };
  return { value, glob: pieces.map(({ text, quoted }) => (quoted ? escapeGlob(text) : text)).join("") };
}
