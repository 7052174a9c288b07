// Between Rego's strings, one character for each byte, and JavaScript's text.

const NOT_ASCII = /[\x80-\uffff]/;

/** A well-formed character of several bytes, or else any one byte. */
const RUNE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[^]/g;

const REPLACEMENT = "\xef\xbf\xbd";

export function isAscii(bytes: string): boolean {
  return !NOT_ASCII.test(bytes);
}

export function toBuffer(bytes: string): Buffer {
  return Buffer.from(bytes, "latin1");
}

export function fromText(text: string): string {
  return isAscii(text) ? text : Buffer.from(text).toString("latin1");
}

export function toText(bytes: string): string {
  return isAscii(bytes) ? bytes : toBuffer(wellFormed(bytes)).toString();
}

/** The bytes of each character. As in Go, a stray byte counts as a character of its own. */
export function runes(bytes: string): string[] {
  return bytes.match(RUNE) ?? [];
}

export function isStray(rune: string): boolean {
  return rune.length === 1 && rune >= "\x80";
}

/** Puts U+FFFD in place of each stray byte. */
export function wellFormed(bytes: string): string {
  return isAscii(bytes) ? bytes : bytes.replace(RUNE, (rune) => (isStray(rune) ? REPLACEMENT : rune));
}
