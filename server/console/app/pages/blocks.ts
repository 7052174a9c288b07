import { get, send } from "../api.js";
import { type Content, h, literal } from "../dom.js";
import { confirmThen } from "../parts/confirm.js";
import { button } from "../parts/controls.js";
import { empty, heading } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { time } from "../parts/marks.js";
import { lines, table } from "../parts/table.js";
import type { Block } from "../shapes.js";
import type { Visit } from "../visit.js";
import { askToBlock } from "./block-dialog.js";

export function blocksPage({ viewer, signal }: Visit): Content {
  const rows = table<Block>({
    name: "blocks",
    keyOf: ({ id }) => id,
    columns: {
      Blocked: blocked,
      Tenant: ({ tenant }) => (tenant === null ? "Every tenant" : literal(tenant)),
      Reason: ({ reason }) => reason,
      "Added (UTC)": ({ createdAt, createdBy }) => lines(time(createdAt), literal(createdBy)),
      Ends: ({ expiresAt }) => (expiresAt ? time(expiresAt) : "When lifted"),
      Action: (block) => button("Lift…", () => askToLift(block, refresh)),
    },
    whenEmpty: empty(
      "Nothing is blocked",
      "A block stops a subject, agent, session, server, tool or kind of call.",
    ),
  });
  const load = async (): Promise<Block[]> => (await get<{ blocks: Block[] }>("/v1/blocks")).blocks;
  const { element, refresh } = live(
    signal,
    { load, show: rows.show, everyMs: 5000 },
    h("div.card", {}, rows.element),
  );
  const add = button("Add a block…", () => askToBlock(viewer, { after: refresh }), "danger");
  return [
    heading("Blocks", "The emergency stop. It holds on every replica, whatever the policy says.", add),
    element,
  ];
}

function blocked({ field, value }: Block): Content {
  return [h("span.faint", {}, `${field} `), literal(value)];
}

function askToLift(block: Block, after: () => void): void {
  confirmThen({
    title: "Lift this block?",
    content: h("p", {}, "The policy will again decide calls with the ", blocked(block), "."),
    verb: "Lift",
    tone: "primary",
    async act() {
      await send("DELETE", `/v1/blocks/${block.id}`);
      return "The block was lifted.";
    },
    after,
  });
}
