// The guard's requests to the server. They get ids of the guard's own, which are never reused,
// so that no choice of ids by a client can send a reply down the wrong path.
import type { JsonObject } from "../messages.js";
import type { Id, Message, Reply } from "./jsonrpc.js";

export interface ServerLink<Owner> {
  /** Rejects, and cancels the request, when `signal` is aborted. */
  ask(owner: Owner, method: string, params: JsonObject): Promise<Reply>;
  settle(id: Id, reply: Reply): void;
  /** Rejects a request that the server never took, so there is nothing to cancel. */
  fail(id: Id, reason: Error): void;
  ownerOf(id: unknown): Owner | undefined;
}

export function linkServer<Owner extends { signal: AbortSignal }>(
  send: (message: Message, owner: Owner) => void,
): ServerLink<Owner> {
  const waiting = new Map<unknown, { owner: Owner; settle: (reply: Reply | Error) => void }>();
  let lastId = 0;

  return {
    ask: (owner, method, params) =>
      new Promise((resolve, reject) => {
        const { signal } = owner;
        signal.throwIfAborted();
        const id = ++lastId;
        const cancel = () => {
          waiting.delete(id);
          reject(signal.reason as Error);
          send({ method: "notifications/cancelled", params: { requestId: id } }, owner);
        };
        const settle = (reply: Reply | Error) => {
          waiting.delete(id);
          signal.removeEventListener("abort", cancel);
          if (reply instanceof Error) reject(reply);
          else resolve(reply);
        };
        signal.addEventListener("abort", cancel, { once: true });
        waiting.set(id, { owner, settle });
        send({ id, method, params }, owner);
      }),
    settle: (id, reply) => waiting.get(id)?.settle(reply),
    fail: (id, reason) => waiting.get(id)?.settle(reason),
    ownerOf: (id) => waiting.get(id)?.owner,
  };
}
