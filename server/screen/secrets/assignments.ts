// Secrets that are known by what they are assigned to, in settings files, headers and code.
import { matchEnd } from "../../json/text.js";
import { type Assignment, bareValueStop, examinedLine, upTo } from "./bare-values.js";
import { lineAt } from "./lines.js";
import { kindOf, SECRET_HINT, secretName } from "./names.js";
import { closingQuote, eachMatch, endOf, type Finder, type Range } from "./span.js";
import { EXAMINED_LENGTH, secretIn } from "./values.js";

const NAME = String.raw`(?<![\w.-])((?:API |[Ss]ecret |[Aa]ccess )?[\w.-]{3,128})`;

/** Each captures a name and what follows it, up to the value. */
const ASSIGNMENTS = [
  // NAME=…, name: …, "name" => …, ["name"] = …, name: Type = …, **name:** …
  String.raw`${NAME}(["'\`]?(?:\]|\*\*)?[ \t]{0,40}(?:: ?&?(?:str|string|String|SecretStr) ?=|[:?]=|:\*\* |=>|=(?!=)|:(?![:/]))[ \t]{0,40})`,
  // A Dockerfile's ENV NAME …, C's #define NAME "…", and .netrc's password …
  String.raw`\bENV ([A-Z\d_]{3,128})( {1,40})`,
  String.raw`#define ([A-Z\d_]{3,128})([ \t]{1,40})(?=")`,
  String.raw`\b(password)( )(?<=\blogin \S{1,64}\s{1,16}password )`,
  // define("NAME", "…"), and a default for a variable
  String.raw`\b(?:define|[gs]etenv|environ\.get|env|[gs]etProperty|setHeader)\( ?["']([\w.-]{3,128})(["'], ?)(?=["'])`,
  String.raw`\benv\.([A-Z\d_]{3,128})( (?:\|\||\?\?) )(?=["'])`,
  // <name>…
  String.raw`<([\w.-]{3,64})(>)`,
  // name: NAME, value: …, and key="NAME" value="…"
  String.raw`\b(?:[Nn]ame|(?:Parameter)?[Kk]ey)["']?[:=] ?["']?([\w./-]{3,128})(["']?(?:,|,?\s{1,80}(?:\S{0,200}[\d+-][-:\t→]?\s{1,80})?)["']?(?:Parameter)?[Vv]alue["']?[:=] ?)`,
].map((source) => new RegExp(source, "g"));

export const findAssignments: Finder = (text, report) => {
  if (!SECRET_HINT.test(text)) return;
  for (const pattern of ASSIGNMENTS) {
    eachMatch(pattern, text, (match) => {
      const assignment = readAssignment(text, match);
      const range = assignment && findValue(text, assignment);
      if (range) report({ start: range[0], end: range[1], kind: kindOf(assignment.secret) });
      return range?.[1];
    });
  }
};

