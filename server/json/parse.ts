// JSON from callers. A number is carried exactly or refused by name.
import { isSafeNumber } from "lossless-json";
import { replaceNumbers } from "../../clients/common/raw-json.js";
import { messageOf, OctroiError } from "../errors.js";
import { formatPointer } from "./pointer.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });

const MAY_HOLD_AN_INEXACT_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]{1,15}[eE])/;

export function parseJson(bytes: Uint8Array): unknown {
  return readJson(bytes).value;
}

/** Reads a number that a double would round as Infinity, so that `checkValues` can refuse it by its path. */
export function parseExactJson(bytes: Uint8Array): unknown {
  const { text, value } = readJson(bytes);
  if (!MAY_HOLD_AN_INEXACT_NUMBER.test(text)) return value;
  return JSON.parse(replaceNumbers(text, (number) => (isSafeNumber(number) ? number : "1e999")));
}

function readJson(bytes: Uint8Array): { text: string; value: unknown } {
  try {
    const text = utf8.decode(bytes);
    return { text, value: JSON.parse(text) };
  } catch (error) {
    // V8 quotes the text around the fault, which may be a secret.
    const cause = messageOf(error).replace(/, (\.\.\.)?".*$/s, "");
    throw new OctroiError("invalid_json", `not JSON in UTF-8: ${cause}`);
  }
}

/**
 * Refuses a value that nests too deep, or that holds a number beyond `maxNumber`.
 * Past the default, a double that a caller sends may already be a rounded integer.
 */
export function checkValues(root: unknown, maxDepth: number, maxNumber = Number.MAX_SAFE_INTEGER): void {
  const path = pathToFault(root, maxDepth, maxNumber)?.reverse();
  if (!path) return;
  if (path.length >= maxDepth && typeof path.reduce(memberOf, root) === "object") {
    throw new OctroiError("too_deep", `${shortPointer(path)}: nests deeper than ${maxDepth} levels`);
  }
  const message = `${shortPointer(path)}: this number can't be carried exactly; send it as a string`;
  throw new OctroiError("inexact_number", message);
}

function memberOf(parent: unknown, key: string): unknown {
  return (parent as Record<string, unknown>)[key];
}

/** The path to the first bad value, innermost key first. */
function pathToFault(value: unknown, levelsLeft: number, maxNumber: number): string[] | undefined {
  if (typeof value === "number") return Math.abs(value) <= maxNumber ? undefined : [];
  if (typeof value !== "object" || value === null) return undefined;
  if (levelsLeft === 0) return [];
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const path = pathToFault(value[index], levelsLeft - 1, maxNumber);
      if (path) return [...path, String(index)];
    }
    return undefined;
  }
  for (const key in value) {
    const path = pathToFault(memberOf(value, key), levelsLeft - 1, maxNumber);
    if (path) return [...path, key];
  }
  return undefined;
}

function shortPointer(path: string[]): string {
  return formatPointer(path).slice(0, 200);
}
