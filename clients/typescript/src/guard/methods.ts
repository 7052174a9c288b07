// Every request that a client may send. Any other is refused.
import { isObject } from "../json.js";
import type { JsonObject } from "../messages.js";
import { guardCall } from "./calls.js";
import type { Exchange, Handler } from "./exchange.js";
import { objectAt, pick, type Reply } from "./jsonrpc.js";
import { guardCompletion, guardList, guardListen, guardSubscription } from "./lists.js";
import { screenReply } from "./screening.js";
import { guardTask, guardTaskList } from "./tasks.js";

export const HANDLERS = new Map<string, Handler>([
  ["tools/call", guardCall],
  ["resources/read", guardCall],
  ["prompts/get", guardCall],
  ["tools/list", guardList("tools", "tools/call")],
  ["resources/list", guardList("resources", "resources/read")],
  ["resources/templates/list", guardList("resourceTemplates", "resources/read")],
  ["prompts/list", guardList("prompts", "prompts/get")],
  ["completion/complete", guardCompletion],
  ["resources/subscribe", guardSubscription],
  ["subscriptions/listen", guardListen],
  ["tasks/get", guardTask],
  ["tasks/result", guardTask],
  ["tasks/update", guardTask],
  ["tasks/cancel", guardTask],
  ["tasks/list", guardTaskList],
  ["initialize", handshake(["protocolVersion", "capabilities", "clientInfo"])],
  ["server/discover", handshake([])],
  ["ping", passThrough([])],
  ["logging/setLevel", passThrough(["level"])],
  ["resources/unsubscribe", passThrough(["uri"])],
]);

function forward(exchange: Exchange, fields: string[]): Promise<Reply> {
  return exchange.ask(exchange.method, pick(exchange.params, [...fields, "_meta"]));
}

function passThrough(fields: string[]): Handler {
  return async (exchange) => screenReply(exchange, await forward(exchange, fields));
}

/** While the service is down a client can still connect, but the server's unscreened text is left out. */
function handshake(fields: string[]): Handler {
  return async (exchange) => {
    const reply = await forward(exchange, fields);
    return screenReply(exchange, reply).catch((error) => {
      exchange.options.onError?.(error);
      const { result } = reply as { result: JsonObject };
      const bare = {
        ...pick(result, ["protocolVersion", "supportedVersions", "resultType"]),
        capabilities: flagsOf(objectAt(result, "capabilities")),
      };
      const serverInfo = { name: exchange.options.server, version: "unknown" };
      return {
        result: { ...bare, ...(result.resultType ? { ttlMs: 0, cacheScope: "private" } : { serverInfo }) },
      };
    });
  };
}

function flagsOf(capabilities: JsonObject): JsonObject {
  const flags = Object.entries(capabilities).filter(
    ([, value]) => typeof value === "boolean" || isObject(value),
  );
  return Object.fromEntries(flags.map(([name, value]) => [name, isObject(value) ? flagsOf(value) : value]));
}
