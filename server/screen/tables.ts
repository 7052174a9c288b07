// Cells of tables in text: CSV and its kin, Markdown, what database clients and kubectl print, and SQL dumps.
import { withoutPrefix } from "./secrets/lines.js";
import { eachMatch, endOf, type Finder, type Span } from "./secrets/span.js";
import { readsAsProse } from "./secrets/values.js";

/** Given a column's name, says which part of a cell in it is masked. Undefined for a column that is not masked. */
export type ColumnRule = (name: string) => ((cell: string) => Span | undefined) | undefined;

/** A cell without its padding and quotes. `start` is its index in the whole text. */
interface Cell {
  start: number;
  text: string;
}

interface Row {
  cells: Cell[];
  start: number;
  next: number;
}

const MAX_HEADER_LENGTH = 16_384;
const HEADER_LINE = /^[\p{L}\d\s_"'`.,;|│()#%/*?&+€£-]+$/u;
const RULE_LINE = /^[\s|│:]*[-=─+┌├└][-=─+|│:\s┌-┼]{2}[-=─+|│:\s┌-┼]*$/;
/** A diff has a table's header in a hunk's heading, or as its first line of context. */
const DIFF_OPENING = /@@ [-+\d, ]{1,64} @@ |(?<=^@@ [-+\d, ]{1,64} @@\r?\n) /my;
/** Lines among a table's rows that are no row: the start of a record or of a diff's hunk, and a diff's note. */
const BETWEEN_ROWS = /^(?:-\[ RECORD |@@ -\d|\\ No newline)/;
const NAME_COLUMN = /^(?:name|key|variable(?:_name)?|parameter|property|setting|field|-\[ RECORD 1 \].*)$/i;
const VALUE_COLUMN = /^(?:value|setting|-*)$/i;
const DUMP = /^COPY \S+ \((.*)\) FROM stdin;\r?\n|INSERT INTO \S+ ?\(([^()]{1,4096})\)\s+VALUES\s*/gim;
const TUPLE_ITEM =
  /[\s,]{0,64}\(?\s{0,64}(?:[NE]?'((?:[^'\\]|''|\\.){0,65536})'|((?:[^\s,()';]|\(\)){1,256}))\s{0,64}([,)])/dy;

/** `hint` is part of the name of every column that `rule` masks. */
export function tableFinder(hint: string, rule: ColumnRule): Finder {
  const inHeader = new RegExp(String.raw`${hint}|\bvalue\b|\bsetting\b|-\[ RECORD 1 \]`, "gi");
  return (written, report) => {
    const text = written.replace(/\r(?!\n)/g, "\n");
    const reporter = (names: Cell[]) => cellReporter(names, rule, report);
    eachMatch(DUMP, text, (dump) => {
      const reportRow = reporter(readRow(dump[1] ?? dump[2]!, 0, ",").cells);
      if (!reportRow) return;
      return dump[1]
        ? readBody(text, endOf(dump), "\t", reportRow)
        : readTuples(text, endOf(dump), reportRow);
    });
    if (!text.includes("\n")) return;
    eachMatch(inHeader, text, ({ index }) => {
      const line = (DIFF_OPENING.lastIndex = text.lastIndexOf("\n", index) + 1);
      const start = line + (DIFF_OPENING.exec(text)?.[0].length ?? 0);
      return readTable(text, start, reporter) ?? lineEnd(text, start);
    });
  };
}

type ReportRow = (cells: (Cell | undefined)[]) => void;

/** In a table of names and values, each row names its own value. */
function cellReporter(header: Cell[], rule: ColumnRule, report: (span: Span) => void): ReportRow | undefined {
  const named = header.findIndex(({ text }) => NAME_COLUMN.test(text));
  const valued = named < 0 ? -1 : header.findIndex(({ text }, at) => at > named && VALUE_COLUMN.test(text));
  const finders = header.map(({ text }) => rule(text));
  if (valued < 0 && !finders.some(Boolean)) return undefined;
  return (cells) =>
    cells.forEach((cell, column) => {
      const find = column === valued ? rule(cells[named]?.text ?? "") : finders[column];
      const span = cell?.text && find?.(cell.text);
      if (span) report({ ...span, start: cell.start + span.start, end: cell.start + span.end });
    });
}

/** Returns the table's end, or undefined if the line at `start` is no header. */
function readTable(
  text: string,
  start: number,
  reporter: (names: Cell[]) => ReportRow | undefined,
): number | undefined {
  const end = lineEnd(text, start);
  if (end - start > MAX_HEADER_LENGTH) return undefined;
  const bare = withoutPrefix(text.slice(start, end));
  const line = bare.replace("\ufeff", "").trimEnd();
  if (text.startsWith("-[ RECORD 1 ]", start)) {
    const header = ["name", "value"].map((name) => ({ start, text: name }));
    return readBody(text, end + 1, "|", reporter(header)!);
  }
  if (!HEADER_LINE.test(line.replace(/[[(]\W{1,2}[\])]/g, ""))) return undefined;
  const delimiter = ["│", "|", "\t", ";", ","].find((each) => line.trimStart().includes(each)) ?? " ";
  const isListed = bare.length < end - start;
  const header = readRow(text, start, delimiter, isListed);
  const nextLine = text.slice(end + 1, lineEnd(text, end + 1));
  const reportRow = isHeader(header.cells, line, delimiter, nextLine) && reporter(header.cells);
  if (!reportRow) return undefined;
  if (delimiter !== " ")
    return readBody(text, header.next, delimiter, reportRow, { width: header.cells.length, isListed });
  return readBody(text, header.next, " ", (cells, row) => reportRow(underHeader(header, cells, row)), {
    isListed,
  });
}

