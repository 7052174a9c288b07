import { type Content, h, literal } from "../dom.js";
import { field, form, input, pageLinks, select } from "../parts/controls.js";
import { empty, heading } from "../parts/layout.js";
import { KIND_CHOICES } from "../parts/marks.js";
import { href, type Visit } from "../visit.js";
import { decisionList, decisionTable } from "./decision-list.js";

type Filters = Record<string, string>;

const RARER = ["agent", "session", "tenant", "server", "until", "argument", "unfinished"];

export function decisionsPage({ query, signal }: Visit): Content {
  const { cursor, ...filters } = query;
  const isFiltered = Object.keys(filters).length > 0;
  const rows = decisionTable(
    "decisions",
    isFiltered
      ? empty(
          "No decisions match",
          "Names match whole, in their own case. Remove a filter, or look further back.",
        )
      : empty("No decisions yet", "They appear here as soon as a guarded server is called."),
  );
  const paging = (next: string | undefined): Content => pageLinks("decisions", filters, cursor, next);
  // A search by argument reads payloads, which is too much work to repeat.
  const follows = !cursor && !filters.until && !filters.argument;
  return [
    heading("Decisions", "Every call that was proposed, newest first."),
    filterForm(filters),
    isFiltered && chips(filters),
    decisionList(signal, { search: query, rows, paging, follows }),
  ];
}

function filterForm(filters: Filters): HTMLElement {
  const text = (label: string, name: string, placeholder = ""): HTMLElement =>
    field(label, input(name, filters[name], { id: `filter-${name}`, placeholder }));
  const choice = (label: string, name: string, options: Filters): HTMLElement =>
    field(label, select(name, { "": "Any", ...options }, filters[name]));
  return form(
    "filters",
    (values) => (location.hash = href("decisions", values)),
    h(
      "div.fields",
      {},
      choice("Answer", "allow", { true: "Allow", false: "Deny" }),
      choice("Kind", "kind", KIND_CHOICES),
      text("Subject", "subject"),
      text("Tool", "tool"),
      text("Reason", "reason"),
      text("Since", "since", "24h, or a date"),
      h("button.primary", { id: "filter-apply" }, "Filter"),
    ),
    h(
      "details",
      { open: RARER.some((name) => name in filters) },
      h("summary", {}, "More filters"),
      h(
        "div.fields",
        {},
        text("Agent", "agent"),
        text("Session", "session"),
        text("Tenant", "tenant"),
        text("Server", "server"),
        text("Argument", "argument", "/path=/srv/a.txt"),
        text("Until", "until"),
        choice("Outcome", "unfinished", { true: "Unknown" }),
      ),
    ),
  );
}

/** Shows the filters with hidden characters marked, which a text box can't do. */
function chips(filters: Filters): HTMLElement {
  const chip = ([name, value]: [string, string]): HTMLElement => {
    const without = href("decisions", { ...filters, [name]: undefined });
    return h(
      "a.chip",
      { href: without, "aria-label": `Remove the filter ${name}: ${value}` },
      name,
      literal(value),
    );
  };
  return h(
    "div.actions",
    {},
    Object.entries(filters).map(chip),
    h("a", { href: href("decisions") }, "Clear all"),
  );
}
