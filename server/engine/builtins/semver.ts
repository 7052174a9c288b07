// Looser than the specification, as OPA is: a leading `v`, leading zeros and an empty suffix all pass.
import { asString, attempt, fail, type Family, onStrings } from "./operands.js";
import { fitsInt64 } from "./value/decimal.js";
import { compare, compareLists, number, type Value } from "./value/value.js";

export const semver = {
  "semver.is_valid": (text) => attempt(() => parse(asString(text))) !== undefined,
  "semver.compare": onStrings((a, b) => number(Math.sign(compareLists(parse(a), parse(b), compare)))),
} satisfies Family;

const VERSION = /^v?(\d+)\.(\d+)\.(\d+)(?:-([-.\da-zA-Z]*))?(?:\+([-.\da-zA-Z]*))?$/;

/** Values that Rego's own order ranks as the specification does: numbers before text, a release last. */
function parse(text: string): Value[] {
  const [, major, minor, patch, prerelease = "", build = ""] = VERSION.exec(text) ?? fail("not a version");
  const core = [major!, minor!, patch!].map(BigInt);
  if (!core.every(fitsInt64) || [prerelease, build].some((suffix) => /^\.|\.\.|\.$/.test(suffix)))
    fail("not a version");
  const identifiers = prerelease.split(".").map((part) => (/^\d+$/.test(part) ? number(BigInt(part)) : part));
  return [...core.map(number), prerelease === "", ...identifiers];
}
