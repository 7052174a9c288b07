// A server with the tools, resources and prompts that the MCP conformance suite asks for.
import { randomUUID } from "node:crypto";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { completable } from "@modelcontextprotocol/sdk/server/completable.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { serveLoopback } from "../client/loopback.js";

const bytes = Buffer.from("any bytes").toString("base64");
const words = (text) => ({ type: "text", text });
const image = { type: "image", mimeType: "image/png", data: bytes };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "inside" } });
const choices = [1, 2].map((n) => ({ const: `value${n}`, title: `Choice ${n}` }));
const options = { type: "string", enum: ["option1", "option2"] };

async function elicit({ sendRequest }, properties) {
  const params = { message: "Please answer", requestedSchema: { type: "object", properties } };
  return [
    words(
      JSON.stringify(await sendRequest({ method: "elicitation/create", params }, types.ElicitResultSchema)),
    ),
  ];
}

async function notifyThrice({ sendNotification }, method, paramsAt) {
  for (const step of [0, 50, 100]) await sendNotification({ method, params: paramsAt(step) });
  return [words("done")];
}

const TOOLS = {
  test_simple_text: () => [words("plain")],
  test_image_content: () => [image],
  test_audio_content: () => [{ type: "audio", mimeType: "audio/wav", data: bytes }],
  test_embedded_resource: () => [embedded("test://embedded-resource")],
  test_multiple_content_types: () => [words("mixed"), image, embedded("test://mixed-content-resource")],
  test_error_handling: () => Promise.reject(new Error("on purpose")),
  test_tool_with_logging: (extra) =>
    notifyThrice(extra, "notifications/message", (step) => ({ level: "info", data: `at ${step}` })),
  test_tool_with_progress: (extra) =>
    notifyThrice(extra, "notifications/progress", (progress) => ({
      progressToken: extra._meta.progressToken,
      progress,
      total: 100,
    })),
  async test_sampling({ sendRequest }) {
    const params = { messages: [{ role: "user", content: words("Say something") }], maxTokens: 100 };
    return [
      (await sendRequest({ method: "sampling/createMessage", params }, types.CreateMessageResultSchema))
        .content,
    ];
  },
  test_elicitation: (extra) => elicit(extra, { username: { type: "string" }, email: { type: "string" } }),
  test_elicitation_sep1034_defaults: (extra) =>
    elicit(extra, {
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    }),
  test_elicitation_sep1330_enums: (extra) =>
    elicit(extra, {
      untitledSingle: options,
      titledSingle: { type: "string", oneOf: choices },
      legacyEnum: { type: "string", enum: ["opt1", "opt2"], enumNames: ["One", "Two"] },
      untitledMulti: { type: "array", items: options },
      titledMulti: { type: "array", items: { anyOf: choices } },
    }),
};

const PROMPTS = {
  test_simple_prompt: [{}, () => words("plain")],
  test_prompt_with_arguments: [
    { arg1: completable(z.string(), () => ["one"]), arg2: z.string() },
    ({ arg1, arg2 }) => words(`${arg1} ${arg2}`),
  ],
  test_prompt_with_embedded_resource: [
    { resourceUri: z.string() },
    ({ resourceUri }) => embedded(resourceUri),
  ],
  test_prompt_with_image: [{}, () => image],
};

function makeServer() {
  const capabilities = { logging: {}, resources: { subscribe: true } };
  const server = new McpServer({ name: "conformance", version: "1" }, { capabilities });
  for (const [name, run] of Object.entries(TOOLS)) {
    server.registerTool(name, { description: name }, async (extra) => ({ content: await run(extra) }));
  }
  for (const [name, [argsSchema, content]] of Object.entries(PROMPTS)) {
    const schema = Object.keys(argsSchema).length > 0 && { argsSchema };
    server.registerPrompt(name, { description: name, ...schema }, (args) => ({
      messages: [{ role: "user", content: content(args) }],
    }));
  }
  const serve = (name, address, content) =>
    server.registerResource(name, address, { description: name }, ({ href }) => ({
      contents: [{ uri: href, ...content(href) }],
    }));
  const asText = (text) => ({ mimeType: "text/plain", text });
  serve("text", "test://static-text", asText);
  serve("binary", "test://static-binary", () => ({ mimeType: "image/png", blob: bytes }));
  serve("template", new ResourceTemplate("test://template/{id}/data", {}), asText);
  server.server.setRequestHandler(types.SubscribeRequestSchema, () => ({}));
  server.server.setRequestHandler(types.UnsubscribeRequestSchema, () => ({}));
  return server;
}

export function serveConformance() {
  const sessions = new Map();
  return serveLoopback(async (request, body, response) => {
    if (!request.headers.host.startsWith("127.0.0.1:")) return void response.writeHead(403).end();
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      await makeServer().connect(transport);
    }
    await transport.handleRequest(request, response, body);
  });
}
