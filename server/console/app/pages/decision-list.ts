// A list of decisions that updates as new ones are recorded.
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { get, type Query, sentence } from "../api.js";
import { type Content, group, h, literal, tag } from "../dom.js";
import { count } from "../format.js";
import { button } from "../parts/controls.js";
import { callout, empty } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { answerMark, kindTag, mark, outcomeMark, time, toolName } from "../parts/marks.js";
import { lines, table } from "../parts/table.js";
import type { Decision, DecisionPage } from "../shapes.js";
import { href } from "../visit.js";

const FOLLOW_MS = 2000;
const PAGE_ROWS = 50;
const MAX_REQUESTS = 20;

/** `stoppedAt` is the cursor of a search that ended before its page was full. */
type Listed = DecisionPage & { stoppedAt?: string };

interface Listing {
  name: string;
  search: Query;
  keep?: (decision: Decision) => boolean;
  whenEmpty: Content;
  /** The links to other pages, given the next one's cursor. */
  paging: (next: string | undefined) => Content;
  follows: boolean;
}

export function DecisionList(listing: Listing): VNode {
  const { name, paging, follows } = listing;
  const [paused, setPaused] = useState(false);
  const [pointedAt, setPointedAt] = useState(false);
  const shown = useRef<Listed | undefined>(undefined);
  const live = useLive(load, follows ? FOLLOW_MS : undefined, ({ stoppedAt }) => !stoppedAt);

  /** A refresh that stops early leaves the rows as they are. */
  async function load(): Promise<Listed> {
    const page = await find(listing);
    if (page.stoppedAt && shown.current)
      throw new Error("the service was too busy to finish the search again");
    return page;
  }

  function draw(latest: Listed): Content {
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
    const { decisions, next, hint, stoppedAt } = page;
    return [
      stoppedAt && notFinished(stoppedAt),
      hint && decisions.length > 0 && callout("warning", "Check the filters.", sentence(hint)),
      tag(
        "section.card",
        tag("header", tag("span.faint", "Times are UTC."), follows && !stoppedAt && controls),
        h("div", pointer, decisionTable(name, decisions, whyEmpty(listing, page))),
        paging(next),
      ),
    ];
  }
  return group(loaded(live, draw));
}

/** The same rows, with whatever has been learned about them since. */
function updated(held: Listed, { decisions }: Listed): Listed {
  const latest = new Map(decisions.map((decision) => [decision.decisionId, decision]));
  return { ...held, decisions: held.decisions.map((old) => latest.get(old.decisionId) ?? old) };
}

/** The service reads a bounded part of the record for each answer, so it is asked until the page is full. */
async function find({ search, keep = () => true }: Listing): Promise<Listed> {
  const limit = Number(search.limit ?? PAGE_ROWS);
  const decisions: Decision[] = [];
  let [next, hint] = [search.cursor ?? undefined, undefined as string | undefined];
  for (let asked = 0; asked < MAX_REQUESTS; asked++) {
    const query = { ...search, brief: "true", cursor: next, limit: String(limit - decisions.length) };
    const page = await get<DecisionPage>("/v1/decisions", query);
    if (decisions.length === 0 && !search.cursor) hint = page.hint;
    decisions.push(...page.decisions.filter(keep));
    next = page.next;
    if (!next || decisions.length === limit) return { decisions, next, hint };
  }
  return { decisions, next, hint, stoppedAt: next };
}

function notFinished(cursor: string): Content {
  const reached = new Date(parseInt(cursor.replace("-", "").slice(0, 12), 16)).toISOString();
  const text = ["It stopped at ", time(reached), ", so more calls may match. Go on with the link below."];
  return callout("warning", "The search is not finished.", text);
}

function whyEmpty({ search, whenEmpty }: Listing, { next, hint }: DecisionPage): Content {
  if (next) return empty("No match so far", undefined);
  if (hint) return empty("No decisions match", sentence(hint));
  return search.cursor
    ? empty("No more decisions", "The search has reached the end of the record.")
    : whenEmpty;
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
      Call: callCell,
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

/** A summary wraps, so that no file name is cut. */
function callCell({ server, tool, summary, preview, reached }: Decision): Content {
  return [
    lines(toolName(server, tool), !summary && preview && literal(preview)),
    summary && tag("div.summary", literal(summary)),
    reached &&
      tag("div.summary.faint", mark("neutral", `Only by the ${reached.by}`), " ", literal(reached.name)),
  ];
}
