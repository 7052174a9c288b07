// An MCP server whose names most agents have to alter.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "my-wiki", version: "1.0.0" });
server.registerTool("get.page", {}, () => ({ content: [{ type: "text", text: "A page" }] }));
await server.connect(new StdioServerTransport());
