import type { VNode } from "preact";
import { get, send, withQuery } from "../api.js";
import { type Content, group, literal, separated, tag, use } from "../dom.js";
import { count, plural } from "../format.js";
import { confirmThen } from "../parts/confirm.js";
import { button, pageLinks } from "../parts/controls.js";
import { callout, card, empty, figure } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { effectMark, time, toolName } from "../parts/marks.js";
import { table } from "../parts/table.js";
import { approvalTerms, budgetTerms } from "../parts/terms.js";
import type { Decision, Disagreement, ShadowReport, Viewer } from "../shapes.js";
import type { Visit } from "../visit.js";
import { timeLink } from "./decision-list.js";

const CHANGES = {
  newlyAllowed: "More open",
  newlyDenied: "Stricter",
  changedTerms: "Other terms",
  unknown: "Unknown",
};
const CAUSES = {
  disk_not_seen: "It depends on what lies on disk. At best:",
  other_sandbox: "It needs another sandbox. Until that is set up:",
  terms_not_known: "Its terms can't be compared:",
};
const PREVIEW_LENGTH = 200;

export function ShadowPanel({ viewer, query: { cursor }, changed }: Visit & { changed?: () => void }): VNode {
  const live = useLive(() => get<ShadowReport>("/v1/shadow", { limit: "10", cursor }), 5000);
  function after(): void {
    live.refresh();
    changed?.();
  }
  function draw(report: ShadowReport): Content {
    const { revision, active, missingOn, counts, next } = report;
    if (revision === null) {
      const advice = ["Try a bundle on live calls with ", literal("octroi bundle push --shadow"), "."];
      return card("Shadow disagreements", empty("No shadow is running", advice));
    }
    const gap = `The shadow is not loaded on ${plural(missingOn ?? 0, "replica")}.`;
    return card(
      "Shadow disagreements",
      [
        Boolean(missingOn) &&
          callout("warning", gap, "Calls there are not compared. Their logs have the cause."),
        counts && totalsOf(counts),
        disagreementTable(viewer, report, whyNone(report, cursor)),
        pageLinks("policies", {}, cursor, next),
      ],
      [
        tag("span", literal(revision), tag("span.faint", " against "), literal(active)),
        viewer.rights.includes("publish") && button("Stop…", () => askToStop(revision, after)),
      ],
    );
  }
  return group(loaded(live, draw));
}

function whyNone({ missingOn, counts }: ShadowReport, cursor: string | undefined): Content {
  if (cursor) return empty("Nothing on this page", "Go to the newest disagreements with the link below.");
  if (missingOn || counts?.shed)
    return empty("Not every call was compared", "Those that were got the same answer.");
  if (counts?.agreed === 0) return empty("No calls compared yet", "Each call from now on is.");
  return empty("No disagreements", "So far the shadow would have answered as the active bundle did.");
}

function disagreementTable(viewer: Viewer, { disagreements }: ShadowReport, whenEmpty: Content): Content {
  const reads = viewer.rights.includes("read");
  return table(disagreements, {
    name: "disagreements",
    keyOf: ({ decisionId }) => decisionId,
    columns: {
      Time: (row) => [
        reads ? timeLink(row) : time(row.time),
        tag("div", tag("strong", CHANGES[row.change])),
        tag("div.faint", separated(row.changedTerms?.map(literal) ?? [])),
      ],
      Call: ({ server, tool, decisionId }) => [
        toolName(server, tool),
        tag("div.faint", reads ? use(Arguments, { decisionId }) : "An auditor can see its arguments."),
      ],
      Subject: ({ subject, roles = [] }) => [
        literal(subject),
        tag("div.faint", separated(roles.map(literal))),
      ],
      Active: ({ active }) => answerOf(active),
      Shadow: ({ shadow, cause }) => [cause && tag("div", CAUSES[cause]), answerOf(shadow)],
    },
    whenEmpty,
  });
}

function Arguments({ decisionId }: { decisionId: string }): VNode {
  const { data } = useLive(() => get<Decision>(`/v1/decisions/${decisionId}`));
  const json = data?.arguments && JSON.stringify(data.arguments);
  return group(json && literal(json.length > PREVIEW_LENGTH ? `${json.slice(0, PREVIEW_LENGTH)}…` : json));
}

function answerOf({ effect, reason, terms = {} }: Disagreement["shadow"]): Content {
  const { approval, budget, maskedFields = [], max_sensitivity: ceiling = "internal" } = terms;
  const details = [
    effect !== "approval" && literal(reason),
    approvalTerms(approval),
    budgetTerms(budget),
    ceiling !== "internal" && `sees up to ${ceiling}`,
    maskedFields.length > 0 && ["masks ", separated(maskedFields.map(literal))],
  ];
  return [effectMark(effect), details.map((detail) => detail && tag("div.faint", detail))];
}

function totalsOf(counts: NonNullable<ShadowReport["counts"]>): Content {
  return tag(
    "div.figures",
    figure("Agreed", count(counts.agreed), counts.shed > 0 && `${count(counts.shed)} skipped under load`),
    figure("Newly allowed", count(counts.newlyAllowed)),
    figure("Newly denied", count(counts.newlyDenied)),
    figure("On other terms", count(counts.changedTerms)),
    figure("Unknown", count(counts.unknown)),
  );
}

function askToStop(revision: string, after: () => void): void {
  confirmThen({
    title: "Stop the shadow?",
    content: tag(
      "p",
      literal(revision),
      " will no longer be compared. It stays stored, and can be activated.",
    ),
    verb: "Stop",
    tone: "primary",
    act: () => send("DELETE", withQuery("/v1/shadow", { expect: revision })),
    isDone: async () => (await get<ShadowReport>("/v1/shadow", { limit: "1" })).revision !== revision,
    done: `${revision} is no longer the shadow.`,
    after,
  });
}