const VALUE_THEN_NAME =
  /\bvalue["']?[:=] ?(["']?)([^\s"'][^"'\n]{0,512}?)\1(?:,\s{0,80}|\s{1,80})["']?(?:name|key)["']?[:=] ?["']?([\w./-]{3,128})/dgi;

/** A pair whose value stands first: `{"value": …, "name": "DB_PASSWORD"}`. */
export const findReversedPairs: Finder = (text, report) =>
  eachMatch(VALUE_THEN_NAME, text, (match) => {
    // Otherwise the value may belong to the name before it.
    const opensObject = /(?:[{-]|<\w+)\s*["']?$/.test(text.slice(Math.max(0, match.index - 80), match.index));
    const name = opensObject ? secretName(match[3]!) : undefined;
    const [found, start] = [name && secretIn(name, match[2]!), match.indices![2]![0]];
    if (found) report({ start: start + found[0], end: start + found[1], kind: kindOf(name!) });
  });

const VARIABLE_WITH_DEFAULT = /\$\{([\w.]{3,128}):?[-=:][^{}\n]{1,512}\}/g;

/** `${DB_PASSWORD:-default}`, wherever it stands. */
export const findDefaults: Finder = (text, report) =>
  eachMatch(VARIABLE_WITH_DEFAULT, text, (match) => {
    const name = secretName(match[1]!);
    const found = name && secretIn(name, match[0]);
    if (found) report({ start: match.index + found[0], end: match.index + found[1], kind: kindOf(name) });
  });

/** Undefined unless the name is a secret's. */
function readAssignment(text: string, match: RegExpExecArray): Assignment | undefined {
  const [written, operator] = [match[1]!, match[2]!];
  if (!SECRET_HINT.test(written)) return undefined;
  const valueStart = endOf(match);
  const nameEnd = valueStart - operator.length;
  // In `secrets/db-password:12:`, the name is a file that grep lists.
  if (operator === ":" && /^\d+:/.test(text.slice(valueStart, valueStart + 8))) return undefined;
  // The name of a variable in `${…}`, or a part of an ARN.
  if (/\$\{$|:\d{12}:$/.test(text.slice(Math.max(0, match.index - 14), match.index))) return undefined;
  const line = lineAt(text, nameEnd);
  // A name may have hyphens, so it can take in a prefix such as `app.env-12-`.
  const nameStart = Math.max(nameEnd - written.length, line?.start ?? 0);
  const name = text.slice(nameStart, nameEnd);
  const secret = secretName(name, operator.startsWith(" "));
  return secret && { name, secret, operator, nameStart, valueStart, line };
}

function findValue(text: string, assignment: Assignment): Range | undefined {
  const { secret, valueStart } = assignment;
  const inRange = ([start, end]: Range): Range | undefined => {
    const found = secretIn(secret, text.slice(start, end));
    return found && [start + found[0], start + found[1]];
  };
  const delimited =
    quotedValue(text, valueStart) ?? blockValue(text, valueStart) ?? bracedValue(text, assignment);
  if (delimited) return inRange(delimited);
  // The whole of a bare value is read only once it is accepted, and then skipped, which keeps the search linear.
  const stop = bareValueStop(text, assignment);
  const examined = stop && upTo(stop, examinedLine(text, valueStart)).trimEnd();
  const found = examined && inRange([valueStart, valueStart + examined.length]);
  if (!found) return undefined;
  if (found[1] < valueStart + examined.length) return found;
  return [found[0], valueStart + upTo(stop, text.slice(valueStart)).trimEnd().length];
}

const OPENING_QUOTE = /(?:[bruNE@]|SecretStr\()?["'`]/y;

function quotedValue(text: string, at: number): Range | undefined {
  const start = matchEnd(OPENING_QUOTE, text, at);
  if (start < 0) return undefined;
  // In `"password=" + value`, the quote closes a string.
  const closesString = /[\s,;)\]}"+.%]/.test(text[start] ?? " ") && isInsideString(text, start - 1);
  return [start, closesString ? start : closingQuote(text, start - 1)];
}

function isInsideString(text: string, quote: number): boolean {
  const before = text.slice(Math.max(0, quote - EXAMINED_LENGTH), quote);
  return before.slice(before.lastIndexOf("\n") + 1).split(text[quote]!).length % 2 === 0;
}

const BLOCK_SCALAR = /[|>][+-]?\r?\n( {1,80})(?=\S)/y;
const LINE = /[^\r\n]*/y;
const MAX_BLOCK_LINES = 64;

/** The indented lines after YAML's `|` or `>`. */
function blockValue(text: string, at: number): Range | undefined {
  BLOCK_SCALAR.lastIndex = at;
  const match = BLOCK_SCALAR.exec(text);
  if (!match) return undefined;
  let end = matchEnd(LINE, text, endOf(match));
  for (let lines = 1; lines < MAX_BLOCK_LINES; lines++) {
    const next = end + (text[end] === "\r" ? 2 : 1);
    if (!text.startsWith(match[1]!, next)) break;
    end = matchEnd(LINE, text, next);
  }
  return [endOf(match), end];
}

const BRACED = /\{(?![a-z_.]*\})[^\s{}]{1,200}\}/y;

/** ODBC's `;Pwd={…}`. */
function bracedValue(text: string, { operator, nameStart, valueStart }: Assignment): Range | undefined {
  const end = operator === "=" && text[nameStart - 1] === ";" ? matchEnd(BRACED, text, valueStart) : -1;
  return end < 0 ? undefined : [valueStart + 1, end - 1];
}
