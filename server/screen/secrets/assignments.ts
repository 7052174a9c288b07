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

const NAME = String.raw`(?<![\w.-])([\w.-]{3,128})`;

/** Each captures a name and ends where its value begins. */
const ASSIGNMENTS = [
  // NAME=…, name: …, "name" => …, ["name"] = …, name: Type = …
  String.raw`${NAME}["'\`]?\]?[ \t]{0,40}(?:: ?(?:str|string|String) ?=|:=|=>|=(?!=)|:(?![:/]))[ \t]{0,40}`,
  // --name …
  String.raw`(?<![\w-])(--[\w-]{3,64}) (?![-=])`,
  // <name>…
  String.raw`<([\w.-]{3,64})>`,
  // name: NAME, value: …, and key="NAME" value="…"
  String.raw`\b(?:name|key)["']?[:=] ?["']?([\w.-]{3,128})["']?,?\s{1,80}["']?value["']?[:=] ?`,
].map((source) => new RegExp(source, "g"));

export const findAssignments: Finder = (text, spans) => {
  for (const pattern of ASSIGNMENTS) {
    eachMatch(pattern, text, (match) => {
      const nameClass = classifyName(match[1]!);
      const span = nameClass && findValue(text, match, nameClass);
      if (span) spans.push(span);
      return span?.end;
    });
  }
};

const OPENING_QUOTE = /[bru@]?["'`]/y;
const BLOCK_SCALAR = /[|>][+-]?\r?\n( {1,80})(?=\S)/y;
const LINE = /[^\r\n]*/y;

function findValue(text: string, match: RegExpExecArray, nameClass: NameClass): Span | undefined {
  const at = endOf(match);
  const [start, end] =
    quotedValue(text, at) ?? blockValue(text, at) ?? bareValue(text, match, nameClass) ?? [];
  if (start === undefined || end === undefined) return undefined;
  const offset = secretStart(nameClass, text.slice(start, Math.min(end, start + JUDGED_LENGTH)));
  if (offset === undefined) return undefined;
  const wasClipped = end - start >= JUDGED_LENGTH && !/["'`]/.test(text[start - 1]!);
  return {
    start: start + offset,
    end: wasClipped ? matchEnd(REST, text, end) : end,
    kind: kindOf(nameClass),
  };
}

type Range = [start: number, end: number];

function quotedValue(text: string, at: number): Range | undefined {
  const start = matchEnd(OPENING_QUOTE, text, at);
  if (start < 0) return undefined;
  // In `"password=" + value`, the quote closes a string.
  return /[\s,;)\]}]/.test(text[start] ?? " ") ? [start, start] : [start, closingQuote(text, start - 1)];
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

const REST = /[^\s"'`]*/y;
const REFERENCE = /^[!&*@(]*[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$#][\w$]*)*(?:[([<]|!?[,;)\]}:.]*$)/;
const TYPE_OR_KEYWORD =
  /^(?:str|String|text|number|boolean|bool|any|unknown|never|void|bytes|object|this|self)$/;

/** A value without quotes, which code and prose have too: it has to stand as a setting or look generated. */
function bareValue(text: string, match: RegExpExecArray, nameClass: NameClass): Range | undefined {
  const start = endOf(match);
  const line = /^[^\r\n]*/.exec(text.slice(start, start + JUDGED_LENGTH))![0];
  const upTo = (stop: RegExp): Range => [start, start + line.slice(0, line.search(stop)).trimEnd().length];
  const before = text.slice(Math.max(0, match.index - 24), match.index);
  const isTight = /\S=$/.test(match[0]);
  const opensLine = /(?:^|\n)[ \t#>+-]*(?:\d+[\t:→|] *)?(?:export |set |ENV )?$/.test(before);

  if (nameClass === "authorization" || nameClass === "cookie") return upTo(/['`\\]|(?<!=)"(?![,\w])|$/);
  if (match[0].startsWith("<")) return line.includes(`</${match[1]}`) ? upTo(/<\//) : undefined;
  if (isTight && /[?&]$/.test(before)) return upTo(/[\s&#"'`<>)\\]|$/);
  if (isTight && /[\w}]; ?$/.test(before)) return upTo(/[;"'`]|\s|$/);
  if (isTight && /^[A-Z\d_]+$|^--/.test(match[1]!)) return upTo(opensLine ? /\s|\\n|$/ : /[\s"'`]|\\n|$/);

  const range = upTo(/[,;]?(?:[\s"'`]|\\n|$)/);
  const word = text.slice(...range);
  const isCode = REFERENCE.test(word) && (/[.([<]/.test(word) || !/\d/.test(word));
  const endsLine = /^(?:\s+#.*|\s*)$/.test(line.slice(word.length));
  if (/^[[{(/]|^\d{1,3}\W*$/.test(word) || TYPE_OR_KEYWORD.test(word)) return undefined;
  if (!isCode) return looksGenerated(word) || /[\d!@#$%^*]/.test(word) ? range : undefined;
  if (/^[\w-]+$/.test(word) && looksGenerated(word)) return range;
  return /^\w{4,}$/.test(word) && (isTight || opensLine) && endsLine ? range : undefined;
}
