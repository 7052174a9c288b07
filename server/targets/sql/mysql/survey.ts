// What a statement was found to use, and the names that its tables and functions get.
import { quoted, type Uses } from "../facts.js";
import { type Cursor, keywordOf } from "./cursor.js";
import { refuseAt, type Token } from "./lexer.js";
import * as words from "./words.js";

export interface Survey extends Uses {
  defaultSchema: string;
  /** The names that each enclosing WITH defines. */
  ctes: readonly ReadonlySet<string>[];
  /** The names that are a CTE to one server and a table to another. */
  unclearCtes: readonly ReadonlySet<string>[];
}

const MAX_NAME_LENGTH = 64;

/** The parts of a name. Empty for any other token. */
export function partsOf(token: Token | undefined): string[] {
  if (token?.kind === "name") return token.parts;
  return token?.kind === "word" && !words.NOT_NAMES.has(token.keyword) ? [token.text] : [];
}

export function isCte(token: Token | undefined, { ctes, unclearCtes }: Survey): boolean {
  const parts = partsOf(token);
  const defines = (names: ReadonlySet<string>) => parts.length === 1 && names.has(parts[0]!);
  if (ctes.some(defines)) return true;
  if (unclearCtes.some(defines)) refuseAt(token!.at, "uses a CTE that is defined later, or by an outer WITH");
  return false;
}

export function tableName(token: Token | undefined, { defaultSchema }: Survey): string | undefined {
  const parts = partsOf(token);
  if (parts.length === 0 || parts.length > 2) return undefined;
  // With this prefix a name means a table's file, which gives the table a second name.
  if (parts.some((part) => /^#mysql50#/i.test(part))) refuseAt(token!.at, "has a #mysql50# name");
  if (parts.some((part) => part.length > MAX_NAME_LENGTH)) {
    refuseAt(token!.at, `has a name of more than ${MAX_NAME_LENGTH} characters`);
  }
  const name = [defaultSchema, ...parts].slice(-2).map(quoted).join(".");
  // This schema and its views are found in any letter case, also where other names are not.
  return /^information_schema\./i.test(name) ? lowerAscii(name) : name;
}

const lowerAscii = (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** Records the next token as a column, unless it can't be one. */
export function noteColumn(cursor: Cursor, { columns }: Survey): void {
  const token = cursor.peek()!;
  if (keywordOf(cursor.peek(-1)) === "AS") return;
  if (token.kind === "name") columns.use(...token.parts);
  // Under ANSI_QUOTES, a string in double quotes is a name.
  else if (token.kind === "value" && token.text.startsWith('"')) columns.use(token.text.slice(1, -1));
  else if (token.kind === "word" && cursor.peek(1)?.kind !== "group") columns.use(token.text);
  else if (cursor.sees("*", ",") || cursor.sees("*", "FROM")) columns.use("*");
}

/** With the cursor at a pair of parentheses, records the function that they call, if they call one. */
export function noteCall(cursor: Cursor, { functions, defaultSchema }: Survey): void {
  const [before, callee, group] = [cursor.peek(-2), cursor.peek(-1), cursor.peek()!];
  // Under ANSI_QUOTES, a string in double quotes is a name.
  if (callee?.kind === "value") refuseAt(group.at, "has a parenthesis right after a value");
  // In backticks, even a built-in function's name may mean a stored one.
  if (callee?.kind === "name") {
    functions.add(
      (callee.parts.length > 1 ? callee.parts : [defaultSchema, ...callee.parts]).map(quoted).join("."),
    );
  }
  if (callee?.kind !== "word" || words.OPERATORS_AND_TYPES.has(callee.keyword)) return;
  const { keyword, text, at } = callee;
  const isType = keywordOf(before) === "AS";
  const isSuffix = words.SUFFIXES.has(keyword) && (before?.kind === "group" || before?.kind === "value");
  if (isType || isSuffix || (keyword === "GROUP" && keywordOf(before) === "WITHIN")) return;
  if (words.SPACE_SENSITIVE.has(keyword) && at + text.length < group.at) {
    refuseAt(group.at, `has a space between ${keyword} and its parenthesis`);
  }
  functions.add(lowerAscii(text));
}
