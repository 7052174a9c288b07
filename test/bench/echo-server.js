// An MCP server whose one tool does no work. With OCTROI_URL set, it is guarded.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { guard, Octroi } from "octroi/client";
import { z } from "zod";

const { OCTROI_URL: url, OCTROI_TOKEN: token } = process.env;
const server = new McpServer({ name: "echo", version: "1.0.0" });
server.registerTool("echo", { inputSchema: { text: z.string() } }, ({ text }) => ({
  content: [{ type: "text", text }],
}));
if (url)
  guard(server, {
    client: new Octroi({ url, token }),
    server: "echo",
    subject: () => ({ id: "u-17", roles: ["analyst"] }),
  });
await server.connect(new StdioServerTransport());
