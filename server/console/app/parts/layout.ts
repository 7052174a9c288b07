import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Content, h, tag, use } from "../dom.js";

export function heading(title: Content, summary: Content, ...actions: Content[]): Content {
  return tag(
    "header.heading",
    tag("div", h("h1", { tabIndex: -1 }, title), tag("p.faint", summary)),
    tag("div.actions", actions),
  );
}

export function card(title: Content, content: Content, aside?: Content): Content {
  return tag("section.card", tag("header", tag("h2", title), tag("div.actions", aside)), content);
}

/** A fact with no content is left out. */
export function facts(entries: Record<string, Content>): Content {
  const given = Object.entries(entries).filter(([, content]) => content);
  return tag(
    "dl.facts",
    given.map(([name, content]) => [tag("dt", name), tag("dd", content)]),
  );
}

export function figure(label: string, value: Content, note?: Content): Content {
  return tag("div.figure", tag("span.faint", label), tag("strong", value), tag("span.faint", note));
}

export function empty(title: string, advice: Content): Content {
  return tag("div.empty", tag("strong", title), tag("p.faint", advice));
}

export function callout(tone: "error" | "warning", title: string, text: Content, action?: Content): Content {
  const role = tone === "error" ? "alert" : undefined;
  return h(`div.callout.${tone}`, { role }, tag("p", tag("strong", title), " ", text), action);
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
    tag("summary", summary),
    opened && tag("div", draw()),
  );
}
