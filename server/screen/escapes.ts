// Finds secrets in a text as it stands and as it reads once its escapes are undone.
import { eachMatch, endOf, type Finder } from "./secrets/span.js";

const CHARACTER = /\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(["'\\/nrt]))|%([0-7][\da-fA-F])/;
/** A terminal's colour code stands for nothing, and ends in a letter that would hide where a token begins. */
const COLOUR = "\x1b\\[[\\d;]{0,32}[mK]";
const ESCAPE = new RegExp(`${CHARACTER.source}|${COLOUR}`, "g");
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
const MAX_LAYERS = 4;

export function findThroughEscapes(finders: readonly Finder[], layer = 0): Finder {
  const findDeeper = layer < MAX_LAYERS && findThroughEscapes(finders, layer + 1);
  return (text, report) => {
    for (const find of finders) find(text, report);
    if (!findDeeper || text.search(ESCAPE) < 0) return;
    const { plain, origins } = undoEscapes(text);
    findDeeper(plain, ({ start, end, kind, quote }) =>
      report({ start: origins[start]!, end: origins[end]!, kind, quote: quote?.replace(/["\\]/g, "\\$&") }),
    );
  };
}

/** `origins` holds the index in `text` of each index in `plain`, its end included. */
function undoEscapes(text: string): { plain: string; origins: Uint32Array } {
  const units = new Uint16Array(text.length);
  const origins = new Uint32Array(text.length + 1);
  let [read, written] = [0, 0];
  const copyUpTo = (end: number) => {
    for (; read < end; read++, written++) {
      units[written] = text.charCodeAt(read);
      origins[written] = read;
    }
    origins[written] = read;
  };
  eachMatch(ESCAPE, text, (match) => {
    copyUpTo(match.index);
    const [, unicode, hex, char, percent] = match;
    const digits = unicode ?? hex ?? percent;
    if (digits) units[written++] = parseInt(digits, 16);
    if (char) units[written++] = (CONTROLS[char] ?? char).charCodeAt(0);
    read = endOf(match);
  });
  copyUpTo(text.length);
  return { plain: Buffer.from(units.buffer, 0, written * 2).toString("utf16le"), origins };
}
