// The MCP server that the agent talks to. It holds no credential: all it can do is hand over a ticket.
// It speaks stdio, and reads OCTROI_URL, OCTROI_TOKEN and EXECUTOR_URL.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { guard, Octroi } from "octroi/client";
import { z } from "zod";

const octroi = new Octroi({ url: process.env.OCTROI_URL, token: process.env.OCTROI_TOKEN });

async function refund(_arguments, context) {
  const { ticket } = context.mcpReq._meta["octroi/caller"];
  const response = await fetch(process.env.EXECUTOR_URL, { method: "POST", headers: { ticket } });
  return { content: [{ type: "text", text: await response.text() }], isError: !response.ok };
}

serveStdio(() => {
  const server = new McpServer({ name: "payments", version: "1.0.0" });
  server.registerTool("refund", { inputSchema: z.object({ order: z.string(), cents: z.int() }) }, refund);
  return guard(server, {
    client: octroi,
    server: "payments",
    subject: () => ({ id: "u-17", roles: ["support"] }),
    passTicket: true,
  });
});
