// One operand under one of Go's formatting verbs.
import { fitsInt64 } from "../value/decimal.js";
import { fromText, isAscii, runes, toBuffer } from "../value/utf8.js";
import { formatFloat } from "./float.js";
import { canBackquote, isPrintable, quote } from "./quote.js";

/** Go's `string`, `int` or `*big.Int`, and `float64`. */
export type Operand = string | bigint | number;

export interface Spec {
  /** Any of `+-# 0`. */
  flags: string;
  width?: number;
  precision?: number;
}

const RADIX: Record<string, number> = { b: 2, o: 8, O: 8, d: 10, v: 10, x: 16, X: 16 };
const PREFIX: Record<string, string> = { b: "0b", o: "0", x: "0x", X: "0X" };

export function typeName(operand: Operand): string {
  if (typeof operand === "bigint") return fitsInt64(operand) ? "int" : "*big.Int";
  return typeof operand === "string" ? "string" : "float64";
}

export function formatOperand(operand: Operand, verb: string, spec: Spec): string {
  return (
    formatByType(operand, verb, spec) ?? `%!${verb}(${typeName(operand)}=${formatByType(operand, "v", spec)})`
  );
}

/** With `%v` itself, `+` means nothing and `#` asks for Go's syntax. */
export function formatDefault(operand: Operand, spec: Spec): string {
  if (typeName(operand) === "*big.Int") return formatOperand(operand, "v", spec);
  const verb = typeof operand === "string" && spec.flags.includes("#") ? "q" : "v";
  return formatOperand(operand, verb, { ...spec, flags: spec.flags.replace(/[+#]/g, "") });
}

function formatByType(operand: Operand, verb: string, spec: Spec): string | undefined {
  if (verb === "T") return formatString(typeName(operand), "s", spec);
  if (typeof operand === "string") return formatString(operand, verb, spec);
  if (typeof operand === "number") return formatDouble(operand, verb, spec);
  if (!fitsInt64(operand)) return formatBigInteger(operand, verb, spec);
  return verb in RADIX ? formatInteger(operand, verb, spec) : formatCharacter(operand, verb, spec);
}

function formatString(bytes: string, verb: string, spec: Spec): string | undefined {
  const { flags, precision } = spec;
  if (verb === "x" || verb === "X") {
    const prefix = flags.includes("#") ? "0x" : "";
    const pairs = toBuffer(bytes.slice(0, precision)).toString("hex").match(/../g);
    const digits = pairs ? prefix + pairs.join(flags.includes(" ") ? ` ${prefix}` : "") : "";
    return pad(verb === "X" ? digits.toUpperCase() : digits, spec);
  }
  const shown = precision === undefined ? bytes : runes(bytes).slice(0, precision).join("");
  if (verb === "s" || verb === "v") return pad(shown, spec);
  if (verb !== "q") return undefined;
  if (flags.includes("#") && canBackquote(shown)) return pad(`\`${shown}\``, spec);
  return pad(quote(shown, { asciiOnly: flags.includes("+") }), spec);
}

function formatInteger(value: bigint, verb: string, spec: Spec): string {
  if (value === 0n && spec.precision === 0) return pad("", spec, " ");
  const sign = signOf(value < 0n, spec);
  const places = spec.precision ?? (padsWithZeros(spec) ? (spec.width ?? 0) - sign.length : 0);
  const digits = digitsOf(value, verb).padStart(places, "0");
  const octal = digits.startsWith("0") ? "" : "0";
  const prefix = spec.flags.includes("#") ? (RADIX[verb] === 8 ? octal : (PREFIX[verb] ?? "")) : "";
  return pad(sign + (verb === "O" ? "0o" : "") + prefix + digits, spec, " ");
}

function formatBigInteger(value: bigint, verb: string, spec: Spec): string {
  if (!(verb in RADIX) && verb !== "s") return `%!${verb}(big.Int=${value})`;
  const prefix = verb === "O" ? "0o" : spec.flags.includes("#") ? (PREFIX[verb] ?? "") : "";
  const lead = signOf(value < 0n, spec) + prefix;
  const places = spec.precision ?? (padsWithZeros(spec) ? (spec.width ?? 0) - lead.length : 0);
  return pad(lead + digitsOf(value, verb).padStart(places, "0"), spec, " ");
}

function formatCharacter(value: bigint, verb: string, spec: Spec): string | undefined {
  const character = value >= 0n && value <= 0x10ffffn ? String.fromCodePoint(Number(value)) : undefined;
  const bytes = fromText(character ?? "\ufffd");
  if (verb === "c") return pad(bytes, spec);
  if (verb === "q") return pad(quote(bytes, { mark: "'", asciiOnly: spec.flags.includes("+") }), spec);
  if (verb !== "U") return undefined;
  const digits = digitsOf(BigInt.asUintN(64, value), "X").padStart(Math.max(spec.precision ?? 0, 4), "0");
  const shown = spec.flags.includes("#") && character && isPrintable(character) ? ` '${bytes}'` : "";
  return pad(`U+${digits}${shown}`, spec, " ");
}

function formatDouble(value: number, verb: string, spec: Spec): string | undefined {
  if (!/^[vbeEfFgGxX]$/.test(verb)) return undefined;
  const kind = verb === "v" ? "g" : verb.toLowerCase();
  const precision = spec.precision ?? (kind === "e" || kind === "f" ? 6 : undefined);
  let digits = formatFloat(value, kind, precision);
  if (spec.flags.includes("#") && kind !== "b") {
    digits = keepPoint(digits, kind === "g" || verb === "x" ? (precision ?? 6) : 0);
  }
  if (verb < "a") digits = digits.toUpperCase();
  const sign = signOf(value < 0 || Object.is(value, -0), spec);
  return pad(sign + digits.padStart(padsWithZeros(spec) ? (spec.width ?? 0) - sign.length : 0, "0"), spec);
}

/** The flag `#` keeps the point, and trailing zeros up to `significant` digits. */
function keepPoint(number: string, significant: number): string {
  const [, mantissa = "", exponent = ""] = /^(.*?)([ep][-+]\d+)?$/.exec(number)!;
  const present = mantissa === "0" ? 1 : mantissa.replace(".", "").replace(/^0+/, "").length;
  const point = mantissa.includes(".") ? "" : ".";
  return mantissa + point + "0".repeat(Math.max(significant - present, 0)) + exponent;
}

function digitsOf(value: bigint, verb: string): string {
  const digits = (value < 0n ? -value : value).toString(RADIX[verb]);
  return verb === "X" ? digits.toUpperCase() : digits;
}

function signOf(negative: boolean, { flags }: Spec): string {
  if (negative) return "-";
  return ["+", " "].find((flag) => flags.includes(flag)) ?? "";
}

function padsWithZeros({ flags }: Spec): boolean {
  return flags.includes("0") && !flags.includes("-");
}

function pad(bytes: string, spec: Spec, filler = padsWithZeros(spec) ? "0" : " "): string {
  if (!spec.width) return bytes;
  const padding = filler.repeat(Math.max(spec.width - (isAscii(bytes) ? bytes : runes(bytes)).length, 0));
  return spec.flags.includes("-") ? bytes + padding : padding + bytes;
}
