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

/** How a plain path would start if BSD's sed could run it: an address, then a whole command or one that takes a file. */
const PATH_AS_SCRIPT =
  /^(?:\d+|\/[^/]*\/I?)?(?:[rw]|.?$|[sy](.)(?:(?!\1).)*\1(?:(?!\1).)*\1[gpiI\d]*(?:w|$))/;

/** Whether BSD's sed, given this file's name as its script, stops before it does anything. */
export function isNoSedScript(word: string): boolean {
  return word.startsWith(".") || (/^[\w./@-]+$/.test(word) && !PATH_AS_SCRIPT.test(word));
}

export function isHarmlessSed(script: string): boolean {
  // To BSD's sed a label runs to the end of its line, so what GNU's takes as a continued line is a new command.
  const continues = script.includes("\\\n");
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
    if (letter === undefined) return (took(SIMPLE) || took(TEXT) || (!continues && took(LABEL))) && took(END);
    const delimiter = take(DELIMITER);
    if (delimiter === undefined) return false;
    return upTo(delimiter, letter === "s") && upTo(delimiter, false) && took(/[gpiImM\d]*/y) && took(END);
  }

  while (took(SEPARATORS) && at < script.length) {
    if (!address() || (took(COMMA) && !address()) || !took(NEGATION) || !command()) return false;
  }
  return true;
}
