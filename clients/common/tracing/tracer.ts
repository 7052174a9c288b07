// What the service and the proxy need of a tracer. Every span is described in docs/guides/tracing.md.

export type Attributes = Record<string, string | boolean | undefined>;

/** A W3C trace context, as a request's headers or `_meta` hold it. A malformed one counts as none. */
export interface TraceContext {
  traceparent?: unknown;
  tracestate?: unknown;
}

export interface SpanStart {
  kind: "SERVER" | "CLIENT";
  parent: TraceContext;
  /** By `performance.now()`. The default is now. */
  startedAt?: number;
  /** For a span with no parent, a UUID from which its own id and its trace's are made. */
  uuid?: string;
}

export interface Span {
  traceparent(): string;
  /** The attribute `error.type` marks it as failed. A span that never ends is never sent. */
  end(name: string, attributes: Attributes): void;
}

export interface Tracer {
  start(span: SpanStart): Span;
  /** Sends the spans that wait. Resolves to false if it gave up, which may leave a request open. */
  close(): Promise<boolean>;
}

/** The methods that get a decision, and so a span. */
export const MCP_METHODS = ["tools/call", "resources/read", "prompts/get"];

const NAME_ATTRIBUTES = new Map([
  ["tools/call", "gen_ai.tool.name"],
  ["prompts/get", "gen_ai.prompt.name"],
]);

/** A span's name and attributes by the conventions for MCP. A resource's URI is left out, as arguments are. */
export function mcpOperation(method: string, target: string | undefined): [string, Attributes] {
  const key = NAME_ATTRIBUTES.get(method);
  if (!key || target === undefined) return [method, { "mcp.method.name": method }];
  return [`${method} ${target}`, { "mcp.method.name": method, [key]: target }];
}
