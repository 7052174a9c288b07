import { type Content, literal } from "../dom.js";
import { button, pageLinks } from "../parts/controls.js";
import { empty, heading } from "../parts/layout.js";
import type { Visit } from "../visit.js";
import { askToBlock } from "./block-dialog.js";
import { decisionList, decisionTable } from "./decision-list.js";

export function sessionPage({ viewer, query, signal }: Visit): Content {
  const { session, tenant, cursor } = query;
  if (!session)
    return heading("Session", "Open a decision that has a session, then choose Session timeline.");
  const rows = decisionTable(
    "timeline",
    empty("Nothing in this session", "The record has no call with this session that you may see."),
  );
  const paging = (next: string | undefined): Content =>
    pageLinks("session", { session, tenant }, cursor, next, ["From the start", "Later"]);
  const block = button("Block session…", () => askToBlock(viewer, { known: { session }, tenant }));
  return [
    heading(
      ["Session ", literal(session)],
      "Its calls in the order they were made.",
      viewer.rights.includes("respond") && block,
    ),
    decisionList(signal, { search: { session, tenant, cursor, order: "asc" }, rows, paging, follows: true }),
  ];
}
