import { Gate, type GuardOptions, type Ports } from "../typescript/src/guard/index.js";
import type { User } from "./access.js";
import { connectUpstream } from "./connect.js";
import { type CredentialSource, sessionCredential } from "./credentials/credential.js";
import type { UpstreamTarget } from "./upstream.js";

export interface Route {
  guard: GuardOptions;
  upstream: UpstreamTarget;
  /** Without it, the server gets the same credentials for every user. */
  credentials?: CredentialSource;
  /** Hears of each request that the server refused or never answered. */
  onFailure?: (kind: "refused" | "lost") => void;
}

/** A gate with a connection of its own to the server. */
export interface Bridge {
  gate: Gate;
  /** Resolves to the cause when the server has gone and every request has had its error. */
  lost: Promise<string>;
  close(): Promise<void>;
}

/** `user` gives the session's user with their latest token. */
export function openBridge(route: Route, toClient: Ports["toClient"], user?: () => User): Bridge {
  const credential = route.credentials
    ? sessionCredential(route.credentials, user!)
    : route.upstream.credential;
  let goneBecause: string | undefined;
  let reportLoss: (cause: string) => void;
  const lost = new Promise<string>((resolve) => (reportLoss = resolve));
  const gate: Gate = new Gate(route.guard, {
    toClient,
    toServer: (message) => (goneBecause === undefined ? upstream.send(message) : gate.lose(goneBecause)),
  });
  const upstream = connectUpstream(
    { ...route.upstream, credential },
    {
      message: (message, relatedRequestId) => void gate.fromServer(message, { relatedRequestId }),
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
    },
  );
  return {
    gate,
    lost,
    async close() {
      gate.close();
      await Promise.all([gate.settled(), upstream.close()]);
    },
  };
}
