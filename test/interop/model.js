// A scripted model on loopback. It makes the given calls one by one, and keeps what it is told of each.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Each reads a request, and gives the results so far and the events that answer it. */
const PROTOCOLS = {
  responses(body, calls) {
    const results = body.input
      .filter(({ type }) => type?.endsWith("_call_output"))
      .map(({ output }) => output);
    const [name, input] = calls[results.length] ?? [];
    const call = { name, call_id: `call_${results.length}` };
    const item = !name
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }
      : typeof input === "string"
        ? { type: "custom_tool_call", ...call, input }
        : { type: "function_call", ...call, arguments: JSON.stringify(input) };
    const response = { id: `response_${results.length}` };
    const events = [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
    return { results, events };
  },
  gemini(body, calls) {
    const results = body.contents.flatMap(({ parts }) =>
      parts.flatMap((part) => part.functionResponse?.response ?? []),
    );
    const [name, args] = calls[results.length] ?? [];
    const parts = [name ? { functionCall: { name, args } } : { text: "Done." }];
    return {
      results,
      events: [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }],
    };
  },
};

export async function startModel(calls) {
  const model = { results: [], heard: "" };
  const server = createServer(async (request, response) => {
    const protocol = /\/responses$/.test(request.url)
      ? "responses"
      : /:streamGenerate/.test(request.url) && "gemini";
    if (request.method !== "POST" || !protocol) return void response.writeHead(404).end();
    const body = await json(request);
    const { results, events } = PROTOCOLS[protocol](body, calls);
    model.results = results.map((result) => JSON.stringify(result));
    model.heard += JSON.stringify(body);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close(),
  });
}
