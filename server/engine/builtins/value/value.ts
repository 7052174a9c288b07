import { compareNumbers } from "./decimal.js";

/**
 * A Rego value. A string holds one character for each byte, as OPA's strings are bytes that need not be
 * UTF-8: it sorts, hashes and slices as it does there. See utf8.ts for its characters.
 */
export type Value = null | boolean | RegoNumber | string | Value[] | RegoObject | RegoSet;

export type Entry = readonly [key: Value, value: Value];

/** Kept as spelled, since a double holds neither nanoseconds nor big integers. */
export class RegoNumber {
  constructor(readonly text: string) {}
}

export function number(value: number | bigint): RegoNumber {
  return new RegoNumber(String(value));
}

export class RegoSet {
  /** In Rego's order. */
  readonly items: readonly Value[];

  constructor(items: readonly Value[]) {
    this.items = sortedUnique(items, (item) => item);
  }

  has(item: Value): boolean {
    return search(this.items, (other) => compare(item, other)) !== undefined;
  }
}

export class RegoObject {
  /** In Rego's order of keys, which may be any values. Of two equal keys the later one is kept. */
  readonly entries: readonly Entry[];

  constructor(entries: readonly Entry[]) {
    this.entries = sortedUnique(entries, ([key]) => key);
  }

  /** Leaves out the fields that are undefined. */
  static of(fields: Record<string, Value | undefined>): RegoObject {
    return new RegoObject(
      Object.entries(fields).filter((field): field is [string, Value] => field[1] !== undefined),
    );
  }

  get(key: Value): Value | undefined {
    return search(this.entries, ([other]) => compare(key, other))?.[1];
  }
}

/** Rego's total order: by type first, then by content. */
export function compare(a: Value, b: Value): number {
  if (typeof a === "string" && typeof b === "string") return a < b ? -1 : Number(a > b);
  if (a instanceof RegoNumber && b instanceof RegoNumber) return compareNumbers(a.text, b.text);
  if (Array.isArray(a) && Array.isArray(b)) return compareLists(a, b, compare);
  if (a instanceof RegoSet && b instanceof RegoSet) return compareLists(a.items, b.items, compare);
  if (a instanceof RegoObject && b instanceof RegoObject) {
    return compareLists(a.entries, b.entries, (x, y) => compareLists(x, y, compare));
  }
  return rank(a) - rank(b);
}

export function equal(a: Value, b: Value): boolean {
  return compare(a, b) === 0;
}

export function compareLists<T>(a: readonly T[], b: readonly T[], order: (a: T, b: T) => number): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const difference = order(a[i]!, b[i]!);
    if (difference !== 0) return difference;
  }
  return a.length - b.length;
}

function rank(value: Value): number {
  if (value === null) return 0;
  if (typeof value === "boolean") return value ? 2 : 1;
  if (value instanceof RegoNumber) return 3;
  if (typeof value === "string") return 4;
  if (Array.isArray(value)) return 5;
  return value instanceof RegoObject ? 6 : 7;
}

function sortedUnique<T>(list: readonly T[], keyOf: (item: T) => Value): T[] {
  const sorted = list.toSorted((a, b) => compare(keyOf(a), keyOf(b)));
  return sorted.filter((item, i) => i === sorted.length - 1 || !equal(keyOf(item), keyOf(sorted[i + 1]!)));
}

function search<T>(sorted: readonly T[], sideOf: (item: T) => number): T | undefined {
  for (let low = 0, high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    const side = sideOf(sorted[middle]!);
    if (side === 0) return sorted[middle];
    if (side < 0) high = middle;
    else low = middle + 1;
  }
  return undefined;
}
