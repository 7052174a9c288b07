import { checkItemCount } from "./limits.js";
import { asNumber, fail, type Family } from "./operands.js";
import { wholeNumber } from "./value/decimal.js";
import { equal, number, RegoObject, RegoSet, type Value } from "./value/value.js";

export const collections = {
  "object.subset": (whole, part) =>
    Array.isArray(whole) && part instanceof RegoSet
      ? coversSet(whole, part)
      : (includes(whole, part) ?? fail("expected two collections of one type, or an array and a set")),
  "numbers.range_step": (from, to, step) => range(asWhole(from), asWhole(to), asWhole(step)),
} satisfies Family;

/** Undefined unless both are objects, sets or arrays. */
function includes(whole: Value, part: Value): boolean | undefined {
  if (whole instanceof RegoObject && part instanceof RegoObject) {
    return part.entries.every(([key, value]) => {
      const other = whole.get(key);
      return other !== undefined && (includes(other, value) ?? equal(other, value));
    });
  }
  if (whole instanceof RegoSet && part instanceof RegoSet) return part.items.every((item) => whole.has(item));
  return Array.isArray(whole) && Array.isArray(part) ? includesRun(whole, part) : undefined;
}

function includesRun(whole: Value[], run: Value[]): boolean {
  for (let start = 0; start + run.length <= whole.length; start++) {
    if (run.every((item, i) => equal(item, whole[start + i]!))) return true;
  }
  return false;
}

/** OPA counts the array's members that are in the set, so a repeated one stands in for a missing one. */
function coversSet(array: Value[], set: RegoSet): boolean {
  return array.length > 0 && array.filter((item) => set.has(item)).length >= set.items.length;
}

function asWhole(value: Value): bigint {
  return wholeNumber(asNumber(value).text, 1000) ?? fail("expected an integer");
}

function range(from: bigint, to: bigint, step: bigint): Value[] {
  if (step <= 0n) fail("the step must be positive");
  const stride = to < from ? -step : step;
  const length = (to - from) / stride + 1n;
  checkItemCount(length);
  return Array.from({ length: Number(length) }, (_, i) => number(from + BigInt(i) * stride));
}
