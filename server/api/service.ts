import type { Logger } from "pino";
import type { Tokens } from "../access/tokens.js";
import type { Checkpointer } from "../audit/evidence/checkpointer.js";
import type { Pipeline } from "../decision/pipeline.js";
import { messageOf, OctroiError } from "../errors.js";
import type { Metrics } from "../metrics/metrics.js";

/** Everything that the APIs are adapters onto. */
export interface Service extends Pipeline {
  tokens: Tokens;
  checkpointer: Checkpointer;
  /** Why this replica should get no traffic; undefined when it should. */
  notReady(): string | undefined;
}

export interface Tls {
  cert: Buffer;
  key: Buffer;
  /** With it, a client must show a certificate that it signed. */
  clientCa?: Buffer;
}

export interface Address {
  host: string;
  port: number;
}

export interface Listener {
  url: string;
  /** Stops accepting, and resolves once the requests in hand are answered. */
  drain(): Promise<void>;
}

export function hostAndPort({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

const LOG_INTERVAL_MS = 1000;

/** A bug or a database's own words go to the log, at most once a second, and never to the caller. */
export function errorReporter(metrics: Metrics, log: Logger): Service["report"] {
  let loggedAt = -Infinity;
  return (thrown) => {
    const told =
      thrown instanceof OctroiError && !(thrown.kind === "unavailable" && thrown.cause)
        ? thrown
        : hidden(thrown);
    if (told !== thrown && performance.now() - loggedAt > LOG_INTERVAL_MS) {
      loggedAt = performance.now();
      const stack = thrown instanceof OctroiError ? undefined : (thrown as Error).stack;
      log.error({ error: messageOf(thrown), stack }, "a request failed");
    }
    metrics.refused(told.code);
    return told;
  };
}

function hidden(thrown: unknown): OctroiError {
  return thrown instanceof OctroiError
    ? new OctroiError(
        "unavailable",
        thrown.code,
        "the service can't use its database just now: its log has the cause",
      )
    : new OctroiError("unavailable", "internal_error", "the service failed: its log has the cause");
}
