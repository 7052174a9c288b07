import { fail } from "../operands.js";
import { formatFloat } from "../text/float.js";
import { fitsInt64, parseDecimal } from "../value/decimal.js";
import { toText } from "../value/utf8.js";

const NANOS = new Map(
  Object.entries({ ns: 1, us: 1e3, "\u00b5s": 1e3, "\u03bcs": 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 }),
);

/** OPA's additions to Go's units. It turns them into hours first, as a double. */
const HOURS = new Map(Object.entries({ d: 24, w: 7 * 24, y: 365 * 24 }));

/** Nanoseconds in a span such as `1h30m`, `-1.5s` or `2d`. */
export function parseDuration(bytes: string): bigint {
  const [, sign, terms = ""] = /^([-+]?)(.*)/s.exec(toText(bytes))!;
  if (terms === "0") return 0n;
  if (/[dwy]/.test(terms) && terms.includes("\u03bc"))
    fail("beside its own units, OPA takes only the micro sign");
  let total = 0n;
  let length = 0;
  for (const [term, amount, unit] of terms.matchAll(/(\d+(?:\.\d*)?|\.\d+)([^\d.]+)/gy)) {
    total += HOURS.has(unit!) ? nanosIn(inHours(amount!, unit!), "h") : nanosIn(amount!, unit!);
    length += term.length;
  }
  const nanos = sign === "-" ? -total : total;
  return length > 0 && length === terms.length && fitsInt64(nanos) ? nanos : fail("invalid duration");
}

function inHours(amount: string, unit: string): string {
  const hours = Number(amount) * HOURS.get(unit)!;
  const { digits, point } = parseDecimal(Number.isFinite(hours) ? String(hours) : fail("invalid duration"));
  return formatFloat(hours, "f", Math.max(digits.length - point, 0));
}

/** Go scales the whole part exactly, and the fraction as a double, from the digits that fit 64 bits. */
function nanosIn(amount: string, unit: string): bigint {
  const size = NANOS.get(unit) ?? fail("unknown unit");
  const [whole = "", digits = ""] = amount.split(".");
  let fraction = 0n;
  let scale = 1;
  for (const digit of digits) {
    if (fraction * 10n + BigInt(digit) > 2n ** 63n) break;
    fraction = fraction * 10n + BigInt(digit);
    scale *= 10;
  }
  return BigInt(whole) * BigInt(size) + BigInt(Math.trunc(Number(fraction) * (size / scale)));
}
