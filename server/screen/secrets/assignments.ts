// Secrets that are known by what they are assigned to, in settings files, headers, command lines and code.
import { matchEnd } from "../json-text.js";
import { closingQuote, eachMatch, endOf, type Finder, type Span } from "./span.js";
import {
  classifyName,
  JUDGED_LENGTH,
  kindOf,
  looksGenerated,
  type NameClass,
  secretStart,
} from "./values.js";

const NAME = String.raw`(?<![\w.-])((?:API |[Ss]ecret |[Aa]ccess )?[\w.-]{3,128})`;

/** Each captures a name and ends where its value begins. */
const ASSIGNMENTS = [
  // NAME=…, name: …, "name" => …, ["name"] = …, name: Type = …
  String.raw`${NAME}["'\`]?\]?[ \t]{0,40}(?:: ?(?:str|string|String) ?=|:=|=>|=(?!=)|:(?![:/]))[ \t]{0,40}`,
  // --name …
  String.raw`(?<![\w-])(--[\w-]{3,64}) (?!--|=|-\w\b)`,
  // SQL's PASSWORD '…'
  String.raw`\b(PASSWORD) (?=')`,
  // <name>…
  String.raw`<([\w.-]{3,64})>`,
  // name: NAME, value: …, and key="NAME" value="…"
  String.raw`\b(?:name|key)["']?[:=] ?["']?([\w.-]{3,128})["']?,?\s{1,80}["']?value["']?[:=] ?`,
].map((source) => new RegExp(source, "g"));

export const findAssignments: Finder = (text, report) => {
  for (const pattern of ASSIGNMENTS) {
    eachMatch(pattern, text, (match) => {
      const nameClass = classifyName(match[1]!);
      const span = nameClass && findValue(text, match, nameClass);
      if (span) report(span);
      return span?.end;
    });
  }
};

const OPENING_QUOTE = /[bru@]?["'`]/y;
const BLOCK_SCALAR = /[|>][+-]?\r?\n( {1,80})(?=\S)/y;
const LINE = /[^\r\n]*/y;

function findValue(text: string, match: RegExpExecArray, nameClass: NameClass): Span | undefined {
  const at = endOf(match);
  const [start, end, stop] =
    quotedValue(text, at) ?? blockValue(text, at) ?? bareValue(text, match, nameClass) ?? [];
  if (start === undefined || end === undefined) return undefined;
  const offset = secretStart(nameClass, text.slice(start, Math.min(end, start + JUDGED_LENGTH)));
  if (offset === undefined) return undefined;
  const rest = stop && end - start >= JUDGED_LENGTH ? text.slice(end).search(stop) : 0;
  return { start: start + offset, end: end + rest, kind: kindOf(nameClass) };
}

/** With `stop`, only the part that is judged: what ends the value is sought further once it proves secret. */
type Range = [start: number, end: number, stop?: RegExp];

function quotedValue(text: string, at: number): Range | undefined {
  const start = matchEnd(OPENING_QUOTE, text, at);
  if (start < 0) return undefined;
  // In `"password=" + value`, the quote closes a string.
  const closesString = /[\s,;)\]}"]/.test(text[start] ?? " ") && isInsideString(text, start - 1);
  return [start, closesString ? start : closingQuote(text, start - 1)];
}

function isInsideString(text: string, quote: number): boolean {
  const before = text.slice(Math.max(0, quote - JUDGED_LENGTH), quote);
  return before.slice(before.lastIndexOf("\n") + 1).split(text[quote]!).length % 2 === 0;
}

/** The indented lines after YAML's `|` or `>`. */
function blockValue(text: string, at: number): Range | undefined {
  BLOCK_SCALAR.lastIndex = at;
  const match = BLOCK_SCALAR.exec(text);
  if (!match) return undefined;
  let end = matchEnd(LINE, text, endOf(match));
  for (let lines = 1; lines < 64; lines++) {
    const next = end + (text[end] === "\r" ? 2 : 1);
    if (!text.startsWith(match[1]!, next)) break;
    end = matchEnd(LINE, text, next);
  }
  return [endOf(match), end];
}

