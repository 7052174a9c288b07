import type { VNode } from "preact";
import { send } from "../api.js";
import { type Content, group, literal, tag } from "../dom.js";
import { plural } from "../format.js";
import { confirmThen } from "../parts/confirm.js";
import { button } from "../parts/controls.js";
import { empty, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { time } from "../parts/marks.js";
import { lines, table } from "../parts/table.js";
import type { Block } from "../shapes.js";
import type { Visit } from "../visit.js";
import { askToBlock, loadBlocks } from "./block-dialog.js";

export function BlocksPage({ viewer }: Visit): VNode {
  const live = useLive(loadBlocks, 3000);
  const draw = (blocks: Block[]): Content =>
    table(blocks, {
      name: "blocks",
      keyOf: ({ id }) => id,
      columns: {
        Blocked: blocked,
        Tenant: ({ tenant }) => (tenant === null ? "Every tenant" : literal(tenant)),
        Reason: ({ reason }) => reason || tag("span.faint", "Not shown to a tenant"),
        "Added (UTC)": ({ createdAt, createdBy }) => lines(time(createdAt), literal(createdBy)),
        Ends: ({ expiresAt }) => (expiresAt ? time(expiresAt) : "When lifted"),
        Action: (block) =>
          viewer.tenant !== undefined && block.tenant === null
            ? tag("span.faint", "Not yours to lift")
            : button("Lift…", () => askToLift(block, blocks, live.refresh)),
      },
      whenEmpty: empty(
        "Nothing is blocked",
        "A block stops a subject, agent, session, server, tool or kind of call.",
      ),
    });
  const add = button("Add a block…", () => askToBlock(viewer, { after: live.refresh }), "danger");
  return group(
    heading("Blocks", "The emergency stop. It holds on every replica, whatever the policy says.", add),
    loaded(live, (blocks) => tag("div.card", draw(blocks))),
  );
}

function blocked({ field, value }: Block): Content {
  return [tag("span.faint", `${field} `), literal(value)];
}

/** Whether some call could match both. */
function overlaps(a: Block, b: Block): boolean {
  const shareTenant = a.tenant === null || b.tenant === null || a.tenant === b.tenant;
  return shareTenant && (a.field !== b.field || a.value === b.value);
}

function effectOfLifting(block: Block, all: Block[]): Content {
  const others = all.filter((other) => other !== block && overlaps(block, other));
  const calls = ["calls with the ", blocked(block)];
  if (
    others.some(({ field, tenant }) => field === block.field && (tenant === null || tenant === block.tenant))
  )
    return ["Another block also stops ", calls, ", so they stay denied until that one ends too."];
  const unless =
    others.length > 0 && `, unless they match one of the ${plural(others.length, "other block")}`;
  return ["The policy will again decide ", calls, unless, "."];
}

function askToLift(block: Block, all: Block[], after: () => void): void {
  confirmThen({
    title: "Lift this block?",
    content: tag("p", effectOfLifting(block, all)),
    verb: "Lift",
    tone: "primary",
    act: () => send("DELETE", `/v1/blocks/${block.id}`),
    isDone: async () => !(await loadBlocks()).some(({ id }) => id === block.id),
    done: "The block was lifted.",
    after,
  });
}
