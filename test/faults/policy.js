import { randomUUID } from "node:crypto";
import { packBundle } from "../support/bundles.js";

export const BUDGET_CALLS = 3;

const schema = { type: "object", properties: { intent: { type: "string" } }, required: ["intent"] };
const tool = (capability, kind) => ({ capability, kind, schema });

const SETTINGS = {
  servers: {
    shop: {
      owner: "shop-team",
      tools: {
        look: tool("shop.use", "read"),
        order: tool("shop.use", "write"),
        ship: tool("shop.use", "destructive"),
        refund: tool("shop.refund", "write"),
      },
    },
  },
  grants: [
    { id: "use", roles: ["clerk"], capabilities: ["shop.use"] },
    {
      id: "refund",
      roles: ["clerk"],
      capabilities: ["shop.refund"],
      budget: { calls: BUDGET_CALLS, per: "1h" },
    },
  ],
};

/** The same rules each time, under a new revision. */
export function shopBundle() {
  return packBundle(SETTINGS, { revision: randomUUID() });
}

export function shopCall(name, intent = randomUUID(), subject = intent) {
  return {
    subject: { id: subject, roles: ["clerk"] },
    action: { name, arguments: { intent } },
    environment: { server: "shop" },
  };
}
