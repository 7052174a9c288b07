// Adds to a list in a settings file by inserting text, so that the file's own comments and layout stay as they are.
import { isMap, isNode, isSeq, type Node, parseDocument, type YAMLMap, type YAMLSeq } from "yaml";
import type { Json } from "../../json/value.js";

export interface Items {
  values: Json[];
  /** The same as a block list with no indentation, with its comments and a final line break. */
  yaml: string;
}

/** `key` names the list in the file's top map. Without it, the whole file is the list. */
export function appendItems(saved: string, key: string | undefined, items: Items): string {
  const mark = saved.startsWith("\ufeff") ? "\ufeff" : "";
  const lineBreak = /\r\n?|\n/.exec(saved)?.[0] ?? "\n";
  const text = saved
    .slice(mark.length)
    .replace(/\r\n?/g, "\n")
    .replace(/(?<=[^\n])$/, "\n");
  return mark + withItems(text, key, items).replaceAll("\n", lineBreak);
}

function withItems(text: string, key: string | undefined, items: Items): string {
  const top = parseDocument(text, { merge: true }).contents;
  if (key === undefined) return isSeq(top) ? extend(text, top, items) : text + items.yaml;
  if (!isMap(top)) return `${text}${key}:\n${indented(items.yaml, 2)}`;
  const list: unknown = top.get(key, true);
  if (isSeq(list) && (list.items.length > 0 || top.flow)) return extend(text, list, items);
  if (top.flow) return addInFlow(text, top, `${JSON.stringify(key)}: ${JSON.stringify(items.values)}`);

  const column = columnOf(text, top.range[0]);
  const block = indented(items.yaml, column + 2);
  if (!isNode(list)) return insertBelow(text, top, `\n${indented(`${key}:\n`, column)}${block}`);
  // What is left is an empty value, such as `[]` or `null`.
  const [start, end] = list.range!;
  const cleared = text.slice(0, start).replace(/ *$/, end > start ? "" : "$&") + text.slice(end);
  return insertAt(cleared, cleared.indexOf("\n", start - 1) + 1, block);
}

function extend(text: string, list: YAMLSeq, items: Items): string {
  if (list.flow) return addInFlow(text, list, JSON.stringify(items.values).slice(1, -1));
  return insertBelow(text, list, indented(items.yaml, columnOf(text, list.range![0])));
}

/** JSON suits both a flow collection and a data.json file. */
function addInFlow(text: string, collection: YAMLMap | YAMLSeq, json: string): string {
  const last = isSeq(collection) ? (collection.items.at(-1) as Node | undefined) : undefined;
  if (last) return insertAt(text, last.range![1], `, ${json}`);
  return insertAt(text, collection.range![0] + 1, collection.items.length > 0 ? `${json}, ` : json);
}

function insertBelow(text: string, node: Node, lines: string): string {
  return insertAt(text, text.indexOf("\n", node.range![1] - 1) + 1, lines);
}

function insertAt(text: string, offset: number, added: string): string {
  return text.slice(0, offset) + added + text.slice(offset);
}

function columnOf(text: string, offset: number): number {
  return offset - (text.slice(0, offset).lastIndexOf("\n") + 1);
}

function indented(lines: string, columns: number): string {
  return lines.replace(/^(?=.)/gm, " ".repeat(columns));
}
