#!/usr/bin/env node
// Stands in for an agent: starts a stdio MCP server, calls one tool, and prints what the model would read.
// Usage: call-tool TOOL ARGUMENTS_AS_JSON COMMAND…
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [name, json, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "call-tool", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { content } = await client.callTool({ name, arguments: JSON.parse(json) });
for (const { text } of content) console.log(text);
await client.close();