/** Sentences, lists of parameters, unions of types and aligned code are not headers. */
function isHeader(cells: Cell[], line: string, delimiter: string, nextLine: string): boolean {
  const names = cells.map(({ text }) => text).filter(Boolean);
  // A sentence has a space after its commas.
  const mostWords = delimiter === " " || line.includes(", ") ? 4 : 12;
  if (names.some((name) => name.split(" ").length > mostWords || /^\W{2}|^\*/.test(name))) return false;
  // One underlined name is a heading, unless it is in a box, or indented as psql does it.
  if (RULE_LINE.test(nextLine)) return names.length > 1 || /^[ |│]/.test(line);
  if (names.length < 2 || names.some((name) => /^[a-z].* /.test(name) && readsAsProse(name))) return false;
  // Only a data frame indents its header, above the numbers of its rows.
  if (/^\s/.test(line)) return delimiter === " " && /^\d+ /.test(nextLine);
  return !/, .*[,.)]$|^[^;]*;$|\w\(|^['`]|\|\||\t\t\S/.test(line);
}

/** The first row must have `width` cells. So must one after a blank line, which only CSV may have. */
function readBody(
  text: string,
  at: number,
  delimiter: string,
  reportRow: (cells: Cell[], rowStart: number) => void,
  { width, isListed }: { width?: number; isListed?: boolean } = {},
): number {
  for (let needed = width; at < text.length;) {
    const { cells, start, next } = readRow(text, at, delimiter, isListed);
    const line = text.slice(start, next).trim();
    const isSkipped =
      line === "" ? /[,;\t]/.test(delimiter) : RULE_LINE.test(line) || BETWEEN_ROWS.test(line);
    if (line === "") needed = width;
    if (!isSkipped) {
      const hasEnded = delimiter === " " ? /^$|^\(\d+ rows?\)$|^```/.test(line) : cells.length < 2;
      if (hasEnded || cells.length !== (needed ?? cells.length)) break;
      reportRow(cells, start);
      needed = undefined;
    }
    at = next;
  }
  return at;
}

/** A diff's mark may stand before the quote. */
const QUOTED = /[+-]?[ \ufeff]{0,64}"((?:[^"]|""){0,65536})"(?!")/dy;

/** `isListed` says that a program such as grep has put something before each line. A row alone may only look so. */
function readRow(text: string, lineStart: number, delimiter: string, isListed = false): Row {
  let end = lineEnd(text, lineStart);
  const opening = isListed ? text.slice(lineStart, Math.min(end, lineStart + 400)) : "";
  const start = lineStart + opening.length - withoutPrefix(opening).length;
  const cells: Cell[] = [];
  if (delimiter === " ") {
    for (const word of text.slice(start, end).matchAll(/\S+(?: \S+){0,200}/g))
      cells.push({ start: start + word.index, text: word[0] });
    return { cells, start, next: end + 1 };
  }
  for (let at = start; at <= end; at++) {
    QUOTED.lastIndex = at;
    const quoted = QUOTED.exec(text);
    const from = at;
    if (quoted && (at = endOf(quoted)) > end) end = lineEnd(text, at);
    while (at < end && (text[at] !== delimiter || text[at - 1] === "\\")) at++;
    const written = quoted ? quoted[1]! : text.slice(from, at);
    const bare = quoted ? written : written.trim().replace(/^(`|\*\*)(.*)\1$/, "$2");
    cells.push({ start: quoted ? quoted.indices![1]![0] : from + written.indexOf(bare), text: bare });
  }
  return { cells, start, next: end + 1 };
}

/** Aligned columns may have empty cells, so each cell goes to the name that stands above it. */
function underHeader(header: Row, cells: Cell[], rowStart: number): (Cell | undefined)[] {
  if (cells.length === header.cells.length) return cells;
  let next = 0;
  return header.cells.map(({ start, text }) => {
    const from = start - header.start + rowStart;
    while (cells[next] && cells[next]!.start + cells[next]!.text.length <= from) next++;
    return cells[next] && cells[next]!.start < from + text.length ? cells[next] : undefined;
  });
}

/** `('a', 1), ('b', 2)`. Only text in quotes and numbers are values. */
function readTuples(text: string, at: number, reportRow: ReportRow): number {
  TUPLE_ITEM.lastIndex = at;
  for (let cells = [], item; (item = TUPLE_ITEM.exec(text)); at = endOf(item)) {
    const group = item[1] === undefined ? 2 : 1;
    const isLiteral = group === 1 || /^-?\d/.test(item[2]!);
    cells.push(isLiteral ? { start: item.indices![group]![0], text: item[group]! } : undefined);
    if (item[3] === ")") reportRow(cells.splice(0));
  }
  return at;
}

function lineEnd(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end < 0 ? text.length : end;
}
