import type { Tracer } from "./tracer.js";

const PROTOCOLS = ["http/protobuf", "http/json", "grpc"] as const;

/** Loads the SDK only if the standard variables ask for traces. `warn` hears of bad values and lost spans. */
export async function tracerFromEnvironment(
  service: string,
  warn: (message: string) => void,
  env = process.env,
): Promise<Tracer | undefined> {
  const hasEndpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const exporter = env.OTEL_TRACES_EXPORTER?.toLowerCase() || (hasEndpoint ? "otlp" : "none");
  if (exporter === "none" || env.OTEL_SDK_DISABLED?.toLowerCase() === "true") return undefined;
  if (!exporter.split(/\s*,\s*/).includes("otlp"))
    return void warn("tracing is off: OTEL_TRACES_EXPORTER must be otlp or none");
  const named = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || "http/protobuf";
  const protocol = PROTOCOLS.find((known) => known === named);
  if (!protocol) return void warn(`tracing is off: the OTLP protocol must be one of ${PROTOCOLS.join(", ")}`);
  const { startTracer } = await import("./sdk.js");
  return startTracer(service, protocol, warn);
}
