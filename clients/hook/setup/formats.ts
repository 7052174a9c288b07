// Changes the text of a settings file to hold new values, and keeps its comments and layout.
import { isDeepStrictEqual } from "node:util";
import { patch, TomlFormat } from "@decimalturn/toml-patch";
import { applyEdits, type JSONPath, modify, parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { stringify } from "smol-toml";
import { sortedJson } from "../../common/json.js";
import { isObject } from "../../typescript/src/json.js";
import type { JsonObject } from "../../typescript/src/messages.js";
import { parseToml } from "./read.js";

export interface Format {
  parse(text: string): unknown;
  /** `before` is what `text` holds now. */
  update(text: string, before: JsonObject, after: JsonObject): string;
}

const json = (allowsComments: boolean): Format => ({
  parse(text) {
    const errors: ParseError[] = [];
    const options = { disallowComments: !allowsComments, allowTrailingComma: allowsComments };
    const value: unknown = parse(text, errors, { ...options, allowEmptyContent: true });
    const [fault] = errors;
    if (!fault) return value === undefined ? {} : value;
    const code = printParseErrorCode(fault.error);
    const cause = code === "InvalidCommentToken" ? "this agent ignores a file that has comments" : code;
    throw new Error(`line ${text.slice(0, fault.offset).split("\n").length}: ${cause}`);
  },
  update(text, before, after) {
    if (text.trim() === "") return `${JSON.stringify(after, null, 2)}\n`;
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
    return [...changes(before, after, [])].reduce(
      (edited, { path, value }) => applyEdits(edited, modify(edited, path, value, { formattingOptions })),
      text,
    );
  },
});

const toml: Format = {
  parse: parseToml,
  update(text, before, after) {
    if (text.trim() === "") return stringify(after);
    // Inline tables would put a whole profile on one line.
    const format = { ...TomlFormat.autoDetectFormat(text), inlineTableStart: 9 };
    // A patch drops the comments of a key that it removes, so such a line becomes a comment itself.
    const replaced = Object.keys(before).filter(
      (key) => typeof before[key] === "string" && typeof after[key] !== "string",
    );
    const kept = replaced.reduce(
      (edited, key) => edited.replace(new RegExp(`^(?=[ \\t]*${key}[ \\t]*=)`, "m"), "# "),
      text,
    );
    // A patch writes a new list of tables inline, where nobody could add a `[[table]]` to it.
    const present = parseToml(kept);
    const tables = Object.entries(after).filter(([key, value]) => isObject(value) && !(key in present));
    const appended = tables.length > 0 ? `\n${stringify(Object.fromEntries(tables))}` : "";
    return patch(kept + appended.replaceAll("\n", format.newLine), after, format);
  },
};

export const FORMATS = { json: json(false), jsonc: json(true), toml };

/** Throws rather than give a text that means something else. */
export function updateText(format: Format, text: string, before: JsonObject, after: JsonObject): string {
  if (sortedJson(before) === sortedJson(after)) return text;
  const updated = format.update(text, before, after);
  if (sortedJson(format.parse(updated)) !== sortedJson(after))
    throw new Error("its layout can't be edited safely; look for a key that is given twice");
  return updated;
}

/** The smallest edits, so that comments beside what stays are kept. An undefined value removes. */
function* changes(
  before: unknown,
  after: unknown,
  path: JSONPath,
): Generator<{ path: JSONPath; value: unknown }> {
  if (isDeepStrictEqual(before, after)) return;
  if (isObject(before) && isObject(after)) {
    for (const key of Object.keys({ ...before, ...after }))
      yield* changes(before[key], after[key], [...path, key]);
  } else if (Array.isArray(before) && Array.isArray(after)) {
    for (let index = before.length - 1; index >= after.length; index--)
      yield { path: [...path, index], value: undefined };
    for (const [index, item] of after.entries()) yield* changes(before[index], item, [...path, index]);
  } else yield { path, value: after };
}
