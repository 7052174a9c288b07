/** The value 0.`digits` × 10^`point`. The digits have no zero at either end, so zero has none. */
export interface Decimal {
  negative: boolean;
  digits: string;
  point: number;
}

export function parseDecimal(text: string): Decimal {
  const [, sign, whole = "", fraction = "", exponent = "0"] = /^([-+]?)(\d*)\.?(\d*)(?:e(.+))?$/i.exec(text)!;
  const significant = (whole + fraction).replace(/^0+/, "");
  const digits = trimZeros(significant);
  const point = digits === "" ? 0 : significant.length - fraction.length + Number(exponent);
  return { negative: sign === "-", digits, point };
}

/** A loop, because `/0+$/` takes quadratic time. */
export function trimZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return digits.slice(0, end);
}

export function compareNumbers(left: string, right: string): number {
  const difference = Number(left) - Number(right);
  if (difference) return difference;
  const [a, b] = [parseDecimal(left), parseDecimal(right)];
  if (signOf(a) !== signOf(b)) return signOf(a) - signOf(b);
  return signOf(a) * (a.point - b.point || (a.digits < b.digits ? -1 : Number(a.digits > b.digits)));
}

function signOf({ negative, digits }: Decimal): number {
  if (digits === "") return 0;
  return negative ? -1 : 1;
}

/** The integer that `text` spells in any form (`12`, `12.0`, `1.2e1`), if it has at most `maxDigits`. */
export function wholeNumber(text: string, maxDigits: number): bigint | undefined {
  const { negative, digits, point } = parseDecimal(text);
  if (digits.length > point || point > maxDigits) return undefined;
  return BigInt((negative ? "-0" : "0") + digits.padEnd(point, "0"));
}

export function fitsInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}
