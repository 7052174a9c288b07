import { bounded } from "../limits.js";
import { writeValue } from "../value/notation.js";
import { runes, wellFormed } from "../value/utf8.js";
import { RegoNumber, type Value } from "../value/value.js";
import { quote } from "./quote.js";
import { formatDefault, formatOperand, type Operand, type Spec, typeName } from "./verbs.js";

const MAX_WIDTH = 1_000_000;

/** A format as it is being read. */
interface Cursor {
  readonly format: string;
  readonly operands: readonly Operand[];
  /** Past this `]`, no index can close. */
  readonly lastBracket: number;
  position: number;
  nextOperand: number;
  /** Some directive has picked its operand with `[n]`, so none is reported as left over. */
  reordered: boolean;
  badIndex: boolean;
}

/** Go's `fmt.Sprintf`, with its complaints (`%!d(MISSING)`) written into the result. */
export function sprintf(format: string, values: readonly Value[]): string {
  const operands = values.map(toOperand);
  const cursor: Cursor = {
    format,
    operands,
    lastBracket: format.lastIndexOf("]"),
    position: 0,
    nextOperand: 0,
    reordered: false,
    badIndex: false,
  };
  let output = "";
  for (let percent; (percent = format.indexOf("%", cursor.position)) >= 0;) {
    output += format.slice(cursor.position, percent);
    cursor.position = percent + 1;
    output = bounded(output + directive(cursor));
  }
  return output + format.slice(cursor.position) + leftOver(cursor);
}

function toOperand(value: Value): Operand {
  if (typeof value === "string") return value;
  if (!(value instanceof RegoNumber)) return writeValue(value, quote);
  if (/^-?\d+$/.test(value.text)) return BigInt(value.text);
  return Number.isFinite(Number(value.text)) ? Number(value.text) : value.text;
}

/** Reads what follows a `%`: flags, width, precision and verb, the last three with an optional `[n]`. */
function directive(cursor: Cursor): string {
  const spec: Spec = { flags: scan(cursor, /[-+# 0]*/y) };
  let complaints = "";
  cursor.badIndex = false;

  let indexed = readIndex(cursor);
  if (skip(cursor, "*")) {
    const width = takeSize(cursor);
    if (width === undefined) complaints += "%!(BADWIDTH)";
    else if (width < 0) spec.flags = `${spec.flags.replaceAll("0", "")}-`;
    spec.width = Math.abs(width ?? 0);
    indexed = false;
  } else {
    spec.width = readSize(cursor);
    cursor.badIndex ||= indexed && spec.width !== undefined;
  }

  if (cursor.position + 1 < cursor.format.length && skip(cursor, ".")) {
    cursor.badIndex ||= indexed;
    indexed = readIndex(cursor);
    if (skip(cursor, "*")) {
      const precision = takeSize(cursor) ?? -1;
      if (precision < 0) complaints += "%!(BADPREC)";
      else spec.precision = precision;
      indexed = false;
    } else {
      spec.precision = readSize(cursor) ?? 0;
    }
  }

  if (!indexed) readIndex(cursor);
  return complaints + applyVerb(cursor, spec);
}

function applyVerb(cursor: Cursor, spec: Spec): string {
  const [rune] = runes(cursor.format.slice(cursor.position, cursor.position + 4));
  if (rune === undefined) return "%!(NOVERB)";
  cursor.position += rune.length;
  const verb = wellFormed(rune);
  if (verb === "%") return "%";
  if (cursor.badIndex) return `%!${verb}(BADINDEX)`;
  if (cursor.nextOperand >= cursor.operands.length) return `%!${verb}(MISSING)`;
  const operand = cursor.operands[cursor.nextOperand++]!;
  return verb === "v" ? formatDefault(operand, spec) : formatOperand(operand, verb, spec);
}

/** Whether a well-formed `[n]` came next. */
function readIndex(cursor: Cursor): boolean {
  if (!skip(cursor, "[")) return false;
  cursor.reordered = true;
  const unclosed = cursor.position > cursor.lastBracket || cursor.position + 1 === cursor.format.length;
  const inside = unclosed ? "" : scan(cursor, /[^\]]*\]/y);
  const index = /^\d+\]$/.test(inside) ? toSize(inside.slice(0, -1)) : undefined;
  if (index && index <= cursor.operands.length) cursor.nextOperand = index - 1;
  else cursor.badIndex = true;
  return index !== undefined;
}

function readSize(cursor: Cursor): number | undefined {
  const digits = scan(cursor, /\d*/y);
  if (digits === "") return undefined;
  const size = toSize(digits);
  if (size === undefined) cursor.position = cursor.format.length;
  return size;
}

/** Go checks its limit before it adds each digit, so the last one is free. */
function toSize(digits: string): number | undefined {
  return Number(digits.slice(0, -1)) > MAX_WIDTH ? undefined : Number(digits);
}

/** The next operand, as the width or precision that a `*` asks for. */
function takeSize(cursor: Cursor): number | undefined {
  if (cursor.nextOperand >= cursor.operands.length) return undefined;
  const operand = cursor.operands[cursor.nextOperand++];
  return typeof operand === "bigint" && Math.abs(Number(operand)) <= MAX_WIDTH ? Number(operand) : undefined;
}

function leftOver({ operands, nextOperand, reordered }: Cursor): string {
  if (reordered || nextOperand >= operands.length) return "";
  const shown = operands
    .slice(nextOperand)
    .map((left) => `${typeName(left)}=${formatDefault(left, { flags: "" })}`);
  return `%!(EXTRA ${shown.join(", ")})`;
}

function skip(cursor: Cursor, character: string): boolean {
  if (cursor.format[cursor.position] !== character) return false;
  cursor.position++;
  return true;
}

function scan(cursor: Cursor, pattern: RegExp): string {
  pattern.lastIndex = cursor.position;
  const found = pattern.exec(cursor.format)?.[0] ?? "";
  cursor.position += found.length;
  return found;
}
