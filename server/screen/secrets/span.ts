const SPACE = 0x20;
const SHORT_TEXT = 256;

export type Range = [start: number, end: number];

/** A part of a text to mask. */
export interface Span {
  start: number;
  end: number;
  kind: string;
  /** Goes around the mask, where it stands in for a JSON value that was not a string. */
  quote?: string;
}

/** Reports what it finds, in time linear in the text's length. */
export type Finder = (text: string, report: (span: Span) => void) => void;

/** A visitor that returns an index skips ahead to it. */
type Visit = (match: RegExpExecArray) => number | void;

/** Calls `visit` with each match of a global `pattern`. */
export function eachMatch(pattern: RegExp, text: string, visit: Visit): void {
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) {
    const next = pattern.lastIndex;
    pattern.lastIndex = Math.max(next, visit(match) ?? 0);
  }
}

/**
 * Like `eachMatch`, for a pattern that can match only within a word of at least `length` characters. Stepping from one
 * such word to the next is several times faster than trying the pattern at every character.
 */
export function eachMatchInWords(pattern: RegExp, length: number, text: string, visit: Visit): void {
  if (text.length < SHORT_TEXT) return eachMatch(pattern, text, visit);
  let read = 0;
  for (let start = 0, at = length - 1; at < text.length;) {
    if (text.charCodeAt(at) <= SPACE) start = at + 1;
    else if (at-- > start) continue;
    else {
      let end = start + length;
      while (text.charCodeAt(end) > SPACE) end++;
      const offset = start;
      eachMatch(pattern, text.slice(start, end), (match) => {
        match.index += offset;
        return (read = visit(match) ?? 0) - offset;
      });
      start = Math.max(end + 1, read);
    }
    at = start + length - 1;
  }
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/** The index of the quote that closes the one at `start`, or else of the end of the line. */
export function closingQuote(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== text[start] && text[at] !== "\n") at += text[at] === "\\" ? 2 : 1;
  return Math.min(at, text.length);
}

export function literalPattern(texts: readonly string[]): string {
  return texts.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|");
}
