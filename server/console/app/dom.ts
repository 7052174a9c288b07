// Builds every element. A string is always text, limited in length, with its hidden characters marked.
import { type Attributes, createElement, Fragment, type VNode } from "preact";
import { count } from "./format.js";
import { reveal, spelledOut } from "./reveal.js";

export type Content = VNode | string | false | null | undefined | Content[];

/** Preact's `h` for an element. `selector` is a tag and its classes, such as `p.note`. */
export function h(selector: string, props: Record<string, unknown>, ...content: Content[]): VNode {
  const [tagName, ...classes] = selector.split(".");
  const safe = { ...props, class: classes.join(" ") || undefined } as Record<string, unknown>;
  for (const name of ["aria-label", "title"]) safe[name] &&= spelledOut(safe[name] as string);
  return createElement(tagName!, safe, ...content.map((each) => revealed(each)));
}

/** An element with no attributes but its classes. */
export function tag(selector: string, ...content: Content[]): VNode {
  return h(selector, {}, ...content);
}

/** Places a component. */
export function use<Props>(component: (props: Props) => VNode, props: Props & Attributes): VNode {
  return createElement(component, props) as VNode;
}

/** Several things as one, for a component to return. */
export function group(...content: Content[]): VNode {
  return createElement<object>(Fragment, null, ...content.map((each) => revealed(each)));
}

function revealed(content: Content, exact = false): Content {
  if (Array.isArray(content)) return content.map((each) => revealed(each));
  if (typeof content !== "string") return content;
  const { nodes, end } = reveal(content, { exact });
  if (end === content.length) return nodes.length === 1 ? nodes[0] : nodes;
  return [nodes, tag("span.omitted", `… ${count(content.length - end)} more characters`)];
}

/** A name or an id exactly as a caller sent it; a dash if there is none. */
export function literal(text: string | null | undefined): VNode {
  return text == null ? tag("span.faint", "–") : (createElement("code", null, revealed(text, true)) as VNode);
}

export function separated(items: Content[], separator = ", "): Content {
  return items.flatMap((item, index) => (index === 0 ? [item] : [separator, item]));
}

/** Call this before the focused control is removed. */
export function focusHeading(): void {
  document.querySelector("h1")?.focus({ preventScroll: true });
}
