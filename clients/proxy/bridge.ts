import type { Tracer } from "../common/tracing/tracer.js";
import { codeOf, Gate, type GuardOptions, type Ports } from "../typescript/src/guard/index.js";
import type { User } from "./access.js";
import { connectUpstream } from "./connect.js";
import { type CredentialSource, sessionCredential } from "./credentials/credential.js";
import { Quota } from "./quota.js";
import { traceCalls } from "./spans.js";
import type { Upstream, UpstreamListener, UpstreamTarget } from "./upstream.js";

/** What a server's own message counts as beyond its text, since each is screened alone. */
const SCREENING_BYTES = 4096;

export interface Route {
  guard: GuardOptions;
  upstream: UpstreamTarget;
  /** Without it, the server gets the same credentials for every user. */
  credentials?: CredentialSource;
  /** Hears of each request that the server refused or never answered. */
  onFailure?: (kind: "refused" | "lost") => void;
  tracer?: Tracer;
}

/** A gate with a connection of its own to the server. */
export interface Bridge {
  gate: Gate;
  /** Resolves to the cause when the server has gone and every request has had its error. */
  lost: Promise<string>;
  close(): Promise<void>;
}

export interface BridgeOptions {
  quota?: Quota;
  /** Gives the session's user with their latest token. */
  user?: () => User;
  /** The server is started or reached only once this resolves. */
  after?: Promise<void>;
}

export function openBridge(route: Route, toClient: Ports["toClient"], options: BridgeOptions = {}): Bridge {
  const { quota = new Quota(), user, after } = options;
  const credential = route.credentials
    ? sessionCredential(route.credentials, user!)
    : route.upstream.credential;
  let goneBecause: string | undefined;
  let reportLoss: (cause: string) => void;
  const lost = new Promise<string>((resolve) => (reportLoss = resolve));
  let upstream: Upstream | undefined;
  let isClosed = false;
  const gate: Gate = new Gate(route.guard, {
    toClient,
    around: route.tracer && traceCalls(route.tracer),
    toServer(message) {
      if (goneBecause !== undefined) gate.lose(goneBecause);
      else if (upstream) upstream.send(message);
      else void connecting.then(() => upstream?.send(message));
    },
  });
  const events: UpstreamListener = {
    async message(message, bytes, relatedRequestId) {
      let release: (() => void) | undefined;
      await gate.fromServer(message, { relatedRequestId }, (method) => {
        const excess = quota.charge(method, bytes + SCREENING_BYTES);
        if (!excess) release = quota.hold(bytes);
        return excess;
      });
      release?.();
    },
    refused(cause, id) {
      route.onFailure?.("refused");
      gate.refuse(cause, id);
    },
    expired: (id) => gate.expire(id),
    restarted: () => gate.restart(),
    lost(cause, id) {
      route.onFailure?.("lost");
      if (id !== undefined) return gate.lose(cause, id);
      gate.lose((goneBecause = cause));
      void gate.settled().then(() => reportLoss(cause));
    },
  };
  const connecting = Promise.resolve(after)
    .then(() => {
      if (!isClosed) upstream = connectUpstream({ ...route.upstream, credential }, events, quota);
    })
    .catch((error) => events.lost(`The server could not be started (${codeOf(error)})`));
  return {
    gate,
    lost,
    async close() {
      isClosed = true;
      gate.close();
      await Promise.all([gate.settled(), connecting, upstream?.close()]);
    },
  };
}
