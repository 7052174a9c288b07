// Accepts the part of sed's language that only prints and edits its input: no e, r, R, w or W.

const SEPARATORS = /[\s;]*/y;
const LINE = /(?:\d+(?:~\d+)?|\$|[+~]\d+)?/y;
const COMMA = /[ \t]*,[ \t]*/y;
const NEGATION = /[ \t]*(?:![ \t]*)?/y;
const SIMPLE = /[=dDgGhHnNpPxz}]|[lqQ](?: *\d+)?/y;
/** The text of a, i and c runs to the first line break that is not escaped. */
const TEXT = /[aic](?:[^\\\n]|\\.)+/sy;
const LABEL = /:\w+|[btT] *\w*/y;
const END = /[ \t]*(?=[;\n}]|$)/y;
const BRACKETS = /\[\^?\]?(?:\[:[a-z]+:\]|(?!\[[.:=])[^\]\n])*\]/y;
const DELIMITER = /[/|#,:@!%~_+=]/y;

export function isHarmlessSed(script: string): boolean {
  let at = 0;
  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const found = pattern.exec(script)?.[0];
    if (found !== undefined) at = pattern.lastIndex;
    return found;
  }
  const took = (pattern: RegExp) => take(pattern) !== undefined;

  /** Moves past the next delimiter. Seds differ on one inside brackets, so that is refused. */
  function upTo(delimiter: string, isRegex: boolean): boolean {
    while (at < script.length && script[at] !== "\n") {
      if (isRegex && script[at] === "[") {
        if (take(BRACKETS)?.includes(delimiter) !== false) return false;
      } else if (script[at] === "\\") at += 2;
      else if (script[at++] === delimiter) return true;
    }
    return false;
  }

  function address(): boolean {
    return took(/\//y) ? upTo("/", true) && took(/[IM]*/y) : took(LINE);
  }

  function command(): boolean {
    if (took(/\{/y)) return true;
    const letter = take(/[sy]/y);
    if (letter === undefined) return (took(SIMPLE) || took(TEXT) || took(LABEL)) && took(END);
    const delimiter = take(DELIMITER);
    if (delimiter === undefined) return false;
    return upTo(delimiter, letter === "s") && upTo(delimiter, false) && took(/[gpiImM\d]*/y) && took(END);
  }

  while (took(SEPARATORS) && at < script.length) {
    if (!address() || (took(COMMA) && !address()) || !took(NEGATION) || !command()) return false;
  }
  return true;
}
