import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Content, group, h, literal, tag, use } from "../dom.js";
import { field, form, input, pageLinks, select } from "../parts/controls.js";
import { empty, heading } from "../parts/layout.js";
import { KIND_CHOICES } from "../parts/marks.js";
import { href, type Visit } from "../visit.js";
import { DecisionList } from "./decision-list.js";

type Filters = Record<string, string>;

const RARER = [
  "agent",
  "session",
  "tenant",
  "server",
  "grant",
  "until",
  "argument",
  "unfinished",
  "wouldDeny",
];

export function DecisionsPage({ query }: Visit): VNode {
  const { cursor, ...filters } = query;
  const isFiltered = Object.keys(filters).length > 0;
  const [round, setRound] = useState(0);
  function search(values: Filters): void {
    // The same filters give the same address, which loads nothing by itself.
    if (location.hash === href("decisions", values)) setRound(round + 1);
    else location.hash = href("decisions", values);
  }
  return group(
    heading("Decisions", "Every call that was proposed, newest first."),
    filterForm(filters, search),
    isFiltered && chips(filters),
    use(DecisionList, {
      key: round,
      name: "decisions",
      search: query,
      whenEmpty: isFiltered
        ? empty(
            "No decisions match",
            "Names match whole, in their own case. Remove a filter, or look further back.",
          )
        : empty("No decisions yet", "They appear here as soon as a guarded server is called."),
      paging: (next) => pageLinks("decisions", filters, cursor, next),
      // A search by argument reads payloads, which is too much work to repeat.
      follows: !cursor && !filters.until && !filters.argument,
    }),
  );
}

function filterForm(filters: Filters, search: (values: Filters) => void): Content {
  const text = (label: string, name: string, placeholder = ""): Content =>
    field(label, input(name, filters[name], { id: `filter-${name}`, placeholder }));
  const choice = (label: string, name: string, options: Filters): Content =>
    field(label, select(name, { "": "Any", ...options }, filters[name]));
  return form(
    "filters",
    search,
    tag(
      "div.fields",
      choice("Answer", "allow", { true: "Allow", false: "Deny" }),
      choice("Kind", "kind", KIND_CHOICES),
      text("Subject", "subject"),
      text("Tool", "tool"),
      text("Target", "target", "/a/file, or a host"),
      text("Reason", "reason"),
      text("Since", "since", "24h, or a time"),
      h("button.primary", { id: "filter-apply" }, "Filter"),
    ),
    h(
      "details",
      { open: RARER.some((name) => name in filters) },
      tag("summary", "More filters"),
      tag(
        "div.fields",
        text("Agent", "agent"),
        text("Session", "session"),
        text("Tenant", "tenant"),
        text("Server", "server"),
        text("Grant", "grant"),
        text("Argument", "argument", "/path=/srv/a.txt"),
        text("Until", "until"),
        choice("Observed", "wouldDeny", { true: "Would be denied" }),
        choice("Outcome", "unfinished", { true: "Unknown" }),
      ),
    ),
  );
}

/** Shows the filters with hidden characters marked, which a text box can't do. */
function chips(filters: Filters): Content {
  const chip = ([name, value]: [string, string]): Content => {
    const without = href("decisions", { ...filters, [name]: undefined });
    return h(
      "a.chip",
      { href: without, "aria-label": `Remove the filter ${name}: ${value}` },
      name,
      literal(value),
    );
  };
  return tag(
    "div.actions",
    Object.entries(filters).map(chip),
    h("a", { href: href("decisions") }, "Clear all"),
  );
}
