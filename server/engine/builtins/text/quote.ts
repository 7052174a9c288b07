// Go's string literals, in which OPA prints strings.
import { isStray, runes, toText } from "../value/utf8.js";

const ESCAPES = new Map(
  Object.entries({
    "\x07": "a",
    "\b": "b",
    "\f": "f",
    "\n": "n",
    "\r": "r",
    "\t": "t",
    "\v": "v",
    "\\": "\\",
  }),
);

export function isPrintable(character: string): boolean {
  return /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(character);
}

export function quote(bytes: string, { mark = '"', asciiOnly = false } = {}): string {
  if (/^[ !#-&(-[\]-~]*$/.test(bytes)) return mark + bytes + mark;
  const spelled = runes(bytes).map((rune) => {
    if (rune === mark || ESCAPES.has(rune)) return `\\${ESCAPES.get(rune) ?? rune}`;
    if (isStray(rune)) return `\\x${hex(rune.charCodeAt(0), 2)}`;
    const character = toText(rune);
    if (isPrintable(character) && !(asciiOnly && rune.length > 1)) return rune;
    const code = character.codePointAt(0)!;
    if (code < 0x80) return `\\x${hex(code, 2)}`;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return mark + spelled.join("") + mark;
}

export function canBackquote(bytes: string): boolean {
  return runes(bytes).every((rune) =>
    rune.length === 1 ? /[\t -_a-~]/.test(rune) : toText(rune) !== "\ufeff",
  );
}

function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, "0");
}
