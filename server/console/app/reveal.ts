// Shows invisible characters, and those that would reorder the text, as their code points.
import { createElement, type VNode } from "preact";

const HIDDEN = String.raw`(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;
const RIGHT_TO_LEFT = String.raw`(?:(?!${HIDDEN})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefe\u{10800}-\u{10fff}\u{1e800}-\u{1efff}])`;

/** A run of one hidden character, spaces at either end, or right-to-left words. */
const SPECIAL = new RegExp(
  String.raw`(?<hidden>${HIDDEN})\k<hidden>*|(?<edge>^ +|(?<! ) +$)|(?<words>${RIGHT_TO_LEFT}+(?: ${RIGHT_TO_LEFT}+)*)`,
  "gu",
);
const EACH_HIDDEN = new RegExp(HIDDEN, "gu");

const SIGNS: Record<string, string> = { "\n": "↵", "\t": "⇥", " ": "␣" };

/** How much to draw at once. A mark is an element, and costs far more than a character. */
export interface Portion {
  characters: number;
  marks: number;
}

export const GLANCE: Portion = { characters: 1000, marks: 60 };

export interface Revealed {
  nodes: (VNode | string)[];
  /** Where the part that was left out begins. */
  end: number;
}

export interface Reading {
  from?: number;
  portion?: Portion;
  /** Marks spaces at either end. Set for values, not for prose. */
  exact?: boolean;
  /** Whether a line break, once marked, also breaks the line. */
  lines?: boolean;
}

export function reveal(text: string, { from = 0, portion = GLANCE, exact, lines }: Reading = {}): Revealed {
  const cut = from + portion.characters;
  const splitsAPair = (text.codePointAt(cut - 1) ?? 0) > 0xffff;
  const part = text.slice(from, splitsAPair ? cut + 1 : cut);
  const nodes: Revealed["nodes"] = [];
  let done = 0;
  for (const { 0: run, index, groups } of part.matchAll(SPECIAL)) {
    if (groups!.edge && !exact) continue;
    if (nodes.length >= 2 * portion.marks) return { nodes, end: from + done };
    nodes.push(part.slice(done, index), groups!.words ? isolated(run) : mark(run, lines));
    done = index + run.length;
  }
  return { nodes: [...nodes, part.slice(done)], end: from + part.length };
}

/** Right-to-left words read their own way, and the text around them keeps its order. */
function isolated(words: string): VNode {
  return createElement("bdi", null, words) as VNode;
}

function mark(run: string, lines = false): VNode {
  const [character, ...repeats] = run;
  const sign = SIGNS[character!];
  const classes = `${sign ? "spacing" : "unseen"}${lines && character === "\n" ? " breaks" : ""}`;
  const text = `${sign ?? codePoint(character!)}${repeats.length > 0 ? `×${repeats.length + 1}` : ""}`;
  return createElement("span", { class: classes }, text) as VNode;
}

function codePoint(character: string): string {
  return `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** The plain-text form, for attributes such as a label for a screen reader. */
export function spelledOut(text: string): string {
  return text.slice(0, 200).replace(EACH_HIDDEN, (character) => `<${codePoint(character)}>`);
}

/** Counts hidden characters in the keys and strings of a JSON value, except tabs and line ends. */
export function countHidden(value: unknown): number {
  if (typeof value === "string") return value.replace(/\r?\n|\t/g, "").match(EACH_HIDDEN)?.length ?? 0;
  if (typeof value !== "object" || value === null) return 0;
  return Object.entries(value).reduce(
    (sum, [name, member]) => sum + countHidden(name) + countHidden(member),
    0,
  );
}

/** JSON of the same value, safe to read in a text box or an editor. */
export function readableJson(value: unknown): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, 2).replace(EACH_HIDDEN, (character) =>
    character === "\n" ? character : character.replace(/[^]/g, escaped),
  );
}
