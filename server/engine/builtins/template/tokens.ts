import { fail } from "../operands.js";
import { fitsInt64 } from "../value/decimal.js";
import { fromText, toText } from "../value/utf8.js";
import { type Datum, unsupported } from "./data.js";

/** Literal text, or the tokens of one action. */
export type Piece = string | string[];

const SPACE = /[ \t\r\n]/;
const OPEN = /\{\{(-[ \t\r\n])?(\/\*[^]*?\*\/(?=(?:[ \t\r\n]-)?\}\}))?/g;
const CLOSE = /([ \t\r\n]-)?\}\}/y;
const NAME = String.raw`[\w\x80-\xff]`;
const FIELDS = String.raw`(?:\.(?!\d)${NAME}+)`;
/** Operands must stand apart. The fields that follow a parenthesis are part of its token. */
const TOKEN = new RegExp(
  String.raw`[ \t\r\n]|:=|[=,|(]|(?:"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'|\x60[^\x60]*\x60|[-+]?\.?\d(?:e[-+]|[\w.])*|` +
    String.raw`(?:\$${NAME}*|\))${FIELDS}*|${FIELDS}+|\.|${NAME}+)(?=[ \t\r\n|),]|:=|\}\})`,
  "iy",
);

export function tokenize(template: string): Piece[] {
  const pieces: Piece[] = [];
  let position = 0;
  const at = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const found = pattern.exec(template);
    if (found) position = pattern.lastIndex;
    return found;
  };

  for (let start = position, open; (open = at(OPEN)); start = position) {
    let end = open.index;
    while (open[1] && end > start && SPACE.test(template[end - 1]!)) end--;
    pieces.push(template.slice(start, end));
    const tokens = [];
    let close;
    while (!(close = at(CLOSE))) tokens.push((at(TOKEN) ?? fail("malformed action"))[0]);
    if (!open[2]) pieces.push(tokens.filter((token) => !SPACE.test(token[0]!)));
    while (close[1] && SPACE.test(template[position] ?? "")) position++;
  }
  return [...pieces, template.slice(position)];
}

/** Undefined if the token is no constant. */
export function constant(token: string): Datum {
  if (token === "true" || token === "false") return token === "true";
  if (token.startsWith("`")) return token.slice(1, -1).replaceAll("\r", "");
  if (token.startsWith('"')) return unquote(token);
  if (!/^([-+]?\.?\d|')/.test(token)) return undefined;
  if (/^[-+]?(0|[1-9]\d*)$/.test(token))
    return fitsInt64(BigInt(token)) ? BigInt(token) : fail("integer overflow");
  const decimal = /[.e]/i.test(token) && !/x/i.test(token) && Number.isFinite(Number(token));
  return decimal ? Number(token) : unsupported(`the constant ${toText(token)}`);
}

function unquote(token: string): string {
  return token.slice(1, -1).replace(/\\(?:u[\da-fA-F]{4}|.)/g, (escape) => {
    const asInJson = /^\\(["\\bfnrt]|u(?![dD][89a-fA-F]).{4})$/.test(escape);
    return asInJson
      ? fromText(JSON.parse(`"${escape}"`) as string)
      : unsupported(`the escape ${toText(escape)}`);
  });
}
