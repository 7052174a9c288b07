import { refuseAt, type Token } from "./lexer.js";

/** Reads the tokens of a statement, or of one pair of parentheses, from left to right. */
export interface Cursor {
  peek(ahead?: number): Token | undefined;
  next(): Token | undefined;
  /** Whether these keywords or symbols come next, in this order. */
  sees(...keywords: string[]): boolean;
  /** As `sees`, and moves past them. */
  take(...keywords: string[]): boolean;
  /** Moves past any run of these keywords. */
  skipAny(keywords: ReadonlySet<string>): void;
  /** The inside of the parentheses that come next, if some do. */
  takeGroup(): Cursor | undefined;
  /** Refuses the statement at the next token. */
  expected(what: string): never;
}

/** A word in upper case, or a symbol. Empty for any other token. */
export function keywordOf(token: Token | undefined): string {
  return token && "keyword" in token ? token.keyword : "";
}

export function cursorOver(tokens: readonly Token[], start = 0): Cursor {
  let index = 0;
  const cursor: Cursor = {
    peek: (ahead = 0) => tokens[index + ahead],
    next: () => tokens[index++],
    sees: (...keywords) => keywords.every((keyword, ahead) => keywordOf(tokens[index + ahead]) === keyword),
    take(...keywords) {
      const found = cursor.sees(...keywords);
      if (found) index += keywords.length;
      return found;
    },
    skipAny(keywords) {
      while (keywords.has(keywordOf(tokens[index]))) index++;
    },
    takeGroup() {
      const token = tokens[index];
      if (token?.kind !== "group") return undefined;
      index++;
      return cursorOver(token.tokens, token.at);
    },
    expected: (what) => refuseAt((tokens[index] ?? tokens.at(-1))?.at ?? start, `needs ${what} here`),
  };
  return cursor;
}
