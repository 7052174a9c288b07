// A manifest with one tool for each kind of state, and the calls that use it.
import { randomUUID } from "node:crypto";

const schema = {
  type: "object",
  properties: {
    id: { type: "string" },
    amount: {},
    password: { type: "string" },
    mode: { type: "string", default: "soft" },
  },
};
const tool = (name, kind, more) => [name, { capability: name, kind, schema, ...more }];
const grant = (name, more) => ({ id: name, roles: ["clerk"], capabilities: [name], ...more });

export const office = {
  label_window: "1h",
  screen: { canaries: ["canary-in-the-office"] },
  servers: {
    office: {
      owner: "ops",
      tools: Object.fromEntries([
        tool("look", "read", { result: { max_bytes: 1024, fields: { phone: "confidential" } } }),
        tool("remove", "destructive"),
        tool("move", "destructive", { dedupe: "60s" }),
        tool("nudge", "write", { dedupe: "300ms" }),
        tool("login", "write", { secret_arguments: ["password"] }),
        tool("refund", "write", { secret_arguments: ["password"] }),
        tool("hurry", "write"),
        tool("page", "write"),
        tool("ping", "write"),
        tool("pay", "write"),
        tool("browse", "read", { labels: ["untrusted"] }),
        tool("peek", "read", { labels: ["private"] }),
        tool("send", "write"),
        tool("buy", "write", { labels: ["buyer"] }),
        tool("sell", "write", { labels: ["seller"] }),
      ]),
    },
    trial: {
      owner: "ops",
      mode: "observe",
      enforce_for: ["pilot"],
      tools: Object.fromEntries([tool("remove", "destructive"), tool("refund", "write")]),
    },
  },
  grants: [
    ...["look", "remove", "move", "nudge", "login", "browse", "peek"].map((name) => grant(name)),
    grant("look", { id: "look-closely", roles: ["manager"], max_sensitivity: "confidential" }),
    grant("refund", { approval: { roles: ["finance"], expires: "1h" } }),
    grant("hurry", { approval: { roles: ["finance"], expires: "500ms" } }),
    grant("page", { budget: { calls: 5, per: "1h" } }),
    grant("ping", { budget: { calls: 1, per: "500ms" } }),
    grant("pay", { budget: { sum: "/amount", max: 0.3, per: "1h" } }),
    grant("send", { unless_labels: ["untrusted", "private"] }),
    grant("buy", { unless_labels: ["seller"] }),
    grant("sell", { unless_labels: ["buyer"] }),
  ],
};

/** Makes the calls of a subject that no other test uses. */
export function newClerk(facts = {}) {
  const subject = { id: randomUUID(), roles: ["clerk"], tenant: "acme", ...facts };
  const call = (name, args = {}, more = {}) => ({
    subject,
    action: { name, arguments: args },
    environment: { server: "office" },
    ...more,
  });
  return Object.assign(call, { subject });
}

export const codeOf = (decision) => decision.reasons[0].code;

export function countCodes(decisions) {
  const counts = {};
  for (const decision of decisions) counts[codeOf(decision)] = (counts[codeOf(decision)] ?? 0) + 1;
  return counts;
}

export function complete(service, { decisionId }, fields = {}, token = undefined) {
  return service.api("POST", "/v1/complete", { body: { decisionId, status: "ok", ...fields }, token });
}

export function redeem(service, ticket, token = undefined) {
  return service.api("POST", "/v1/redeem", { body: { ticket }, token });
}
