// Some built-ins that OPA compiles into a module answer otherwise than `opa test` does, which could silence a rule that
// denies. Each of these gives the interpreter's answer, or throws, which denies the call.
import { cidrContains, cidrIntersects } from "../net/cidr.js";
import { asArray, asItems, asNumber, asObject, asString, fail } from "../operands.js";
import { bounded, joinBounded } from "../limits.js";
import { sprintf } from "../text/sprintf.js";
import { wholeNumber } from "../value/decimal.js";
import { readJson, writeJson } from "../value/notation.js";
import { isAscii, toText } from "../value/utf8.js";
import { number, RegoNumber, RegoObject, RegoSet, type Value } from "../value/value.js";
import { compute, divide, minus, plus, times } from "./arithmetic.js";
import { globMatch } from "./glob.js";

/** The module's own code is right for these operands, and runs. */
export const AS_COMPILED = Symbol("as compiled");

/** It is given as many of the first operands as it declares. */
type Correction = (...operands: Value[]) => Value | typeof AS_COMPILED;

const SMALL_INTEGER = /^-?\d{1,9}$/;
const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const GO_NUMBER = /^[-+]?(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(e[-+]?\d[\d_]*)?$|^[-+]?0x[\da-f_.]+p[-+]?\d+$/i;
const UNEVEN_PATTERN = /(?<!\\)(\\\\)*(\\C|\(\?<\w)|\0/;
const UNICODE_14_LETTER = /[\u2c2f\u2c5f\ua7c0\ua7c1\ua7d0-\ua7d9\u{10570}-\u{105bc}]/u;

/** By the function's name in the module. There is room for 64. */
export const CORRECTIONS: Record<string, Correction> = {
  opa_cidr_contains: (network, inner) => cidrContains(asString(network), asString(inner)),
  opa_cidr_intersects: (a, b) => cidrIntersects(asString(a), asString(b)),
  opa_glob_match: globMatch,
  opa_regex_match: checkPattern,
  opa_regex_is_valid: checkPattern,
  opa_regex_find_all_string_submatch: checkPattern,

  opa_arith_plus: (a, b) => (areSmall(a, b) ? AS_COMPILED : compute(plus, [a, b])),
  opa_arith_minus: (a, b) => (a instanceof RegoSet || areSmall(a, b) ? AS_COMPILED : compute(minus, [a, b])),
  opa_arith_multiply: (a, b) => (areSmall(a, b) ? AS_COMPILED : compute(times, [a, b])),
  opa_arith_divide: (a, b) => compute(divide, [a, b]),
  opa_agg_sum: (numbers) => compute(plus, [number(0), ...asItems(numbers)]),
  opa_agg_product: (numbers) => compute(times, [number(1), ...asItems(numbers)]),
  opa_arith_floor: (value) => (isJustBelowZero(value) ? number(0) : AS_COMPILED),
  opa_arith_ceil: (value) => (isJustBelowZero(value) ? number(1) : AS_COMPILED),
  opa_bits_or: checkIntegers,
  opa_bits_and: checkIntegers,
  opa_bits_xor: checkIntegers,
  opa_bits_shiftleft: checkIntegers,
  opa_bits_shiftright: checkIntegers,
  opa_bits_negate: (value) => checkIntegers(value, value),
  opa_to_number: (value) =>
    typeof value !== "string" || PLAIN_NUMBER.test(value) ? AS_COMPILED : toNumber(value),
  opa_strings_format_int: (value, base) => formatInteger(asNumber(value), asNumber(base).text),

  opa_strings_concat: (mark, set) => joinBounded(asItems(set), asString, asString(mark)),
  opa_strings_indexof: (_, part) => (part === "" ? fail("nothing to search for") : AS_COMPILED),
  opa_strings_replace_n: (replacements, text) => replaceEach(asObject(replacements), asString(text)),
  opa_strings_lower: checkLetters,
  opa_strings_upper: checkLetters,
  opa_template_string: (parts) => joinBounded(asArray(parts), templatePart),
  opa_json_marshal: (value) => writeJson(value),
  opa_json_is_valid: (text) => typeof text === "string" && readJson(text) !== undefined,
  opa_json_unmarshal: (text) => (readJson(asString(text)) === undefined ? fail("not JSON") : AS_COMPILED),
  opa_base64_is_valid: (text) => typeof text === "string" && isBase64(text),
  opa_base64_decode: (text) => decodeBase64(asString(text)),
  opa_base64_url_decode: (text) => decodeBase64(standardBase64(asString(text))),
  builtin_object_union_n: (objects) => (asArray(objects).length === 0 ? new RegoObject([]) : AS_COMPILED),
};

/** An array is joined in its own order, and most calls have one, so it is not even read. */
export const ONLY_FOR_A_SET = CORRECTIONS.opa_strings_concat;

function unlessDoubtful(isDoubtful: boolean, cause: string): typeof AS_COMPILED {
  if (isDoubtful) throw new Error(cause);
  return AS_COMPILED;
}

function checkPattern(pattern: Value): typeof AS_COMPILED {
  const isUneven = typeof pattern === "string" && UNEVEN_PATTERN.test(pattern);
  return unlessDoubtful(isUneven, "a pattern has \\C, a NUL or (?<name>: write \\x00 and (?P<name>");
}

function checkLetters(text: Value): typeof AS_COMPILED {
  const isNew = typeof text === "string" && !isAscii(text) && UNICODE_14_LETTER.test(toText(text));
  return unlessDoubtful(isNew, "`upper` and `lower` don't know the letters of Unicode 14");
}

function checkIntegers(a: Value, b: Value): typeof AS_COMPILED {
  const isOdd = [a, b].some((value) => value instanceof RegoNumber && /[.e]/i.test(value.text));
  return unlessDoubtful(isOdd, "`bits` takes integers that have no point or exponent");
}

function areSmall(a: Value, b: Value): boolean {
  return [a, b].every((value) => value instanceof RegoNumber && SMALL_INTEGER.test(value.text));
}

/** The interpreter rounds these as if they were positive. */
function isJustBelowZero(value: Value): boolean {
  return Math.ceil(Number(asNumber(value).text)) === 0 && Number(asNumber(value).text) < 0;
}

function toNumber(text: string): Value | typeof AS_COMPILED {
  if (!GO_NUMBER.test(text) || Math.abs(Number(text)) === Infinity) fail("not a number");
  unlessDoubtful(/[_x]/i.test(text), "a number has `_` or is hexadecimal");
  return readJson(text) === undefined ? compute(plus, [new RegoNumber(text)]) : AS_COMPILED;
}

function formatInteger(value: RegoNumber, base: string): string {
  if (!["2", "8", "10", "16"].includes(base)) fail("no such base");
  const whole = wholeNumber(value.text.replace(/\.\d*$/, ""), 19);
  unlessDoubtful(whole === undefined, "`format_int` takes at most 19 digits, and no exponent");
  return whole!.toString(Number(base));
}

/** At each place, the first text in Rego's order is replaced. */
function replaceEach({ entries }: RegoObject, text: string): string {
  const pairs = entries.map(([old, replacement]) => [asString(old), asString(replacement)] as const);
  unlessDoubtful(pairs[0]?.[0] === "", "`strings.replace_n` can't replace the empty text");
  let result = "";
  for (let at = 0; at < text.length;) {
    const [old, replacement] = pairs.find(([each]) => text.startsWith(each, at)) ?? [text[at]!, text[at]!];
    result = bounded(result + replacement);
    at += old.length;
  }
  return result;
}

/** Each expression in a template string arrives as the set of its values. */
function templatePart(part: Value): string {
  const values = part instanceof RegoSet ? part.items : [part];
  unlessDoubtful(values.length > 1, "an expression in a template string has several values");
  if (values[0] instanceof RegoNumber) return values[0].text;
  return values.length === 0 ? "<undefined>" : sprintf("%v", values);
}

function isBase64(text: string): boolean {
  const digits = text.replace(/[\r\n]/g, "");
  return digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits);
}

function decodeBase64(text: string): string {
  return isBase64(text) ? Buffer.from(text, "base64").toString("latin1") : fail("not base64");
}

/** The URL form may leave its padding out. */
function standardBase64(text: string): string {
  if (/[+/]/.test(text)) fail("not base64url");
  const padded = text.endsWith("=") ? text : text.padEnd(4 * Math.ceil(text.length / 4), "=");
  return padded.replaceAll("-", "+").replaceAll("_", "/");
}
