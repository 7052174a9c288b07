// YAML as people save it, with the line of each value, so that a problem can say where it is.
import { CST, Lexer, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { Document, Node, Scalar } from "yaml";
import { messageOf } from "../../errors.js";
import type { Json } from "../../json/value.js";
import type { DocumentPlace } from "../../manifest/problem.js";

export interface YamlFile {
  /** Null for a file with no content. */
  value: Json;
  /** The line of `place`, or of its nearest ancestor that the file spells out. */
  lineOf: (place: DocumentPlace) => number;
}

export interface YamlFault {
  /** Into the file's text. */
  offset: number;
  message: string;
}

export interface YamlRules {
  /** Makes the error to throw. Each description starts with its line. */
  invalid: (descriptions: string[]) => Error;
  /** Further checks, for a document that is valid YAML. */
  check?: (document: Document) => YamlFault[];
}

const MAX_ALIASES = 100_000;

export function parseYaml(saved: string, { invalid, check }: YamlRules): YamlFile {
  const { text, document, lineAt } = parseWithLines(saved);
  const refuse = (faults: YamlFault[]) => {
    if (faults.length === 0) return;
    throw invalid(faults.map(({ offset, message }) => `line ${lineAt(offset)}: ${message}`));
  };
  refuse(syntaxFaults(document, text));
  refuse(structureFaults(document));
  let value: Json;
  try {
    value = valueOf(document.contents, document);
  } catch (error) {
    throw invalid([`line 1: ${messageOf(error).split("\n")[0]!}`]);
  }
  refuse(check?.(document) ?? []);
  return { value, lineOf: (place) => lineAt(offsetOf(document, place)) };
}

/** Finds lines in a text that another parser reads, such as JSON. It is parsed only when a line is asked for. */
export function lineFinder(saved: string): YamlFile["lineOf"] {
  let parsed: ReturnType<typeof parseWithLines> | undefined;
  return (place) => {
    parsed ??= parseWithLines(saved);
    return parsed.lineAt(offsetOf(parsed.document, place));
  };
}

/** The comments in a YAML text. A `#` inside a value starts none. */
export function commentsIn(saved: string): { line: number; text: string; alone: boolean }[] {
  const comments = [];
  let line = 1;
  let alone = true;
  let previous = "";
  for (const token of new Lexer().lex(saved.replace(/\r\n?/g, "\n"))) {
    const type = previous === CST.SCALAR ? "scalar" : CST.tokenType(token);
    if (type === "comment") comments.push({ line, text: token, alone });
    line += token.split("\n").length - 1;
    alone = token.endsWith("\n") || (alone && /^[\s\p{Cc}]*$/u.test(token));
    previous = token;
  }
  return comments;
}

export function valueOf(node: Node | null, document: Document): Json {
  // The round trip through JSON refuses an alias to its own ancestor.
  return JSON.parse(JSON.stringify(node?.toJS(document, { maxAliasCount: MAX_ALIASES }) ?? null)) as Json;
}

function parseWithLines(saved: string) {
  const text = saved.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const document: Document = parseDocument(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    schema: "core",
    uniqueKeys: false,
  });
  return { text, document, lineAt: (offset: number) => lineCounter.linePos(offset).line };
}

/** At most one, because later syntax errors usually follow from the first. */
function syntaxFaults({ errors, warnings }: Document, text: string): YamlFault[] {
  // OPA reads three of these characters as line breaks, and refuses the rest.
  const control = /[^\P{Cc}\t\n]|[\u2028\u2029]/u.exec(text);
  if (control)
    return [{ offset: control.index, message: "a control character; save the file as UTF-8 text" }];
  const undecoded = text.indexOf("\ufffd");
  if (undecoded >= 0)
    return [{ offset: undecoded, message: "a character in another encoding; save the file as UTF-8 text" }];
  const isBlankFrom = (offset: number) =>
    text
      .slice(offset)
      .replace(/^---|#.*/gm, "")
      .trim() === "";
  const fault = [...errors, ...warnings].find(
    ({ code, pos }) => code !== "MULTIPLE_DOCS" || !isBlankFrom(pos[0]),
  );
  if (!fault) return [];
  const [offset] = fault.pos;
  if (fault.code === "MULTIPLE_DOCS")
    return [{ offset, message: "a second document, which would be ignored" }];
  const lookalike = /^[^#"'\n]*\u00a0/m.exec(text);
  if (lookalike) return [{ offset: lookalike.index, message: "a no-break space; write a plain one" }];
  return [{ offset, message: fault.message }];
}

/** Aliases without an anchor, and keys that JSON can't hold. */
function structureFaults(document: Document): YamlFault[] {
  const faults: YamlFault[] = [];
  const report = (node: unknown, message: string) =>
    faults.push({ offset: (node as Node).range![0], message });
  const anchors = new Set<string | undefined>();
  visit(document, {
    Alias(_, alias) {
      if (anchors.has(alias.source)) return;
      report(alias, `no anchor is named ${alias.source}; text that starts with * needs quotes`);
    },
    Value(role, node) {
      anchors.add(node.anchor);
      if (role === "key" && !isScalar(node)) report(node, "a key must be text");
      if (!isMap(node)) return;
      const keys = new Set<string>();
      for (const { key } of node.items) {
        const name = String((key as Scalar).source);
        if (keys.has(name)) report(key, `the key ${name} is given twice`);
        keys.add(name);
      }
    },
  });
  return faults;
}

function offsetOf(document: Document, place: DocumentPlace): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of place) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.source === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range![0];
  }
  return offset;
}
