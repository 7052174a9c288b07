import { get, send } from "../api.js";
import { type Content, h, literal } from "../dom.js";
import { count } from "../format.js";
import { confirmThen } from "../parts/confirm.js";
import { button, pageLinks } from "../parts/controls.js";
import { slot } from "../parts/keyed.js";
import { card, empty, figure } from "../parts/layout.js";
import { type Live, live } from "../parts/live.js";
import { time, toolName, verdict } from "../parts/marks.js";
import { lines, table } from "../parts/table.js";
import type { Disagreement, ShadowReport } from "../shapes.js";
import type { Visit } from "../visit.js";
import { timeLink } from "./decision-list.js";

export function shadowPanel({ viewer, query: { cursor }, signal }: Visit, changed: () => void): Live {
  const answer = ({ allow, reason }: Disagreement["shadow"]): Content =>
    lines([verdict(allow), " ", literal(reason)]);
  const rows = table<Disagreement>({
    name: "disagreements",
    keyOf: ({ decisionId }) => decisionId,
    columns: {
      Time: (row) => (viewer.rights.includes("read") ? timeLink(row) : time(row.time)),
      Tool: ({ server, tool }) => lines(toolName(server, tool)),
      Subject: ({ subject }) => lines(literal(subject)),
      Active: ({ active }) => answer(active),
      Shadow: ({ shadow }) => answer(shadow),
    },
    whenEmpty: empty("No disagreements", "So far the shadow would have answered as the active bundle did."),
  });
  const controls = slot((revision: string | null) => [
    revision && literal(revision),
    revision && viewer.rights.includes("publish") && button("Stop…", () => askToStop(revision, changed)),
  ]);
  const totals = slot(({ counts }: Pick<ShadowReport, "counts">) => counts && totalsOf(counts));
  const pager = slot(({ next }: Pick<ShadowReport, "next">) => pageLinks("policies", {}, cursor, next));
  const report = h("div", {}, totals.element, rows.element, pager.element);
  const none = empty("No shadow is running", [
    "Try a bundle on live calls with ",
    literal("octroi bundle push --shadow"),
    ".",
  ]);

  function show({ revision, counts, disagreements, next }: ShadowReport): void {
    report.hidden = revision === null;
    none.hidden = !report.hidden;
    controls.show(revision);
    totals.show({ counts });
    rows.show(disagreements);
    pager.show({ next });
  }
  const load = (): Promise<ShadowReport> => get("/v1/shadow", { limit: "10", cursor });
  return live(
    signal,
    { load, show, everyMs: 5000 },
    card("Shadow disagreements", [report, none], controls.element),
  );
}

function totalsOf({
  agreed,
  newlyAllowed,
  newlyDenied,
  shed,
}: NonNullable<ShadowReport["counts"]>): HTMLElement {
  return h(
    "div.figures",
    {},
    figure("Agreed", count(agreed)),
    figure("Newly allowed", count(newlyAllowed)),
    figure("Newly denied", count(newlyDenied)),
    figure("Skipped under load", count(shed)),
  );
}

function askToStop(revision: string, after: () => void): void {
  confirmThen({
    title: "Stop the shadow?",
    content: h(
      "p",
      {},
      literal(revision),
      " will no longer be compared. It stays stored, and can be activated.",
    ),
    verb: "Stop",
    tone: "primary",
    async act() {
      await send("DELETE", "/v1/shadow");
      return "The shadow was stopped.";
    },
    after,
  });
}
