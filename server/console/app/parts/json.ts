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
interface Allowance {
  elements: number;
  members: number;
  text: Portion;
  /** Set once something has been left out. */
  cut: boolean;
}

/** Draws from a position on, and says where the next portion begins. */
type Draw = (from: number, allowance: Allowance) => { nodes: Content; end: number };

const FIRST: Allowance = { elements: 600, members: 40, text: GLANCE, cut: false };
const FURTHER: Allowance = {
  elements: 4000,
  members: 500,
  text: { characters: 50_000, marks: 1500 },
  cut: false,
};

export function jsonView(value: unknown): Content {
  return tag("div.json", drawValue(value, { ...FIRST }));
}

/** Whether `jsonView` leaves a part of the value out at first. */
export function isDrawnInPart(value: unknown): boolean {
  const allowance = { ...FIRST };
  drawValue(value, allowance);
  return allowance.cut;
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

function drawValue(value: unknown, allowance: Allowance): Content {
  if (typeof value === "string") return drawText("string", value, allowance);
  if (value instanceof LongNumber) return tag("span.scalar", value.digits);
  if (typeof value !== "object" || value === null) return tag("span.scalar", String(value));
  const isList = Array.isArray(value);
  const names = Object.keys(value);
  if (names.length === 0) return tag("span.scalar", isList ? "[ ]" : "{ }");
  return inPortions("div.members", names.length, isList ? "items" : "fields", allowance, (from, left) => {
    const nodes: Content[] = [];
    for (const name of names.slice(from, from + left.members)) {
      if (left.elements-- <= 0) break;
      const member = (value as Record<string, unknown>)[name];
      nodes.push(tag("div.member", drawText("name", name, left), drawValue(member, left)));
    }
    return { nodes, end: from + nodes.length };
  });
}

function drawText(className: string, text: string, allowance: Allowance): Content {
  return inPortions(`span.${className}`, text.length, "characters", allowance, (from, left) => {
    const { nodes, end } = reveal(text, { from, portion: left.text, exact: true, lines: true });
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
  allowance.cut = true;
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
