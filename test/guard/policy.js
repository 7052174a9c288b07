// Settings and small parts that the client's, the guard's and the proxy's suites share.
import { randomBytes } from "node:crypto";

export const canary = `canary-${randomBytes(12).toString("hex")}`;
export const analyst = { id: "u-17", roles: ["analyst"], tenant: "acme" };

export const text = (text) => ({ content: [{ type: "text", text }] });
export const textOf = (result) => result.content[0].text;

/** A manifest entry that takes any arguments. */
export function entry(capability, more) {
  return { capability, kind: "read", schema: { type: "object", additionalProperties: true }, ...more };
}

export const fileEntry = (capability, more) =>
  entry(capability, {
    schema: {
      type: "object",
      properties: { path: { type: "string" }, head: { type: "integer", default: 10 } },
      required: ["path"],
    },
    targets: [{ type: "file", from: "/path" }],
    ...more,
  });

/** The server `desk`. Analysts have the capability `open`, and files under `folder`; only admins have `closed`. */
export function deskSettings({ folder = "/srv/reports", tools } = {}) {
  return {
    servers: {
      desk: {
        owner: "platform-team",
        root: folder,
        tools: {
          echo: entry("open", { result: { fields: { phone: "confidential", salary: "confidential" } } }),
          read_file: fileEntry("files"),
          erase: entry("open", { kind: "destructive" }),
          shutdown: entry("closed"),
          refund: entry("refund", { kind: "write" }),
          transfer: entry("transfer", { kind: "write" }),
          ...tools,
        },
        resources: {
          "file:///srv/": { capability: "files", kind: "read" },
          "note://open/": entry("open"),
          "note://closed/": entry("closed"),
        },
        prompts: { greet: entry("open"), fire: entry("closed") },
      },
    },
    grants: [
      { id: "open", roles: ["analyst"], capabilities: ["open"] },
      { id: "files", roles: ["analyst"], capabilities: ["files"], paths: [folder] },
      { id: "closed", roles: ["admin"], capabilities: ["closed"] },
      { id: "small-refunds", roles: ["analyst"], capabilities: ["refund"], when: { "/cents": { max: 100 } } },
      { id: "transfers", roles: ["analyst"], capabilities: ["transfer"], approval: { roles: ["finance"] } },
    ],
    screen: { canaries: [canary] },
  };
}

export const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
};

export function deferred() {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  return { promise, resolve };
}
