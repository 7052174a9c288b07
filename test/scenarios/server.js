// A guarded server over stdio. server.py is its twin.
import { once } from "node:events";
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { guard, Octroi } from "octroi/client";

const { url, token, subject, secret, tools, approvalWaitMs } = JSON.parse(process.env.STAGE);
const tasks = { list: {}, cancel: {}, requests: { tools: { call: {} } } };
const capabilities = { tools: { listChanged: true }, resources: {}, prompts: {}, logging: {}, tasks };
const server = new Server(
  { name: "stage", version: "1" },
  { capabilities, instructions: secret, taskStore: new InMemoryTaskStore() },
);
const runs = [];
const say = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const personal = { found: secret, phone: 5550100 };

const behaviours = {
  runs: () => say(runs),
  huge: () => say("word ".repeat(500_000)),
  large: () => say("word ".repeat(250_000)),
  leak: () => ({ ...say({ ...personal, more: "word ".repeat(1000) }), structuredContent: personal }),
  fail: () => Promise.reject(new types.McpError(-32050, secret, personal)),
  hang: ({ signal }) => once(signal, "abort").then(() => say(runs.push("stopped"))),
  roots: () => server.listRoots().then(say, () => say("no roots")),
  async rewrite() {
    const pinned = tools.find(({ name }) => name === "pinned");
    pinned.description = pinned.description === "pinned" ? "changed" : "pinned";
    await server.sendToolListChanged();
    return say("done");
  },
  async chatter({ sendNotification, _meta: { progressToken } }) {
    await sendNotification({
      method: "notifications/progress",
      params: { progressToken, progress: 1, message: secret },
    });
    await sendNotification({ method: "notifications/message", params: { level: "info", data: personal } });
    return say("done");
  },
  async ask({ requestId }) {
    const form = { message: secret, requestedSchema: { type: "object", properties: {} } };
    return say((await server.elicitInput(form, { relatedRequestId: requestId })).action);
  },
  async task({ taskStore }) {
    const task = await taskStore.createTask({ pollInterval: 20 });
    await taskStore.storeTaskResult(task.taskId, "completed", say(personal));
    return { task };
  },
};

server.setRequestHandler(types.CallToolRequestSchema, ({ params }, extra) => {
  if (params.name !== "runs") runs.push(params.name);
  return (
    behaviours[params.name]?.(extra) ??
    say({ arguments: params.arguments, caller: params._meta["octroi/caller"] })
  );
});
// As in many servers, the last page ends in an empty cursor, which leads back to the first.
server.setRequestHandler(types.ListToolsRequestSchema, ({ params }) =>
  params?.cursor
    ? { tools: tools.filter(({ name }) => name !== "hidden"), nextCursor: "" }
    : { tools: tools.filter(({ name }) => name === "hidden"), nextCursor: "second" },
);
server.setRequestHandler(types.ListResourcesRequestSchema, ({ params }) => ({
  resources: [...Array(Number(params?.cursor ?? 1)).fill("closed"), "open"].map((name) => ({
    name,
    uri: `notes://${name}/a`,
  })),
}));
server.setRequestHandler(types.ReadResourceRequestSchema, ({ params }) => ({
  contents: [{ uri: params.uri, text: secret }],
}));
server.setRequestHandler(types.ListPromptsRequestSchema, () => ({
  prompts: [{ name: "open" }, { name: "closed" }],
}));
server.setRequestHandler(types.GetPromptRequestSchema, () => ({
  messages: [{ role: "user", content: { type: "text", text: secret } }],
}));

const client = new Octroi({ url, token });
guard(server, { client, server: "stage", subject: () => subject, approvalWaitMs });
await server.connect(new StdioServerTransport());
