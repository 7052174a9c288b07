// Tells generated text from words and identifiers.
import { anyOf } from "./names.js";

const SHORTEST = 8;

export const PATH = /^[.~]*\/(?:Users|[a-z_.-]*)(?:$|\/[\w.])|^[A-Z]:[\\/]/;
const OTHER_DATA =
  /[^!-~]|[([]|:\/\/|^arn:|^[\d.,:_+-]{1,13}$|^[\d.]+\.\d+$|^\d{4}-\d\d-\d\d|^0x[\da-f]{1,8}$|@[a-z.-]+\.[a-z]+$/i;

/** Technical terms that have digits in them. */
const TERM = new RegExp(
  `(?<![a-z])${anyOf("sha md utf base int uint aes rsa ed x oauth pkcs pbkdf argon hs rs es ipv http tls ec s v")}` +
    String.raw`-?(?:[1-8]|12|16|32|64|128|256|384|509|512|25519)(?!\d)`,
  "gi",
);
const CAPITALS_THEN_WORDS = /^[A-Z]{2,8}(?:[A-Z][a-z]{4,16}){2,8}$/;
const SEGMENT = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const SHORT_WORD = new RegExp(
  `^${anyOf(`
    id db to is of in on by or as at no ok up if io js ts my api url uri key jwt jwk jws ssl tls ssh sql xml html
    http https json css cfg ctx str src msg tmp pwd aws gcp sdk npm rsa dns tcp`)}$`,
  "i",
);
const UNPRONOUNCEABLE =
  /^[^aeiouy]*$|[^aeiouy]{5}|[aeiou]{4}|q[^ul]|[jv][^aeiouy]|[^aeiouynrtb]z|[^aeiouyn]x|[^aeiouybdn]j/i;

/** Whether too little of the value is made of words for it to be a name or a phrase. */
export function looksGenerated(value: string): boolean {
  if (value.length < SHORTEST || PATH.test(value) || OTHER_DATA.test(value)) return false;
  const text = value.replace(TERM, "_");
  if (/\d{3}|\d[A-Za-z]+\d|^[a-z]{20}[a-z]*$|^[\da-f]{12}[\da-f]*$/.test(text)) return true;
  const segments = text.match(SEGMENT) ?? [];
  if (segments.length > 5 && text.length / segments.length < 3.5) return true;
  if (CAPITALS_THEN_WORDS.test(text) && segments.slice(1).every((segment) => isWord(segment, true)))
    return false;
  // In camel case, a run of capitals is otherwise a word only if it is a known abbreviation.
  const hasMixedCase = /[a-z][A-Z]|[A-Z]{2}[a-z]|\d[A-Za-z]/.test(text);
  const others = segments.filter((segment) => !isWord(segment, hasMixedCase));
  const share = others.join("").length / segments.join("").length;
  if (!hasMixedCase && !/\d/.test(text)) return segments.length === 1 && share === 1 && text.length >= 12;
  return share > 0.3 || (others.length > 1 && share > 0.15);
}

function isWord(segment: string, hasMixedCase: boolean): boolean {
  if (segment.length <= 5 && SHORT_WORD.test(segment)) return true;
  return segment.length >= 3 && !UNPRONOUNCEABLE.test(segment) && !(hasMixedCase && /^[A-Z]+$/.test(segment));
}
