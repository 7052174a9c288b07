import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { get, NoAnswer } from "../api.js";
import { type Content, group, h, tag, use } from "../dom.js";
import { plural } from "../format.js";
import { button, field, form, input, pageLinks, switcher } from "../parts/controls.js";
import { empty, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import type { Approval, ApprovalPage } from "../shapes.js";
import { href, type Visit } from "../visit.js";
import { ApprovalCard } from "./approval-card.js";
import { loadApproval } from "./approval-dialog.js";

const VIEWS = { pending: "Waiting", lasting: "Lasting", all: "Latest" };
const COUNTED: Record<string, string> = { pending: "waiting", lasting: "in force", all: "in all" };
const UNSETTLED = ["pending", "approved", "lasting"];
const MAX_CARDS = 100;

interface Shown extends Pick<ApprovalPage, "approvals" | "total" | "next"> {
  /** Whether a fresh list would have other cards. */
  isBehind?: boolean;
}

export function ApprovalsPage({ viewer, id, query }: Visit): VNode {
  const { status = "pending", find, cursor } = query;
  const onScreen = useRef({ approvals: [] as Approval[] });

  async function load(): Promise<Shown> {
    if (id) return { approvals: [await loadApproval(id)], total: 1 };
    // A load that began before the list was renewed must not bring its cards back.
    const list = onScreen.current;
    const page = await get<ApprovalPage>("/v1/approvals", { status, find, cursor, limit: "25" });
    const shown = await keepingPlaces(list.approvals, page, status !== "all");
    list.approvals = shown.approvals;
    return shown;
  }
  const live = useLive(load, 3000);

  function renew(): void {
    onScreen.current = { approvals: [] };
    live.refresh();
  }
  function draw({ approvals, total, next, isBehind }: Shown): Content {
    const cards = approvals.map((approval) =>
      use(ApprovalCard, { key: approval.id, viewer, approval, after: live.refresh }),
    );
    const labels: [string, string] = status === "all" ? ["Newest", "Older"] : ["Oldest", "Newer"];
    const none =
      total > 0 ? empty("No more requests", "The others are on earlier pages.") : nothing(status, find);
    const counted =
      total === 0 && status === "pending"
        ? "Nothing to review"
        : `${plural(total, "request")} ${COUNTED[status]}`;
    const tally = tag("p.faint", `${counted}${find ? ", with this filter" : ""}.`);
    return [
      !id && cards.length > 0 && tag("div.tally", tally, isBehind && button("Update the list", renew)),
      cards.length > 0 ? cards : tag("div.card", none),
      pageLinks("approvals", { status, find }, cursor, next, labels),
    ];
  }

  const summary = "An approval covers one exact call, unless it is a lasting one. Times are UTC.";
  return group(
    heading("Approvals", summary, switcher("approvals", "status", VIEWS, id ? "" : status)),
    !id && filterForm(status, find),
    loaded(live, draw),
  );
}

/** Every card keeps its place, answered or not, so that no other comes under the pointer. New ones only go below. */
async function keepingPlaces(shown: Approval[], page: ApprovalPage, isOldestFirst: boolean): Promise<Shown> {
  const kept = await Promise.all(
    shown.map(async (old) => page.approvals.find(({ id }) => id === old.id) ?? (await reloaded(old))),
  );
  const fresh = page.approvals.filter(({ id }) => !shown.some((old) => old.id === id));
  const hasRoom = shown.length === 0 || (isOldestFirst && shown.length < MAX_CARDS);
  const approvals = hasRoom ? [...kept, ...fresh] : kept;
  const isBehind = approvals.map(({ id }) => id).join() !== page.approvals.map(({ id }) => id).join();
  // The next page begins after this one's last request, so it would skip those that have no card.
  return {
    approvals,
    total: page.total,
    next: hasRoom || fresh.length === 0 ? page.next : undefined,
    isBehind,
  };
}

async function reloaded(old: Approval): Promise<Approval> {
  if (!UNSETTLED.includes(old.status)) return old;
  return loadApproval(old.id).catch((error: unknown) => {
    if (error instanceof NoAnswer) throw error;
    // It was erased, or swept a day after it expired.
    return { ...old, status: "expired" };
  });
}

function nothing(status: string, find: string | undefined): Content {
  if (find)
    return empty(
      "No request matches",
      "The filter looks in the subject, tenant, agent, session, server and tool.",
    );
  return status === "lasting"
    ? empty("No approval is lasting", "An approver may open a grant that has approval.lasts.")
    : empty("Nothing to review", "A call appears here when its grant asks for a person.");
}

function filterForm(status: string, find: string | undefined): Content {
  const text = input("find", find, { id: "filter-find", placeholder: "Subject, agent, server or tool" });
  return form(
    "filters",
    (values) => (location.hash = href("approvals", { status, find: values.find!.trim() })),
    tag("div.fields", field("Find", text), tag("div", h("button", { id: "filter-apply" }, "Filter"))),
  );
}
