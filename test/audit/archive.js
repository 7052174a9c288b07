// A small office whose calls fill the record with every type of row.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { packBundle } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";

export const DAY = 86_400_000;
export const canary = `canary-${randomUUID()}`;

const anything = { type: "object", additionalProperties: true };
const settings = {
  servers: Object.fromEntries(
    ["files", "mail"].map((server) => [
      server,
      {
        owner: "platform",
        root: "/srv",
        tools: {
          note: { capability: "notes", kind: "read", schema: anything },
          send: { capability: "notes", kind: "write", schema: anything },
          pay: { capability: "payments", kind: "destructive", schema: anything },
          read: {
            capability: "notes",
            kind: "read",
            schema: { type: "object", properties: { path: { type: "string" } } },
            targets: [{ type: "file", from: "/path" }],
          },
        },
      },
    ]),
  ),
  grants: [
    { id: "notes", roles: ["clerk"], capabilities: ["notes"], paths: ["/srv"] },
    { id: "payments", roles: ["clerk"], capabilities: ["payments"], approval: { roles: ["finance"] } },
  ],
  screen: { canaries: [canary] },
};

let bundle;

export function officeBundle() {
  return (bundle ??= packBundle(settings, { revision: "office" }));
}

export function call(
  name = "note",
  args = {},
  { subject = "u-1", tenant = "acme", server = "files", session, agent, ...more } = {},
) {
  return {
    subject: { id: subject, roles: ["clerk"], tenant, agent },
    action: { name, arguments: args },
    environment: { server, session },
    ...more,
  };
}

/** Resolves to the decisions' ids. */
export async function decideAll(service, requests) {
  const { decisions } = await service.ok("POST", "/v1/decide/batch", { body: { requests } });
  return decisions.map(({ decisionId }) => decisionId);
}

/** Decides and completes a call, and resolves to its id. */
export async function run(service, request, result = "done") {
  const { decisionId } = await service.decide(request);
  await service.ok("POST", "/v1/complete", {
    body: { decisionId, status: "ok", executor: "worker-1", result },
  });
  return decisionId;
}

/** A service for which both its own clock and the database's are `ms` ahead. */
export function startShifted(ms, options) {
  return startService({ ...options, timing: { shifts: { host: ms, database: ms } } });
}

export function verify(service, body = {}, token = undefined) {
  return service.ok("POST", "/v1/audit/verify", { body, token });
}

export async function exportText(service, query = "", token = service.adminToken) {
  const response = await fetch(`${service.url}/v1/audit/export${query}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  expect(response.status).toBe(200);
  return response.text();
}

export function parseLines(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export function fileOf(text) {
  return join(tempFolder({ file: text }), "file");
}

export function dayName(ms) {
  return new Date(ms).toISOString().slice(0, 10);
}
