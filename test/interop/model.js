// A scripted model on loopback. It makes the given calls one by one, and keeps what it is told of each.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Each reads a request, and gives the results so far and the events that answer it. */
const PROTOCOLS = {
  async responses(body, callAt) {
    const results = body.input
      .filter(({ type }) => type?.endsWith("_call_output"))
      .map(({ output }) => output);
    const [name, input] = await callAt(results.length);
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
  async gemini(body, callAt) {
    const results = body.contents.flatMap(({ parts }) =>
      parts.flatMap((part) => part.functionResponse?.response ?? []),
    );
    const [name, args] = await callAt(results.length);
    const parts = [name ? { functionCall: { name, args } } : { text: "Done." }];
    return {
      results,
      events: [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }],
    };
  },
  async messages(body, callAt) {
    const results = body.messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => content);
    const [name, input] = await callAt(results.length);
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${results.length}`, role: "assistant", model: body.model, content: [], usage };
    const [block, delta] = name
      ? [
          { type: "tool_use", id: `toolu_${results.length}`, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    const events = [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
    return { results, events };
  },
  async completions(body, callAt) {
    const results = body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    const [name, input] = await callAt(results.length);
    const call = { index: 0, id: `call_${results.length}`, type: "function" };
    const delta = name
      ? { role: "assistant", tool_calls: [{ ...call, function: { name, arguments: JSON.stringify(input) } }] }
      : { role: "assistant", content: "Done." };
    const choices = [{ index: 0, delta, finish_reason: name ? "tool_calls" : "stop" }];
    return { results, events: [{ id: "chat", object: "chat.completion.chunk", choices }] };
  },
};

/** A call is `[name, input]`, or a function that gives one when its turn comes. */
export async function startModel(calls) {
  const callAt = (index) => (typeof calls[index] === "function" ? calls[index]() : (calls[index] ?? []));
  const model = { results: [], heard: "" };
  const server = createServer(async (request, response) => {
    const protocol = /:streamGenerate/.test(request.url)
      ? "gemini"
      : /\/(responses|messages|completions)(?:\?|$)/.exec(request.url)?.[1];
    if (request.method !== "POST" || !protocol) return void response.writeHead(404).end();
    const body = await json(request);
    const { results, events } = await PROTOCOLS[protocol](body, callAt);
    model.results = results.map((result) => JSON.stringify(result));
    model.heard += JSON.stringify(body);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end(protocol === "completions" ? "data: [DONE]\n\n" : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close(),
  });
}
