// An MCP server of your own, under policy. It speaks stdio, and reads OCTROI_URL and OCTROI_TOKEN.
import { readFile, writeFile } from "node:fs/promises";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { guard, Octroi } from "octroi/client";
import { z } from "zod";

const octroi = new Octroi({ url: process.env.OCTROI_URL, token: process.env.OCTROI_TOKEN });

const text = (text) => ({ content: [{ type: "text", text }] });

serveStdio(() => {
  const server = new McpServer({ name: "files", version: "1.0.0" });

  server.registerTool("read_text_file", { inputSchema: z.object({ path: z.string() }) }, async ({ path }) =>
    text(await readFile(path, "utf8")),
  );
  server.registerTool(
    "write_file",
    { inputSchema: z.object({ path: z.string(), content: z.string() }) },
    async ({ path, content }) => {
      await writeFile(path, content);
      return text(`Wrote ${path}`);
    },
  );

  return guard(server, {
    client: octroi,
    server: "files",
    subject: () => ({ id: "u-17", roles: ["analyst"] }),
  });
});
