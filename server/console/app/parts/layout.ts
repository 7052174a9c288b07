import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Content, h, use } from "../dom.js";

export function heading(title: Content, summary: Content, ...actions: Content[]): Content {
  return h(
    "header.heading",
    {},
    h("div", {}, h("h1", { tabIndex: -1 }, title), h("p.faint", {}, summary)),
    h("div.actions", {}, actions),
  );
}

export function card(title: Content, content: Content, aside?: Content): Content {
  return h("section.card", {}, h("header", {}, h("h2", {}, title), h("div.actions", {}, aside)), content);
}

/** A fact with no content is left out. */
export function facts(entries: Record<string, Content>): Content {
  const given = Object.entries(entries).filter(([, content]) => content);
  return h(
    "dl.facts",
    {},
    given.map(([name, content]) => [h("dt", {}, name), h("dd", {}, content)]),
  );
}

export function figure(label: string, value: Content, note?: Content): Content {
  return h("div.figure", {}, h("span.faint", {}, label), h("strong", {}, value), h("span.faint", {}, note));
}

export function empty(title: string, advice: Content): Content {
  return h("div.empty", {}, h("strong", {}, title), h("p.faint", {}, advice));
}

export function callout(tone: "error" | "warning", title: string, text: Content, action?: Content): Content {
  const role = tone === "error" ? "alert" : undefined;
  return h(`div.callout.${tone}`, { role }, h("p", {}, h("strong", {}, title), " ", text), action);
}

/** Its content is drawn when it is first opened. */
export function folded(summary: Content, draw: () => Content, selector = "details"): Content {
  return use(Folded, { summary, draw, selector });
}

function Folded(props: { summary: Content; draw: () => Content; selector: string }): VNode {
  const { summary, draw, selector } = props;
  const [opened, setOpened] = useState(false);
  return h(
    selector,
    { onToggle: () => setOpened(true) },
    h("summary", {}, summary),
    opened && h("div", {}, draw()),
  );
}
