import { Gate, type GuardOptions, type Ports } from "../../clients/typescript/src/guard/index.js";
import { connectUpstream } from "./connect.js";
import type { UpstreamTarget } from "./upstream.js";

export interface Route {
  guard: GuardOptions;
  upstream: UpstreamTarget;
}

/** A gate with a connection of its own to the server. */
export interface Bridge {
  gate: Gate;
  /** Resolves to the cause when the server has gone and every request has had its error. */
  lost: Promise<string>;
  close(): Promise<void>;
}

export function openBridge(route: Route, toClient: Ports["toClient"]): Bridge {
  let goneBecause: string | undefined;
  let reportLoss: (cause: string) => void;
  const lost = new Promise<string>((resolve) => (reportLoss = resolve));
  const gate: Gate = new Gate(route.guard, {
    toClient,
    toServer: (message) => (goneBecause === undefined ? upstream.send(message) : gate.lose(goneBecause)),
  });
  const upstream = connectUpstream(route.upstream, {
    message: (message, relatedRequestId) => void gate.fromServer(message, { relatedRequestId }),
    lost(cause, id) {
      if (id !== undefined) return gate.lose(cause, id);
      gate.lose((goneBecause = cause));
      void gate.settled().then(() => reportLoss(cause));
    },
  });
  return {
    gate,
    lost,
    async close() {
      gate.close();
      await Promise.all([gate.settled(), upstream.close()]);
    },
  };
}
