// Builds every element. A string is always text, limited in length, with its hidden characters marked.
import { count } from "./format.js";
import { reveal, spelledOut } from "./reveal.js";

export type Content = Node | string | false | null | undefined | Content[];

type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

/** `selector` is a tag and its classes, such as `p.note`. An attribute that is a function listens for that event. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  attributes: Attributes = {},
  ...content: Content[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag as Tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (typeof value !== "string") element.toggleAttribute(name, value === true);
    else element.setAttribute(name, name === "aria-label" || name === "title" ? spelledOut(value) : value);
  }
  return fill(element, content);
}

export function fill<Parent extends Element>(parent: Parent, ...content: Content[]): Parent {
  parent.replaceChildren(...nodesOf(content));
  return parent;
}

function nodesOf(content: Content, exact = false): (Node | string)[] {
  if (Array.isArray(content)) return content.flatMap((each) => nodesOf(each));
  if (typeof content !== "string") return content ? [content] : [];
  const { nodes, end } = reveal(content, { exact });
  if (end === content.length) return nodes;
  return [...nodes, h("span.omitted", {}, `… ${count(content.length - end)} more characters`)];
}

/** A name or an id exactly as a caller sent it; a dash if there is none. */
export function literal(text: string | null | undefined): HTMLElement {
  if (text == null) return h("span.faint", {}, "–");
  const element = h("code");
  element.append(...nodesOf(text, true));
  return element;
}

export function separated(items: Content[], separator = ", "): Content {
  return items.flatMap((item, index) => (index === 0 ? [item] : [separator, item]));
}

/** Whether replacing it would take the focus or a selection away. */
export function isInUse(element: Element): boolean {
  const selection = getSelection();
  const selected = selection?.type === "Range" && selection.containsNode(element, true);
  return selected || element.contains(document.activeElement);
}

/** Call this before the focused control is removed. */
export function focusHeading(): void {
  document.querySelector("h1")?.focus({ preventScroll: true });
}
