// A list of decisions that updates as new ones are recorded.
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { get, type Query, sentence } from "../api.js";
import { type Content, group, h, literal, tag } from "../dom.js";
import { count } from "../format.js";
import { button } from "../parts/controls.js";
import { empty } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { answerMark, kindTag, outcomeMark, time, toolName } from "../parts/marks.js";
import { lines, table } from "../parts/table.js";
import type { Decision, DecisionPage } from "../shapes.js";
import { href } from "../visit.js";

const FOLLOW_MS = 2000;
const MAX_SCANNED_PAGES = 20;

interface Listing {
  name: string;
  search: Query;
  /** Picks and orders a page's rows. */
  arrange?: (decisions: Decision[]) => Decision[];
  whenEmpty: Content;
  /** The links to other pages, given the next one's cursor. */
  paging: (next: string | undefined) => Content;
  follows: boolean;
}

export function DecisionList(listing: Listing): VNode {
  const { name, paging, follows } = listing;
  const live = useLive(() => find(listing), follows ? FOLLOW_MS : undefined);
  const [paused, setPaused] = useState(false);
  const [pointedAt, setPointedAt] = useState(false);
  const shown = useRef<DecisionPage | undefined>(undefined);

  function draw(latest: DecisionPage): Content {
    // Rows don't move while the pointer is on them, so a click lands on the one that was meant.
    const held = shown.current?.decisions.length && (paused || pointedAt) ? shown.current : undefined;
    const page = (shown.current = held ? updated(held, latest) : latest);
    const ids = new Set(page.decisions.map(({ decisionId }) => decisionId));
    const waiting = latest.decisions.filter(({ decisionId }) => !ids.has(decisionId)).length;
    const state = live.failure
      ? "Not live"
      : waiting > 0
        ? `${count(waiting)} new, held`
        : paused
          ? "Paused"
          : "Live";
    const controls = tag(
      "div.actions",
      tag(state === "Live" ? "span.pulse" : "span.pulse.held", state),
      button(paused ? "Resume" : "Pause", () => setPaused(!paused)),
    );
    const pointer = {
      onPointerMove: ({ pointerType }: PointerEvent) => setPointedAt(pointerType === "mouse"),
      onPointerLeave: () => setPointedAt(false),
    };
    return tag(
      "section.card",
      tag("header", tag("span.faint", "Times are UTC."), follows && controls),
      h("div", pointer, decisionTable(name, page.decisions, whyEmpty(listing, page))),
      paging(page.next),
    );
  }
  return group(loaded(live, draw));
}

/** The same rows, with whatever has been learned about them since. */
function updated(held: DecisionPage, { decisions }: DecisionPage): DecisionPage {
  const latest = new Map(decisions.map((decision) => [decision.decisionId, decision]));
  return { ...held, decisions: held.decisions.map((old) => latest.get(old.decisionId) ?? old) };
}

function whyEmpty({ search, whenEmpty }: Listing, { next, hint }: DecisionPage): Content {
  if (next) {
    const reached = new Date(parseInt(next.replace("-", "").slice(0, 12), 16)).toISOString();
    return empty("The search is not finished", [
      "It stopped at ",
      time(reached),
      ", with no match so far. Go on with the link below.",
    ]);
  }
  if (hint) return empty("No decisions match", sentence(hint));
  return search.cursor
    ? empty("No more decisions", "The search has reached the end of the record.")
    : whenEmpty;
}

/** The service reads a bounded part of the record for each page, so a page can be empty and not the last. */
async function find({ search, arrange = (decisions) => decisions }: Listing): Promise<DecisionPage> {
  let page: DecisionPage = { decisions: [], next: search.cursor ?? undefined };
  for (let scanned = 0; scanned < MAX_SCANNED_PAGES; scanned++) {
    page = await get<DecisionPage>("/v1/decisions", { ...search, brief: "true", cursor: page.next });
    page.decisions = arrange(page.decisions);
    if (page.decisions.length > 0 || !page.next) break;
  }
  return page;
}

export function timeLink({ decisionId, time: at }: Pick<Decision, "decisionId" | "time">): Content {
  return h("a.opens", { href: href(`decisions/${decisionId}`) }, time(at));
}

function decisionTable(name: string, decisions: Decision[], whenEmpty: Content): Content {
  return table(decisions, {
    name,
    keyOf: ({ decisionId }) => decisionId,
    columns: {
      Time: timeLink,
      Answer: answerMark,
      Call: ({ server, tool, preview }) => lines(toolName(server, tool), preview && literal(preview)),
      Kind: ({ kind }) => kindTag(kind),
      Subject: ({ subject, tenant }) => lines(literal(subject), tenant && literal(tenant)),
      Reason: ({ reasons: [first, wouldBe] }) =>
        first?.code === "observed"
          ? lines(literal(wouldBe?.code), "once enforced")
          : lines(literal(first?.code)),
      Outcome: outcomeMark,
    },
    whenEmpty,
  });
}
