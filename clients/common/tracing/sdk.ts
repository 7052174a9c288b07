// A tracer on OpenTelemetry's SDK, which reads most of the OTEL_* variables itself.
import { setTimeout as sleep } from "node:timers/promises";
import { defaultTextMapGetter, diag, ROOT_CONTEXT, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { setGlobalErrorHandler, W3CTraceContextPropagator } from "@opentelemetry/core";
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor, RandomIdGenerator } from "@opentelemetry/sdk-trace-base";
import { version } from "../version.js";
import type { Span, SpanStart, Tracer } from "./tracer.js";

const CLOSE_MS = 500;
const WARN_EVERY_MS = 60_000;

const EXPORTERS = {
  "http/protobuf": () => import("@opentelemetry/exporter-trace-otlp-proto"),
  "http/json": () => import("@opentelemetry/exporter-trace-otlp-http"),
  grpc: () => import("@opentelemetry/exporter-trace-otlp-grpc"),
};

const propagator = new W3CTraceContextPropagator();
const randomIds = new RandomIdGenerator();

export async function startTracer(
  service: string,
  protocol: keyof typeof EXPORTERS,
  warn: (message: string) => void,
): Promise<Tracer> {
  const { OTLPTraceExporter } = (await EXPORTERS[protocol]()).default;
  reportProblems(warn);

  // The SDK takes ids only from a generator, so `start` leaves them here for it.
  let givenId: string | undefined;
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": service, "service.version": version }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
    idGenerator: {
      generateTraceId: () => givenId ?? randomIds.generateTraceId(),
      generateSpanId: () => givenId?.slice(16) ?? randomIds.generateSpanId(),
    },
  });
  const tracer = provider.getTracer("octroi", version);

  function start({ kind, parent, startedAt = performance.now(), uuid }: SpanStart): Span {
    const carrier = { traceparent: textOf(parent.traceparent), tracestate: textOf(parent.tracestate) };
    const context = propagator.extract(ROOT_CONTEXT, carrier, defaultTextMapGetter);
    givenId = context === ROOT_CONTEXT ? uuid?.replaceAll("-", "") : undefined;
    const span = tracer.startSpan("", { kind: SpanKind[kind], startTime: startedAt }, context);
    return {
      traceparent() {
        const { traceId, spanId, traceFlags } = span.spanContext();
        return `00-${traceId}-${spanId}-0${traceFlags}`;
      },
      end(name, attributes) {
        span.updateName(name).setAttributes(attributes);
        if (attributes["error.type"]) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end(performance.now());
      },
    };
  }

  function close(): Promise<boolean> {
    const sent = provider.shutdown().then(() => true);
    return Promise.race([sent, sleep(CLOSE_MS, false, { ref: false })]).catch(() => false);
  }

  return { start, close };
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The SDK is silent unless it is given a logger. A collector that is down fails every batch, so repeats are held back. */
function reportProblems(warn: (message: string) => void): void {
  let quietUntil = 0;
  function report(message: string): void {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + WARN_EVERY_MS;
    warn(`tracing: ${message}`);
  }
  const ignore = (): void => {};
  diag.setLogger({ error: report, warn: report, info: ignore, debug: ignore, verbose: ignore });
  setGlobalErrorHandler((error) => {
    const { message, code } = error as NodeJS.ErrnoException;
    report(`spans did not reach the collector (${message || code})`);
  });
}
