// Any JSON value, a portion at a time. Each string has its own box, so none can pass for another field.
import { createElement, type VNode } from "preact";
import { useState } from "preact/hooks";
import { LongNumber } from "../api.js";
import { type Content, h, tag, use } from "../dom.js";
import { count } from "../format.js";
import { GLANCE, type Portion, readableJson, reveal } from "../reveal.js";
import { button } from "./controls.js";
import { folded } from "./layout.js";

/** How much more one render may draw. All nested values share the element count. */
export interface Allowance {
  elements: number;
  members: number;
  text: Portion;
}

/** Draws from a position on, and says where the next portion begins. */
type Draw = (from: number, allowance: Allowance) => { nodes: Content; end: number };

const FIRST: Allowance = { elements: 600, members: 40, text: GLANCE };
const FURTHER: Allowance = { elements: 4000, members: 500, text: { characters: 50_000, marks: 1500 } };

export function allowanceOf(generous: boolean): Allowance {
  return { ...(generous ? FURTHER : FIRST) };
}

export function jsonView(value: unknown): Content {
  return tag("div.json", drawValue(value, { ...FIRST }));
}

export function downloadButton(name: string, value: unknown): Content {
  return button("Download JSON", () => {
    const url = URL.createObjectURL(new Blob([readableJson(value)], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href: url, download: `${name}.json` }).click();
    URL.revokeObjectURL(url);
  });
}

export function foldedJson(title: string, value: unknown): Content {
  return folded(title, () => jsonView(value), "details.card");
}

export function drawValue(value: unknown, allowance: Allowance): Content {
  if (typeof value === "string") return drawText("string", value, allowance);
  if (value instanceof LongNumber) return tag("span.scalar", value.digits);
  if (typeof value !== "object" || value === null) return tag("span.scalar", String(value));
  const isList = Array.isArray(value);
  const names = Object.keys(value);
  if (names.length === 0) return tag("span.scalar", isList ? "[ ]" : "{ }");
  return drawList(names, isList ? "items" : "fields", allowance, (name, left) =>
    tag(
      "div.member",
      drawText("name", name, left),
      drawValue((value as Record<string, unknown>)[name], left),
    ),
  );
}

export function drawList<Item>(
  items: Item[],
  unit: string,
  allowance: Allowance,
  drawItem: (item: Item, allowance: Allowance) => Content,
): Content {
  return inPortions("div.members", items.length, unit, allowance, (from, left) => {
    const nodes: Content[] = [];
    for (const item of items.slice(from, from + left.members)) {
      if (left.elements-- <= 0) break;
      nodes.push(drawItem(item, left));
    }
    return { nodes, end: from + nodes.length };
  });
}

/** Without `exact`, it is one line of a file: spaces at its ends stay spaces, and its line end breaks no line. */
export function drawText(className: string, text: string, allowance: Allowance, exact = true): Content {
  return inPortions(`span.${className}`, text.length, "characters", allowance, (from, left) => {
    const { nodes, end } = reveal(text, { from, portion: left.text, exact, lines: exact });
    left.elements -= nodes.length + (end - from) / 100;
    // They are revealed already, and may be longer than `h` allows.
    return { nodes: createElement("span", null, ...nodes) as VNode, end };
  });
}

function inPortions(
  selector: string,
  length: number,
  unit: string,
  allowance: Allowance,
  draw: Draw,
): Content {
  const first = draw(0, allowance);
  if (first.end === length) return tag(selector, first.nodes);
  return use(Portions, { selector, length, unit, first, draw });
}

interface PortionsProps {
  selector: string;
  length: number;
  unit: string;
  first: ReturnType<Draw>;
  draw: Draw;
}

/** A button asks for each portion after the first. */
function Portions({ selector, length, unit, first, draw }: PortionsProps): VNode {
  const [further, setFurther] = useState<ReturnType<Draw>[]>([]);
  const { end } = further.at(-1) ?? first;
  function onClick({ currentTarget }: Event): void {
    const next = draw(end, { ...FURTHER });
    if (next.end === length) (currentTarget as Element).parentElement!.focus({ preventScroll: true });
    setFurther([...further, next]);
  }
  const label = `Show more (${count(length - end)} ${unit} left)`;
  return h(
    selector,
    { tabIndex: -1 },
    first.nodes,
    further.map(({ nodes }) => nodes),
    end < length && h("button.plain.more", { type: "button", onClick }, label),
  );
}
