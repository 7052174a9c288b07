// A list of decisions that updates as new ones are recorded.
import { get, type Query } from "../api.js";
import { type Content, fill, h, literal } from "../dom.js";
import { count } from "../format.js";
import { button } from "../parts/controls.js";
import { slot, type View } from "../parts/keyed.js";
import { live } from "../parts/live.js";
import { kindTag, outcomeMark, time, toolName, verdict } from "../parts/marks.js";
import { lines, table } from "../parts/table.js";
import type { Decision, DecisionPage } from "../shapes.js";
import { href } from "../visit.js";

const FOLLOW_MS = 2000;
const MAX_SCANNED_PAGES = 20;

export interface Listing {
  search: Query;
  rows: View<readonly Decision[]>;
  /** The links to other pages, given the next one's cursor. */
  paging: (next: string | undefined) => Content;
  follows: boolean;
}

export function decisionList(signal: AbortSignal, { search, rows, paging, follows }: Listing): HTMLElement {
  const pager = slot(({ next }: Pick<DecisionPage, "next">) => paging(next));
  const state = h("span.pulse", {}, "Live");
  let paused = false;
  let shown: Set<string> | undefined;
  let latest: DecisionPage;

  // Rows don't move while the pointer is on them, so a click lands on the one that was meant.
  function show(page: DecisionPage): void {
    latest = page;
    const held = shown !== undefined && shown.size > 0 && (paused || isPointedAt(rows.element));
    const waiting = page.decisions.filter(({ decisionId }) => !shown?.has(decisionId)).length;
    state.classList.toggle("held", paused || (held && waiting > 0));
    fill(state, held && waiting > 0 ? `${count(waiting)} new, held` : paused ? "Paused" : "Live");
    if (held && waiting > 0) return;
    shown = new Set(page.decisions.map(({ decisionId }) => decisionId));
    rows.show(page.decisions);
    pager.show({ next: page.next });
  }

  const pause = button("Pause", () => {
    paused = !paused;
    fill(pause, paused ? "Resume" : "Pause");
    show(latest);
  });
  rows.element.addEventListener("pointerleave", () => show(latest));
  const source = { load: () => find(search, signal), show, everyMs: follows ? FOLLOW_MS : undefined };
  const toolbar = h(
    "header",
    {},
    h("span.faint", {}, "Times are UTC."),
    follows && h("div.actions", {}, state, pause),
  );
  return live(signal, source, h("section.card", {}, toolbar, rows.element, pager.element)).element;
}

/** On a touch screen, `:hover` stays where the last tap was. */
function isPointedAt(element: Element): boolean {
  return matchMedia("not (pointer: coarse)").matches && element.matches(":hover");
}

/** The service reads a bounded part of the record for each page, so a page can be empty and not the last. */
async function find(search: Query, signal: AbortSignal): Promise<DecisionPage> {
  let page: DecisionPage = { decisions: [], next: search.cursor ?? undefined };
  for (let scanned = 0; scanned < MAX_SCANNED_PAGES && !signal.aborted; scanned++) {
    page = await get<DecisionPage>("/v1/decisions", { ...search, brief: "true", cursor: page.next });
    if (page.decisions.length > 0 || !page.next) break;
  }
  return page;
}

export function timeLink({ decisionId, time: at }: Pick<Decision, "decisionId" | "time">): Content {
  return h("a.opens", { href: href(`decisions/${decisionId}`) }, time(at));
}

export function decisionTable(name: string, whenEmpty: HTMLElement): Listing["rows"] {
  return table<Decision>({
    name,
    keyOf: ({ decisionId }) => decisionId,
    columns: {
      Time: timeLink,
      Answer: ({ allow }) => verdict(allow),
      Call: ({ server, tool, preview }) => lines(toolName(server, tool), preview && literal(preview)),
      Kind: ({ kind }) => kindTag(kind),
      Subject: ({ subject, tenant }) => lines(literal(subject), tenant && literal(tenant)),
      Reason: ({ reasons }) => lines(literal(reasons[0]?.code)),
      Outcome: outcomeMark,
    },
    whenEmpty,
  });
}
