import type { Logger } from "pino";
import type { LastUse } from "../access/last-use.js";
import type { SignInParts } from "../access/sign-in/parts.js";
import type { SessionAuthenticator } from "../access/sign-in/sessions.js";
import type { Tokens } from "../access/tokens.js";
import type { Checkpointer } from "../audit/evidence/checkpointer.js";
import type { OwnSummaries } from "../audit/index/own.js";
import type { DecisionService } from "../decision/pipeline.js";
import { messageOf, OctroiError } from "../errors.js";
import type { Metrics } from "../metrics/metrics.js";
import type { DiskWatch } from "../store/disk.js";
import type { Clock } from "../time/clock.js";

/** The parts of the service that the APIs use. */
export interface Service extends DecisionService {
  tokens: Tokens;
  lastUse: LastUse;
  /** Present when people can sign in through an identity provider. */
  signIn?: SignIn;
  checkpointer: Checkpointer;
  summaries: OwnSummaries;
  disk: DiskWatch;
  /** The earliest that it may really be, if a clock is wrong or has jumped. */
  earliestTime: Clock;
  /** Why this replica should get no traffic; undefined when it should. */
  notReady(): string | undefined;
}

export interface SignIn extends SignInParts, SessionAuthenticator {
  publicUrl: string;
}

export interface Tls {
  cert: Buffer;
  key: Buffer;
  /** If set, clients must present a certificate signed by this authority. */
  clientCa?: Buffer;
}

export interface Address {
  host: string;
  port: number;
}

export interface Listener {
  url: string;
  /** Stops accepting requests, and resolves once the open ones are answered. */
  drain(): Promise<void>;
}

export function hostAndPort({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

const LOG_INTERVAL_MS = 1000;

/** Hides internal and database errors from the caller, and logs them at most once a second. */
export function errorReporter(metrics: Metrics, log: Logger): Service["report"] {
  let loggedAt = -Infinity;
  return (thrown) => {
    const reported =
      thrown instanceof OctroiError && !(thrown.kind === "unavailable" && thrown.cause)
        ? thrown
        : withoutDetails(thrown);
    if (reported !== thrown && performance.now() - loggedAt > LOG_INTERVAL_MS) {
      loggedAt = performance.now();
      const stack = thrown instanceof OctroiError ? undefined : (thrown as Error).stack;
      log.error({ error: messageOf(thrown), stack }, "a request failed");
    }
    metrics.refused(reported.code);
    return reported;
  };
}

function withoutDetails(thrown: unknown): OctroiError {
  return thrown instanceof OctroiError
    ? new OctroiError(thrown.code, "the service can't use its database just now: its log has the cause")
    : new OctroiError("internal_error", "the service failed: its log has the cause");
}
