// A double's digits as Go writes them. JavaScript rounds ties up and stops at 100 places; Go does neither.
import { type Decimal, parseDecimal, trimZeros } from "../value/decimal.js";

/** The magnitude of `value` under one of the verbs `b e f g x`, in as few digits as it takes by default. */
export function formatFloat(value: number, verb: string, precision?: number): string {
  const { mantissa, exponent } = binaryParts(value);
  if (verb === "b") return `${mantissa}p${signed(exponent, 1)}`;
  if (verb === "x") return hexadecimal(mantissa, exponent, precision);
  if (precision === undefined) return general(parseDecimal(String(Math.abs(value))), 6);

  const exact = parseDecimal(
    exponent < 0 ? `${mantissa * 5n ** BigInt(-exponent)}e${exponent}` : `${mantissa << BigInt(exponent)}`,
  );
  if (verb === "e") return scientific(round(exact, precision + 1), precision);
  if (verb === "f") return fixed(round(exact, exact.point + precision), precision);
  return general(round(exact, precision || 1), precision || 1);
}

function binaryParts(value: number): { mantissa: bigint; exponent: number } {
  const bits = new BigUint64Array(Float64Array.of(Math.abs(value)).buffer)[0]!;
  const biased = Number(bits >> 52n);
  const mantissa = BigInt.asUintN(52, bits) | (biased > 0 ? 1n << 52n : 0n);
  return { mantissa, exponent: Math.max(biased, 1) - 1075 };
}

/** To `count` digits, ties to even. */
function round(decimal: Decimal, count: number): Decimal {
  const { digits, point } = decimal;
  if (count >= digits.length) return decimal;
  if (count < 0) return parseDecimal("0");
  const kept = BigInt(digits.slice(0, count));
  const rest = digits.slice(count);
  const up = rest === "5" ? kept % 2n : BigInt(rest > "5");
  return parseDecimal(`${kept + up}e${point - count}`);
}

function scientific({ digits, point }: Decimal, places: number): string {
  const fraction = places > 0 ? `.${digits.slice(1).padEnd(places, "0")}` : "";
  return `${digits[0] ?? "0"}${fraction}e${signed(digits === "" ? 0 : point - 1, 2)}`;
}

function fixed({ digits, point }: Decimal, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point < 0 ? "0".repeat(-point) + digits : digits.slice(point);
  return places > 0 ? `${whole}.${fraction.padEnd(places, "0")}` : whole;
}

function general(decimal: Decimal, maxWholeDigits: number): string {
  const { digits, point } = decimal;
  return point < -3 || point > maxWholeDigits
    ? scientific(decimal, digits.length - 1)
    : fixed(decimal, digits.length - point);
}

function hexadecimal(mantissa: bigint, exponent: number, precision?: number): string {
  // Scale to 1.xxx, with 13 hexadecimal places.
  const shift = 53 - mantissa.toString(2).length;
  let scaled = mantissa << BigInt(shift);
  let power = mantissa === 0n ? 0 : exponent + 52 - shift;
  if (precision !== undefined && precision < 13) {
    const unit = 1n << BigInt(52 - 4 * precision);
    scaled = ((scaled + unit / 2n - 1n + ((scaled / unit) % 2n)) / unit) * unit;
    if (scaled >> 53n) [scaled, power] = [scaled >> 1n, power + 1];
  }
  const digits = scaled.toString(16);
  const fraction = trimZeros(digits.slice(1)).padEnd(precision ?? 0, "0");
  return `0x${digits[0]}${fraction && "."}${fraction}p${signed(power, 2)}`;
}

function signed(exponent: number, width: number): string {
  return (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(width, "0");
}
