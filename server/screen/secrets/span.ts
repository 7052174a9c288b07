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

/** Calls `visit` with each match of a global `pattern`. A visitor that returns an index skips ahead to it. */
export function eachMatch(
  pattern: RegExp,
  text: string,
  visit: (match: RegExpExecArray) => number | void,
): void {
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) {
    const next = pattern.lastIndex;
    pattern.lastIndex = Math.max(next, visit(match) ?? 0);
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
