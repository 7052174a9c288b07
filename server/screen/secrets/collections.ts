// Several secrets under one plural name: `api_keys = ["…", "…"]`, or a YAML list or map under `passwords:`.
import { withoutPrefix } from "./lines.js";
import { kindOf, memberOf, secretName } from "./names.js";
import { eachMatch, endOf, type Finder } from "./span.js";
import { secretIn } from "./values.js";

const OPENING = /(?:password|secret|key|token)s(?<=([\w.-]{1,128}))["']? ?(?:=>|[:=]) ?(?:(\[)|\r?\n)/gi;
const LIST_ITEM = /\s{0,80}(["']?)([^\s"',\]]{1,4096})\1\s{0,80}(?:,|(?=\]))/dy;
const LINE = /([^\n]{1,4096})(?:\n|$)/y;
const BLOCK_ITEM = /^(?: *- | +([\w.-]+): )(["']?)([^\s"']+)\2\s*$/d;

export const findCollections: Finder = (text, report) =>
  eachMatch(OPENING, text, (opening) => {
    const collection = secretName(opening[1]!);
    if (!collection) return;
    const readItem = opening[2] ? readListItem : readBlockItem;
    let at = endOf(opening);
    for (let item; (item = readItem(text, at)); at = item.next) {
      const name = item.key === undefined ? collection : memberOf(collection, item.key);
      const found = name && secretIn(name, item.value);
      if (found) report({ start: item.start + found[0], end: item.start + found[1], kind: kindOf(name) });
    }
    return at;
  });

interface Item {
  key?: string;
  value: string;
  start: number;
  next: number;
}

function readListItem(text: string, at: number): Item | undefined {
  LIST_ITEM.lastIndex = at;
  const match = LIST_ITEM.exec(text);
  return match ? { value: match[2]!, start: match.indices![2]![0], next: endOf(match) } : undefined;
}

function readBlockItem(text: string, at: number): Item | undefined {
  LINE.lastIndex = at;
  const line = LINE.exec(text);
  const content = withoutPrefix(line?.[1] ?? "");
  const match = BLOCK_ITEM.exec(content);
  if (!line || !match) return undefined;
  const start = at + line[1]!.length - content.length + match.indices![3]![0];
  return { key: match[1], value: match[3]!, start, next: endOf(line) };
}
