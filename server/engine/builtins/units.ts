import { fail, type Family, onStrings } from "./operands.js";
import { parseDecimal } from "./value/decimal.js";
import { number, RegoNumber } from "./value/value.js";

export const units = {
  "units.parse": onStrings(parseQuantity),
  "units.parse_bytes": onStrings(parseBytes),
} satisfies Family;

type Fraction = [numerator: bigint, denominator: bigint];

/** OPA's thousandth is the nearest double, so `1000m` is not quite whole and prints as `1.0000000000`. */
const MILLI: Fraction = [BigInt(0.001 * 2 ** 60), 2n ** 60n];
const PLACES = 10;

function parseQuantity(text: string): RegoNumber {
  const { sign, amount, unit } = split(text);
  const [numerator, denominator] = times(amount, unit === "m" ? MILLI : [multiplier(unit), 1n]);
  if (numerator % denominator === 0n) return number(BigInt(`${sign}1`) * (numerator / denominator));
  const rounded = (2n * numerator * 10n ** BigInt(PLACES) + denominator) / (2n * denominator);
  const digits = String(rounded).padStart(PLACES + 1, "0");
  return new RegoNumber(`${sign}${digits.slice(0, -PLACES)}.${digits.slice(-PLACES)}`);
}

/** OPA multiplies in binary with 64 bits, and then truncates: some amounts come out a byte short. */
function parseBytes(text: string): RegoNumber {
  const { sign, amount, unit } = split(text);
  const size = multiplier(unit.replace(/(?<=.)b$/i, ""));
  const [numerator, denominator] = to64Bits(times(to64Bits(amount), [size, 1n]));
  return number(BigInt(`${sign}1`) * (numerator / denominator));
}

function split(text: string): { sign: string; amount: Fraction; unit: string } {
  const [, amount = "", unit = ""] =
    /^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,6})?)([a-z]*)$/i.exec(text.replaceAll('"', "")) ??
    fail("not a quantity");
  const { negative, digits, point } = parseDecimal(amount);
  const power = BigInt(point - digits.length);
  const scale: Fraction = power < 0n ? [1n, 10n ** -power] : [10n ** power, 1n];
  return { sign: negative ? "-" : "", amount: times([BigInt(digits), 1n], scale), unit };
}

function multiplier(unit: string): bigint {
  if (unit === "") return 1n;
  const [, prefix = "", binary] = /^([kmgtpe])(i)?$/.exec(unit.toLowerCase()) ?? fail("unknown unit");
  return (binary ? 1024n : 1000n) ** BigInt("kmgtpe".indexOf(prefix) + 1);
}

function times(a: Fraction, b: Fraction): Fraction {
  return [a[0] * b[0], a[1] * b[1]];
}

/** The nearest number with a mantissa of 64 bits, ties to even. */
function to64Bits(value: Fraction): Fraction {
  const powerOfTwo = (exponent: number): Fraction =>
    exponent < 0 ? [1n, 1n << BigInt(-exponent)] : [1n << BigInt(exponent), 1n];
  let shift = 64 - (value[0].toString(2).length - value[1].toString(2).length);
  let [numerator, denominator] = times(value, powerOfTwo(shift));
  if (numerator / denominator >= 2n ** 64n) [numerator, denominator] = times(value, powerOfTwo(--shift));
  const mantissa = numerator / denominator;
  const up = 2n * (numerator % denominator) + (mantissa % 2n) > denominator;
  return times([mantissa + BigInt(up), 1n], powerOfTwo(-shift));
}
