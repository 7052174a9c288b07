import type { VNode } from "preact";
import { group, literal, use } from "../dom.js";
import { button, pageLinks } from "../parts/controls.js";
import { empty, heading } from "../parts/layout.js";
import type { Decision } from "../shapes.js";
import type { Visit } from "../visit.js";
import { askToBlock } from "./block-dialog.js";
import { DecisionList } from "./decision-list.js";

export function SessionPage({ viewer, query }: Visit): VNode {
  const { session, tenant = viewer.tenant, cursor, limit } = query;
  if (!session)
    return group(heading("Session", "Open a decision that has a session, then choose Session timeline."));
  const block = button("Block session…", () => askToBlock(viewer, { known: { session }, tenant }));
  // Two tenants can use one session id, and a search can't ask for calls that have no tenant.
  const isOwn = (decision: Decision): boolean => tenant !== undefined || decision.tenant === undefined;
  return group(
    heading(
      ["Session ", literal(session)],
      [
        "Its calls ",
        tenant ? ["in ", literal(tenant)] : "that have no tenant",
        ", in the order they arrived.",
      ],
      viewer.rights.includes("respond") && block,
    ),
    use(DecisionList, {
      name: "timeline",
      search: { session, tenant, cursor, order: "arrival", limit: limit ?? "200" },
      keep: isOwn,
      whenEmpty: empty(
        "Nothing in this session",
        "The record has no call with this session that you may see.",
      ),
      paging: (next) =>
        pageLinks("session", { session, tenant, limit }, cursor, next, ["From the start", "Later"]),
      follows: true,
    }),
  );
}
