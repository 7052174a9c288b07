import { fitsInt64 } from "./value/decimal.js";
import { RegoNumber, RegoObject, RegoSet, type Value } from "./value/value.js";

export type Builtin = (...operands: Value[]) => Value;

export type Family = Record<string, Builtin>;

/** What OPA reports as a built-in's error: the call is undefined, and the evaluation goes on. */
class BuiltinError extends Error {}

export function fail(cause: string): never {
  throw new BuiltinError(cause);
}

export function asString(value: Value | undefined): string {
  return typeof value === "string" ? value : fail("expected a string");
}

export function asNumber(value: Value | undefined): RegoNumber {
  return value instanceof RegoNumber ? value : fail("expected a number");
}

/** An integer of 64 bits, spelled as one: OPA refuses `1.0` and `1e3` here. */
export function asInteger(value: Value | undefined): bigint {
  const { text } = asNumber(value);
  return /^-?\d{1,19}$/.test(text) && fitsInt64(BigInt(text)) ? BigInt(text) : fail("expected an integer");
}

export function asArray(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : fail("expected an array");
}

export function asObject(value: Value | undefined): RegoObject {
  return value instanceof RegoObject ? value : fail("expected an object");
}

/** The members of an array or a set. */
export function asItems(value: Value | undefined): readonly Value[] {
  return value instanceof RegoSet ? value.items : asArray(value);
}

/** One string, or an array or a set of them. */
export function asStrings(value: Value | undefined): string[] {
  return typeof value === "string" ? [value] : asItems(value).map(asString);
}

/** A built-in whose operands are all strings. */
export function onStrings(builtin: (...operands: string[]) => Value): Builtin {
  return (...operands) => builtin(...operands.map(asString));
}

/** Undefined in place of a built-in's error. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof BuiltinError) return undefined;
    throw error;
  }
}
