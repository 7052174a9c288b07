const MAX_QUOTED_LENGTH = 80;

export const TOO_LARGE = "is too large to read; split it into several calls";

/** Why only `commands: ["*"]` covers a command. The message completes "The nearest grant …". */
export class NotCovered extends Error {
  constructor(word: string, why: string) {
    super(`does not cover ${JSON.stringify(shorten(word))}, which ${why}`);
  }
}

/** What the command would do depends on something that its text does not give. */
export class Unreadable extends NotCovered {}

export function shorten(word: string): string {
  return word.length > MAX_QUOTED_LENGTH ? `${word.slice(0, MAX_QUOTED_LENGTH).toWellFormed()}…` : word;
}
