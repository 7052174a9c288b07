// A database's error about a failed write can quote stored values that the statement never named.
import { FIELD_KIND } from "./fields.js";
import { eachMatch, endOf, type Finder, literalPattern } from "./secrets/span.js";

/** PostgreSQL's whole row, and MySQL's duplicate key. Neither says which columns it shows. */
const ROW =
  /(?<=failing row contains )\((?:[^]*?\)(?=\.$)|[^]*)|(?<=Duplicate entry )'(?:[^]*?'(?= for key )|[^]*)/gim;
const KEY = /\bkey \((.{1,1000}?)\)=(\((?:[^]*?\)(?= already exists| is | conflicts with |\.$)|[^]*))/gim;

/** `columns` are the classified ones. */
export function quotedRowFinder(columns: readonly string[]): Finder {
  const classified = new RegExp(literalPattern(columns), "i");
  return (text, report) => {
    const mask = (match: RegExpExecArray, { length }: string) =>
      report({ start: endOf(match) - length, end: endOf(match), kind: FIELD_KIND });
    eachMatch(ROW, text, (match) => mask(match, match[0]));
    eachMatch(KEY, text, (match) => void (classified.test(match[1]!) && mask(match, match[2]!)));
  };
}
