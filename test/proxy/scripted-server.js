// A stdio server that does what a call's arguments say, and reports what it received.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const write = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const calls = [];

/** Sends one of many messages, as fast as they are read. */
async function flood({ method, length }, progressToken) {
  const data = "An ordinary line. ".repeat(length / 18);
  const params = { level: "info", data, progressToken, progress: 1 };
  const [stream, line] = method
    ? [process.stdout, JSON.stringify({ jsonrpc: "2.0", method, params })]
    : [process.stderr, data];
  await new Promise((resolve) => stream.write(`${line}\n`, resolve));
}

async function callTool({ arguments: args = {}, _meta: { progressToken } }, id) {
  if (args.exit) process.exit(args.exit);
  if (args.log) console.error(args.log);
  if (progressToken !== undefined)
    write({ method: "notifications/progress", params: { progressToken, progress: 1, message: args.say } });
  for (let sent = 0; sent < (args.flood ?? 0); sent++) await flood(args, progressToken);
  // As a server with work of its own does, it then outlives the end of its input.
  if (args.linger) setInterval(() => {}, 1000);
  if (args.sleep) await sleep(args.sleep);
  if (args.raw) return console.log(`{"jsonrpc":"2.0","id":${id},"result":${args.raw}}`);
  const report = { calls, variables: Object.keys(process.env), pid: process.pid };
  const text = args.size ? "x".repeat(args.size) : (args.say ?? JSON.stringify(report));
  write({ id, result: { content: [{ type: "text", text }] } });
}

console.log("A server's greeting, which is not JSON");
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") {
    calls.push(line);
    void callTool(params, id);
  } else if (method === "initialize") {
    write({
      id,
      result: {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "scripted", version: "1" },
      },
    });
  } else if (method === "tools/list") {
    const page = params.cursor
      ? { tools: [{ name: "echo" }] }
      : { tools: [{ name: "shutdown" }], nextCursor: "2" };
    write({ id, result: page });
  } else if (method === "prompts/list") {
    console.log(
      `{"jsonrpc":"2.0","id":${id},"result":{"prompts":[{"name":"greet","max":9223372036854775807}]}}`,
    );
  } else if (id !== undefined && !params?._meta?.unanswered) write({ id, result: {} });
}
