// Secrets that are known by what they are assigned to, in settings files, headers, command lines and code.
import { matchEnd } from "../../json/text.js";
import { bareValueStop, judgedLine, upTo } from "./bare-values.js";
import { closingQuote, eachMatch, endOf, type Finder, type Span } from "./span.js";
import { classifyName, JUDGED_LENGTH, kindOf, type NameClass, secretStart } from "./values.js";

const NAME = String.raw`(?<![\w.-])((?:API |[Ss]ecret |[Aa]ccess )?[\w.-]{3,128})`;

/** Each captures a name and ends where its value begins. */
const ASSIGNMENTS = [
  // NAME=…, name: …, "name" => …, ["name"] = …, name: Type = …, **name:** …
  String.raw`${NAME}["'\`]?(?:\]|\*\*)?[ \t]{0,40}(?:: ?(?:str|string|String) ?=|:=|:\*\* |=>|=(?!=)|:(?![:/]))[ \t]{0,40}`,
  // --name …
  String.raw`(?<![\w-])(--[\w-]{3,64}) (?!--|=|-\w\b)`,
  // SQL's PASSWORD '…'
  String.raw`\b(PASSWORD) (?=')`,
  // A Dockerfile's ENV NAME …, and .netrc's password …
  String.raw`\bENV ([A-Z\d_]{3,128}) {1,40}`,
  String.raw`\b(password) (?<=\blogin \S{1,64}\s{1,16}password )`,
  // define("NAME", "…")
  String.raw`\b(?:define|[gs]etenv|setProperty|setHeader)\( ?["']([\w.-]{3,128})["'], ?(?=["'])`,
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
  const kind = kindOf(nameClass);
  const delimited = quotedValue(text, at) ?? blockValue(text, at);
  if (delimited) {
    const offset = secretStart(nameClass, text.slice(...delimited));
    return offset === undefined ? undefined : { start: delimited[0] + offset, end: delimited[1], kind };
  }
  // The whole of a bare value is read only once it is accepted, and then skipped, which keeps the search linear.
  const stop = bareValueStop(text, match, nameClass);
  const offset = stop && secretStart(nameClass, upTo(stop, judgedLine(text, at)).trimEnd());
  if (!stop || offset === undefined) return undefined;
  return { start: at + offset, end: at + upTo(stop, text.slice(at)).trimEnd().length, kind };
}

type Range = [start: number, end: number];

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
