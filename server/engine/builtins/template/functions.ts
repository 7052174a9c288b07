import { joinBounded } from "../limits.js";
import { queryEncode } from "../net/urlquery.js";
import { asString, fail } from "../operands.js";
import { isPrintable } from "../text/quote.js";
import { sprintf } from "../text/sprintf.js";
import { fromText, toText } from "../value/utf8.js";
import { number, RegoNumber, RegoObject } from "../value/value.js";
import { type Datum, isTrue, lengthOf, NO_VALUE, show, textOf, unsupported } from "./data.js";

type TemplateFunction = [fewest: number, most: number, call: (...operands: Datum[]) => Datum];

const HTML: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", "'": "&#39;", '"': "&#34;" };

/** Go's predefined functions, but for `and` and `or`, which evaluate their own operands. */
export const FUNCTIONS = new Map(
  Object.entries<TemplateFunction>({
    not: [1, 1, (datum) => !isTrue(datum)],
    len: [1, 1, (datum) => BigInt(lengthOf(datum) ?? fail("it has no length"))],
    index: [1, Infinity, (datum, ...keys) => keys.reduce(index, datum ?? fail("index of nil"))],
    slice: [1, 4, slice],
    eq: [2, Infinity, (first, ...others) => others.some((other) => equal(first, other))],
    ne: [2, 2, (a, b) => !equal(a, b)],
    lt: [2, 2, less],
    le: [2, 2, (a, b) => !less(b, a)],
    gt: [2, 2, (a, b) => less(b, a)],
    ge: [2, 2, (a, b) => !less(a, b)],
    print: [0, Infinity, print],
    println: [0, Infinity, (...data) => `${joinBounded(data, show, " ")}\n`],
    printf: [1, Infinity, printf],
    html: escaper((text) => text.replace(/[<>&'"\0]/g, (byte) => HTML[byte] ?? fromText("\ufffd"))),
    js: escaper((text) => fromText(toText(text).replace(/[^ -\x7f]|[\\'"<>&=]/gu, escapeForScript))),
    urlquery: escaper(queryEncode),
    call: [1, Infinity, () => fail("JSON holds no functions")],
  }),
);

function index(datum: Datum, key: Datum): Datum {
  if (datum instanceof RegoObject) return datum.get(asString(key as string));
  const at = position(key, (lengthOf(datum) ?? 0) - 1);
  return Array.isArray(datum) ? datum[at] : BigInt(textOf(datum)!.charCodeAt(at));
}

function slice(datum: Datum, ...bounds: Datum[]): Datum {
  const whole = Array.isArray(datum) ? datum : (textOf(datum) ?? fail("it can't be sliced"));
  const [start = 0, end = whole.length, capacity = end] = bounds.map((bound) =>
    position(bound, whole.length),
  );
  if (start > end || end > capacity || (bounds.length > 2 && typeof whole === "string"))
    fail("invalid slice");
  return datum instanceof RegoNumber ? new RegoNumber(datum.text.slice(start, end)) : whole.slice(start, end);
}

function position(datum: Datum, last: number): number {
  return typeof datum === "bigint" && datum >= 0 && datum <= last
    ? Number(datum)
    : fail("index out of range");
}

function equal(a: Datum, b: Datum): boolean {
  if (a == null || b == null) return a == null && b == null;
  const [x, y] = comparable(a, b);
  return x === y;
}

function less(a: Datum, b: Datum): boolean {
  const [x, y] = comparable(a, b);
  return typeof x === "boolean" ? fail("booleans have no order") : x < y;
}

function comparable(a: Datum, b: Datum): [string, string] {
  const [x, y] = [textOf(a) ?? a, textOf(b) ?? b];
  if (typeof x !== typeof y || typeof x === "object" || x === undefined) fail("incompatible types");
  // Two scalars of one type, which all compare as two strings do.
  return [x, y] as [string, string];
}

/** A space goes between two operands if neither is a string. */
function print(...data: Datum[]): string {
  const spaced = (i: number): boolean => i > 0 && (textOf(data[i - 1]) ?? textOf(data[i])) === undefined;
  return joinBounded(data.entries(), ([i, datum]) => (spaced(i) ? " " : "") + show(datum));
}

function printf(template: Datum, ...data: Datum[]): string {
  const format = asString(template as string);
  const directives = (format.match(/%[^a-z%]*[a-z%]/gi) ?? []).filter((directive) => directive !== "%%");
  const operands = data.map((datum, i) => {
    if (typeof datum === "string") return datum;
    if (typeof datum === "bigint") return number(datum);
    if (typeof datum === "number") return new RegoNumber(datum.toExponential());
    const plain = (datum instanceof RegoNumber ? /^%[-\d.]*[sqv]$/ : /^%v$/).test(directives[i] ?? "");
    return plain && !/[[*]/.test(directives.join())
      ? show(datum)
      : unsupported(`this format: ${toText(format)}`);
  });
  return sprintf(format, operands);
}

function escaper(escape: (text: string) => string): TemplateFunction {
  return [0, Infinity, (...data) => escape(print(...data.map((datum) => datum ?? NO_VALUE)))];
}

function escapeForScript(character: string): string {
  if (`\\'"`.includes(character)) return `\\${character}`;
  if (character > "\x7f" && isPrintable(character)) return character;
  return `\\u${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
}
