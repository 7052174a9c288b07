import { NotCovered } from "./faults.js";
import type { Word } from "./words.js";

/** Only what curl and a browser read alike: no user name, backslash, escape in the host, or glob of curl's. */
const PLAIN_URL = /^https?:\/\/(?:[a-z\d_.-]+|\[[\da-f:]+\])(?::\d+)?(?:(?:\/|[?#](?!.*@))[^\s\\{}[\]]*)?$/i;

export function curlUrl({ value, glob }: Word): string {
  // The shell takes an unquoted `?` as a wildcard, which after the host changes nothing that is decided on.
  if (PLAIN_URL.test(value) && (!glob || /^\w+:\/\/[^/?[]+\//.test(value))) return value;
  throw new NotCovered(value, "is not a plain http:// or https:// URL in quotes");
}

/** The file that curl reads for a value such as `@body.json`. */
export function curlFile(value: string): string | undefined {
  if (value.includes("%output{")) throw new NotCovered(value, "writes a file");
  return value.startsWith("@") && value !== "@-" ? value.slice(1) : undefined;
}
