// OPA's interpreter computes in binary, with 64 significant bits. A compiled policy would compute in decimal.
import { asNumber, fail } from "../operands.js";
import { parseDecimal, trimZeros } from "../value/decimal.js";
import { RegoNumber, type Value } from "../value/value.js";

/** The denominator is positive. */
type Fraction = [numerator: bigint, denominator: bigint];
type Operation = (a: Fraction, b: Fraction) => Fraction;

const BITS = 64;
const MAX_EXPONENT = 400;

export const plus: Operation = ([a, b], [c, d]) => [a * d + c * b, b * d];
export const minus: Operation = ([a, b], [c, d]) => [a * d - c * b, b * d];
export const times: Operation = ([a, b], [c, d]) => [a * c, b * d];
export const divide: Operation = ([a, b], [c, d]) =>
  c === 0n ? fail("divide by zero") : [c < 0n ? -a * d : a * d, b * abs(c)];

/** Applies `operation` from left to right, rounding at each step. */
export function compute(operation: Operation, operands: readonly Value[]): RegoNumber {
  const numbers = operands.map((operand) => parse(asNumber(operand).text));
  return new RegoNumber(format(numbers.reduce((a, b) => round(operation(a, b)))));
}

function parse(text: string): Fraction {
  const { negative, digits, point } = parseDecimal(text);
  if (Math.max(Math.abs(point), digits.length) > MAX_EXPONENT) throw new Error("a number is out of range");
  return round(scale([BigInt(`${negative ? "-" : ""}0${digits}`), 1n], 10n, point - digits.length));
}

function round([a, b]: Fraction): Fraction {
  let shift = BITS - abs(a).toString(2).length + b.toString(2).length;
  if (shift < -4 * MAX_EXPONENT || shift > 4 * MAX_EXPONENT) throw new Error("a number is out of range");
  const [c, d] = scale([abs(a), b], 2n, shift);
  if (c / d >= 2n ** BigInt(BITS)) shift--;
  return scale([nearest(scale([a, b], 2n, shift)), 1n], 2n, -shift);
}

/** The fewest digits that read back as the same number, in Go's notation. */
function format([a, b]: Fraction): string {
  if (a === 0n) return "0";
  for (let places = String(b).length - String(abs(a)).length - 1; ; places++) {
    const whole = nearest(scale([a, b], 10n, places));
    const [c, d] = round(scale([whole, 1n], 10n, -places));
    if (c * b !== a * d) continue;
    const [sign, digits] = [a < 0n ? "-" : "", trimZeros(String(abs(whole)))];
    const point = String(abs(whole)).length - places;
    if (a % b === 0n) return sign + digits.padEnd(point, "0");
    if (point > -4 && point <= 6) return sign + withPoint(digits, point);
    return `${sign}${withPoint(digits, 1)}e${point > 0 ? "+" : "-"}${String(Math.abs(point - 1)).padStart(2, "0")}`;
  }
}

function withPoint(digits: string, point: number): string {
  if (point <= 0) return `0.${"0".repeat(-point)}${digits}`;
  return digits.length > point
    ? `${digits.slice(0, point)}.${digits.slice(point)}`
    : digits.padEnd(point, "0");
}

function scale([a, b]: Fraction, base: bigint, power: number): Fraction {
  return power < 0 ? [a, b * base ** BigInt(-power)] : [a * base ** BigInt(power), b];
}

/** A tie goes to the even integer. */
function nearest([a, b]: Fraction): bigint {
  const [whole, twiceRest] = [abs(a) / b, 2n * (abs(a) % b)];
  const rounded = twiceRest > b || (twiceRest === b && whole % 2n === 1n) ? whole + 1n : whole;
  return a < 0n ? -rounded : rounded;
}

function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}
