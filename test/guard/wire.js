import { Gate } from "../../clients/typescript/src/guard/gate.js";
import { eventually } from "../support/eventually.js";
import { analyst, text } from "./policy.js";

const TOOLS = ["echo", "read_file", "erase", "shutdown", "refund", "transfer"].map((name) => ({ name }));

/**
 * A gate between a client and a server that are both scripted, message by message.
 * `methods[METHOD](params, {id, send})` returns a result, or throws an error object.
 */
export function wire(options, methods = {}) {
  const toServer = [];
  const toClient = [];
  const handlers = { "tools/list": () => ({ tools: TOOLS }), "tools/call": () => text("done"), ...methods };
  const gate = new Gate(
    { server: "desk", subject: () => analyst, ...options },
    {
      toClient: async (message) => void toClient.push(message),
      toServer(message) {
        toServer.push(message);
        if (message.method && message.id !== undefined) void answer(message);
      },
    },
  );

  async function answer({ id, method, params }) {
    const send = (message) => gate.fromServer({ jsonrpc: "2.0", ...message }, { relatedRequestId: id });
    try {
      await send({ id, result: (await handlers[method]?.(params, { id, send })) ?? {} });
    } catch (error) {
      await send({ id, error });
    }
  }

  let lastId = 100;
  const send = (message, context) => gate.fromClient({ jsonrpc: "2.0", ...message }, context);
  const replyTo = (id) =>
    eventually(() => {
      const reply = toClient.find((message) => message.id === id && !message.method);
      if (!reply) throw new Error(`no reply to ${id}`);
      return reply;
    });
  function request(method, params, context) {
    send({ id: ++lastId, method, params }, context);
    return replyTo(lastId);
  }

  return {
    gate,
    toServer,
    toClient,
    send,
    replyTo,
    request,
    call: async (name, args, _meta) => (await request("tools/call", { name, arguments: args, _meta })).result,
    /** The params of each `method` that reached the server. */
    received: (method = "tools/call") =>
      toServer.filter((sent) => sent.method === method).map(({ params }) => params),
  };
}

export const reasonOf = (result) => result._meta?.["octroi/decision"]?.reason;
export const decisionIdOf = (params) => params._meta["octroi/caller"].decisionId;
