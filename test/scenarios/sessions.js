// The official MCP client, connected to each of the guarded servers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { repository } from "../support/files.js";
import { ANALYST, python, SECRET, TOOLS } from "./stage.js";

function overStdio({ command, args, env }, STAGE) {
  return { transport: new StdioClientTransport({ command, args, env: { ...env, STAGE } }) };
}

async function overHttp({ command, args, env }, STAGE) {
  const child = spawn(command, args, { env: { ...env, STAGE }, stdio: ["ignore", "pipe", "inherit"] });
  const [url] = await once(createInterface(child.stdout), "line");
  const requestInit = { headers: { authorization: "Bearer analyst" } };
  return { child, transport: new StreamableHTTPClientTransport(new URL(url), { requestInit }) };
}

export const SERVERS = {
  TypeScript: (STAGE) =>
    overStdio({ command: process.execPath, args: [join(repository, "test/scenarios/server.js")] }, STAGE),
  Python: (STAGE) => overStdio(python("server.py"), STAGE),
  "Python over HTTP": (STAGE) => overHttp(python("server.py", "http"), STAGE),
  "FastMCP 3": (STAGE) => overHttp(python("server_fastmcp.py"), STAGE),
};

/** `received` holds every message that reaches the client after its handshake. */
export async function openSession(name, { url, token }) {
  const stage = { url, token, subject: ANALYST, secret: SECRET, tools: TOOLS, approvalWaitMs: 30_000 };
  const { transport, child } = await SERVERS[name](JSON.stringify(stage));
  const client = new Client(
    { name: "agent", version: "1" },
    { capabilities: { elicitation: {}, roots: {} } },
  );
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "decline" }));
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///" }] }));
  await client.connect(transport);

  const received = [];
  const { onmessage } = transport;
  transport.onmessage = (message) => (received.push(message), onmessage(message));
  async function close() {
    await client.close();
    child?.kill("SIGKILL");
  }
  return { client, transport, received, close };
}
