// Any JSON value, a portion at a time. Each string has its own box, so none can pass for another field.
import { LongNumber } from "../api.js";
import { type Content, h } from "../dom.js";
import { count } from "../format.js";
import { GLANCE, type Portion, readableJson, reveal } from "../reveal.js";
import { button } from "./controls.js";
import { folded } from "./layout.js";

/** How much more one render may draw. All nested values share the element count. */
interface Allowance {
  elements: number;
  members: number;
  text: Portion;
}

const FIRST: Allowance = { elements: 600, members: 40, text: GLANCE };
const FURTHER: Allowance = { elements: 4000, members: 500, text: { characters: 50_000, marks: 1500 } };

export function jsonView(value: unknown): HTMLElement {
  return h("div.json", {}, drawValue(value, { ...FIRST }));
}

export function downloadButton(name: string, value: unknown): HTMLElement {
  return button("Download JSON", () => {
    const url = URL.createObjectURL(new Blob([readableJson(value)], { type: "application/json" }));
    h("a", { href: url, download: `${name}.json` }).click();
    URL.revokeObjectURL(url);
  });
}

export function foldedJson(title: string, value: unknown): HTMLElement {
  const details = folded(title, () => jsonView(value));
  details.classList.add("card");
  return details;
}

function drawValue(value: unknown, allowance: Allowance): Content {
  if (typeof value === "string") return drawText("string", value, allowance);
  if (value instanceof LongNumber) return h("span.scalar", {}, value.digits);
  if (typeof value !== "object" || value === null) return h("span.scalar", {}, String(value));
  const isList = Array.isArray(value);
  const names = Object.keys(value);
  if (names.length === 0) return h("span.scalar", {}, isList ? "[ ]" : "{ }");
  const list = h("div.members");
  return inPortions(list, names.length, isList ? "items" : "fields", allowance, (from, left) => {
    let end = from;
    for (; end < Math.min(names.length, from + left.members) && left.elements-- > 0; end++) {
      const name = names[end]!;
      const member = (value as Record<string, unknown>)[name];
      list.append(h("div.member", {}, drawText("name", name, left), drawValue(member, left)));
    }
    return end;
  });
}

function drawText(className: string, text: string, allowance: Allowance): HTMLElement {
  const box = h(`span.${className}`);
  return inPortions(box, text.length, "characters", allowance, (from, left) => {
    const { nodes, end } = reveal(text, { from, portion: left.text, exact: true, lines: true });
    left.elements -= nodes.length + (end - from) / 100;
    box.append(...nodes);
    return end;
  });
}

/** `draw` appends a portion to `box`, and returns where the next begins. A button asks for each after the first. */
function inPortions(
  box: HTMLElement,
  length: number,
  unit: string,
  first: Allowance,
  draw: (from: number, allowance: Allowance) => number,
): HTMLElement {
  function advance(from: number, allowance: Allowance): HTMLElement {
    const end = draw(from, allowance);
    if (end === length) return box;
    const more = button(`Show more (${count(length - end)} ${unit} left)`, () => {
      more.remove();
      box.tabIndex = -1;
      advance(end, { ...FURTHER }).focus({ preventScroll: true });
    });
    more.classList.add("more");
    return box.appendChild(more);
  }
  advance(0, first);
  return box;
}