const WORD_END = /[,;]?(?:[\s"'`]|\\n|$)/;
const LINE_OPENING = /(?:^|\n)[ \t#>+-]*(?:\d+[\t:→|] *)?(?:export |set |ENV )?$/;

/** A value without quotes ends where the syntax around it says. */
function bareValue(text: string, match: RegExpExecArray, nameClass: NameClass): Range | undefined {
  const [assignment, name] = [match[0], match[1]!];
  const start = endOf(match);
  const line = /^[^\r\n]*/.exec(text.slice(start, start + JUDGED_LENGTH))![0];
  const upTo = (stop: RegExp): Range => [
    start,
    start + line.slice(0, line.search(stop)).trimEnd().length,
    stop,
  ];
  const before = text.slice(Math.max(0, match.index - 40), match.index);
  const isTight = /\S=$/.test(assignment);
  const opensLine = LINE_OPENING.test(before);

  if (nameClass === "authorization" || nameClass === "cookie") return upTo(/['`\\\r\n]|(?<!=)"(?![,\w])|$/);
  if (assignment.startsWith("<"))
    return line.includes(`</${name}`) || line.search(/[\s<]|$/) === JUDGED_LENGTH
      ? upTo(/<\/|[\r\n]|$/)
      : undefined;
  if (/^(?:this|self|exports|\w)?\./.test(name)) return undefined;
  // A query string, a connection string, and a variable or a flag.
  if (isTight && /[\w/][?&]$/.test(before)) return upTo(/[\s&#"'`<>)\\]|$/);
  if (isTight && /=[^;()]+; ?$/.test(before)) return upTo(/[\s;"'`]|$/);
  if (isTight && /^[A-Z\d_]+$|^--/.test(name)) return upTo(opensLine ? /\s|\\n|$/ : /[\s"'`]|\\n|$/);

  const setting = upTo(WORD_END);
  const word = text.slice(start, setting[1]);
  if (opensLine && /^(?:\s+#.*|\s*)$/.test(line.slice(word.length))) {
    return isSetting(word, name, assignment) ? setting : undefined;
  }
  // A pair in a log line or in libpq's connection string, as opposed to a keyword argument.
  const isPair =
    isTight &&
    before.endsWith(" ") &&
    !/[(,] $/.test(before) &&
    !/[,;)]$/.test(line.slice(0, word.length + 1).trim());
  if (isPair && isSetting(word, name, assignment)) return upTo(/\.?(?:[\s"'`]|\\n|$)/);
  const inline = upTo(/[,;)\]}]|\.?(?:[\s"'`]|\\n|$)/);
  return isLiteral(text.slice(start, inline[1])) ? inline : undefined;
}

const EXPRESSION = /^[[{(!]|^[&*@+-]?[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$#]|[([<]|\$\d)|^0x[\da-f]{1,4}$/i;
const TYPE_OR_KEYWORD =
  /^(?:str|text|number|bool|boolean|any|unknown|bytes|object|this|self|value|await|new)$/i;
const NAME_WITH_DIGITS = /^[A-Za-z]+\d{0,5}(?:(?:[A-Z][a-z]{2,16}){2,8}|[A-Z][a-z]{5,16})$/;
const CODE_NAME = /^[a-z]*(?:_[a-z]+|[A-Z][a-z]+)+$|^[A-Z]+(?:_[A-Z]+)+$/;

/** Whether a word in code or prose is a value rather than a name: it has digits or symbols in it. */
function isLiteral(word: string): boolean {
  if (word.length < 5 || EXPRESSION.test(word) || /[=?][^=]/.test(word)) return false;
  if (NAME_WITH_DIGITS.test(word)) return false;
  return looksGenerated(word) || /[\d!@#%^*]/.test(word);
}

/** Whether `name: word` or `name = word`, alone on its line, is a setting rather than a statement. */
function isSetting(word: string, name: string, assignment: string): boolean {
  if (word.length < 4 || TYPE_OR_KEYWORD.test(word) || name.toLowerCase().endsWith(word.toLowerCase()))
    return false;
  if (
    /^[\w$.?#]*[([<](?:.*[([{)\]>])?$|^[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$#][\w$]*)+$|^[[{(]|^\*[a-z]|^\/.*[\\^$*[]/.test(
      word,
    )
  )
    return false;
  const couldBeName = CODE_NAME.test(word) && !/^[A-Z\d_]+:/.test(assignment);
  return !couldBeName || looksGenerated(word);
}
