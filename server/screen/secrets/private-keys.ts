// PEM, OpenSSH and PGP private keys.
import { matchEnd } from "../../json/text.js";
import { eachMatch, endOf, type Finder } from "./span.js";

const KEY_LABEL = "[A-Z\\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}";
const KEY_EDGE = new RegExp(`-{4,5} ?(BEGIN|END) ${KEY_LABEL}`, "g");
const KEY_OPENING = new RegExp(`BEGIN ${KEY_LABEL}\\s*$`);
const KEY_HEADERS = /(?:\s{0,80}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}){0,4}/y;
const KEY_LINE = /[\s\d"'`,+#*>/:|→-]{0,40}[A-Za-z\d+/=]{16}[A-Za-z\d+/=]*/y;
const LAST_KEY_LINE = /\r?\n[ \t]{0,40}[A-Za-z\d+/=]{1,15}(?![^\r\n"'.…])/y;
const KEY_MATERIAL = /[A-Za-z\d+/]{16}/;
/** Longer than the armour of any key in use. */
const MAX_KEY_LENGTH = 32 * 1024;

/** Whole keys, and keys that have lost their beginning or their end. */
export const findPrivateKeys: Finder = (text, report) => {
  const edges: RegExpExecArray[] = [];
  eachMatch(KEY_EDGE, text, (match) => void edges.push(match));
  for (let index = 0; index < edges.length; index++) {
    const [edge, next] = [edges[index]!, edges[index + 1]];
    let [start, end] = [edge.index, endOf(edge)];
    if (edge[1] === "END") start = keyLinesStart(text, start);
    else if (next?.[1] === "END" && isKeyBody(text.slice(end, next.index))) end = endOf(edges[++index]!);
    else end = keyLinesEnd(text, matchEnd(KEY_HEADERS, text, end));
    if (KEY_MATERIAL.test(text.slice(start, end))) report({ start, end, kind: "private_key" });
  }
};

/** Whether a text is the first line of a key, or given that one came before, a further line. */
export function isKeyLine(text: string, followsKeyLine: boolean): boolean {
  return text.length < 100 && (followsKeyLine ? /^[A-Za-z\d+/=]+\s*$/ : KEY_OPENING).test(text);
}

/** Lines of base64 in any wrapping (quotes, line numbers, comment marks), as opposed to code about keys. */
function isKeyBody(body: string): boolean {
  if (body.length > MAX_KEY_LENGTH) return false;
  return body.replace(/[A-Za-z\d+/=]{16}[A-Za-z\d+/=]*|\s+/g, "").length < body.trim().length / 2;
}

/** The end of the lines of base64 that follow `start`: the long ones and a last, short one. */
function keyLinesEnd(text: string, start: number): number {
  let end = start;
  for (let next; (next = matchEnd(KEY_LINE, text, end)) > 0;) end = next;
  return Math.max(end, matchEnd(LAST_KEY_LINE, text, end));
}

function keyLinesStart(text: string, end: number): number {
  let start = end;
  while (start > 0 && end - start < MAX_KEY_LENGTH && /[A-Za-z\d+/=\s]/.test(text[start - 1]!)) start--;
  const firstLine = text.slice(start, end).search(/\S{40}/);
  return firstLine < 0 ? end : start + firstLine;
}
