import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { packBundle } from "../../support/bundles.js";
import { cliPath } from "../../support/service.js";
import { alternate } from "../load.js";
import { startOctroi, withServers } from "../octroi.js";

const echoServer = fileURLToPath(new URL("../echo-server.js", import.meta.url));
const text = "A line of an ordinary report, with nothing in it to mask.\n".repeat(18);

const schema = { type: "object", properties: { text: { type: "string" } } };
export const settings = {
  servers: { echo: { owner: "platform", tools: { echo: { capability: "echo", kind: "read", schema } } } },
  grants: [{ id: "echo", roles: ["analyst"], capabilities: ["echo"] }],
};

const asAnalyst = ["--subject", "u-17", "--role", "analyst"];
export const proxy = [cliPath, "proxy", "--server", "echo", ...asAnalyst, "--", process.execPath, echoServer];

export async function connect(name, args, env, keyed = false) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  async function ask() {
    const _meta = keyed ? { "octroi/idempotencyKey": randomUUID() } : undefined;
    const { content } = await client.callTool({ name: "echo", arguments: { text }, _meta });
    if (content[0].text !== text) throw new Error(`${name}: ${content[0].text}`);
  }
  return { name, caller: () => ({ ask }), stop: () => client.close() };
}

/** A whole tool call over stdio, with a 1 KiB result: decided, run, screened and completed. */
export default function measureToolCall(options) {
  return withServers(async (own) => {
    const { service, token } = await own(startOctroi(packBundle(settings), []));
    const env = { OCTROI_URL: service.url, OCTROI_TOKEN: token };
    const contenders = [
      await own(connect("Tool call, unguarded", [echoServer])),
      await own(connect("Through the guard", [echoServer], env)),
      await own(connect("Through the proxy", proxy, env)),
      await own(connect("Through the guard, with an idempotency key", [echoServer], env, true)),
    ];
    for (const callers of [1, 64])
      await alternate(contenders, callers, { ...options, seconds: options.seconds / 2 });
  });
}
