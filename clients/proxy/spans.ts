// The proxy's spans of a guarded call: one from the client's request to its reply, and one for the server's part.
import {
  type Attributes,
  MCP_METHODS,
  mcpOperation,
  type Span,
  type Tracer,
} from "../common/tracing/tracer.js";
import { type Exchange, type Handler, rpc } from "../typescript/src/guard/index.js";

export function traceCalls(tracer: Tracer): (exchange: Exchange, handler: Handler) => Promise<rpc.Reply> {
  return (exchange, handler) => {
    if (!MCP_METHODS.includes(exchange.method)) return handler(exchange);
    const meta = rpc.objectAt(exchange.params, "_meta");
    const parent = meta.traceparent === undefined ? (exchange.context.requestInfo?.headers ?? {}) : meta;
    const span = tracer.start({ kind: "SERVER", parent });
    const context = { traceparent: span.traceparent(), tracestate: parent.tracestate };
    const { ask } = exchange;
    // The guard hands this context to the service, and `ask` hands the next one to the server.
    exchange.params = rpc.withMeta(exchange.params, context);
    exchange.ask = (method, params) => {
      if (method !== exchange.method) return ask(method, params);
      const inner = tracer.start({ kind: "CLIENT", parent: context });
      return endWith(
        inner,
        exchange,
        ask(method, rpc.withMeta(params, { traceparent: inner.traceparent() })),
      );
    };
    return endWith(span, exchange, handler(exchange));
  };
}

async function endWith(span: Span, exchange: Exchange, replying: Promise<rpc.Reply>): Promise<rpc.Reply> {
  let failure: Attributes = { "error.type": "no_reply" };
  try {
    const reply = await replying;
    failure = failureIn(reply);
    return reply;
  } finally {
    const { method, params, catalog, decision, decisionId = decision?.decisionId, options } = exchange;
    // A name that is neither listed nor allowed is whatever the model wrote.
    const isKnown = exchange.decisionId !== undefined || catalog.definitions.has(params.name);
    const [name, attributes] = mcpOperation(method, isKnown ? String(params.name) : undefined);
    span.end(name, {
      ...attributes,
      ...failure,
      "gen_ai.operation.name": method === "tools/call" ? "execute_tool" : undefined,
      "octroi.server": options.server,
      "octroi.decision.id": decisionId || undefined,
      "octroi.decision.answer": decision && (decision.allow ? "allow" : "deny"),
      "octroi.decision.reason": decision?.reasons[0]?.code,
    });
  }
}

/** An error's message is left out, since it may quote an argument. */
function failureIn(reply: rpc.Reply): Attributes {
  if ("result" in reply) return reply.result.isError === true ? { "error.type": "tool_error" } : {};
  const code = String(reply.error.code);
  return { "error.type": code, "rpc.response.status_code": code };
}
