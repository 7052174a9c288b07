// A subject may list, complete and subscribe to only what it may use.
import type { JsonObject } from "../messages.js";
import { type Exchange, filterFor, type Handler } from "./exchange.js";
import { DENIED, failure, objectAt, objectsAt, pick, type Reply } from "./jsonrpc.js";
import { forgetTools } from "./pins.js";
import { uncached } from "./replies.js";
import { screenObject, screenReply } from "./screening.js";
import { followTasks } from "./tasks.js";

/** Well within what the service takes in one request. */
const ITEMS_AT_ONCE = 1000;

/** Filters the items under `field` by whether the subject may use them with `method`. */
export function guardList(field: string, method: string): Handler {
  return async (exchange) => {
    // What the client is about to see may be newer than what the guard saw.
    if (field === "tools") forgetTools(exchange.catalog);
    const reply = await exchange.ask(exchange.method, pick(exchange.params, ["cursor", "_meta"]));
    if ("error" in reply) return screenReply(exchange, reply);
    const { [field]: _, ...rest } = reply.result;
    const [visible, screened] = await Promise.all([
      visibleOf(exchange, method, objectsAt(reply.result, field)),
      screenObject(exchange.options, rest),
    ]);
    return { result: uncached({ [field]: visible, ...screened }) };
  };
}

/** An empty list is asked about too, so that a caller who can't be identified gets an error. */
async function visibleOf(exchange: Exchange, method: string, items: JsonObject[]): Promise<JsonObject[]> {
  const visible = [];
  for (let start = 0; start === 0 || start < items.length; start += ITEMS_AT_ONCE) {
    visible.push(...(await filterFor(exchange, method, items.slice(start, start + ITEMS_AT_ONCE))).tools);
  }
  return visible;
}

const HIDDEN = failure(DENIED, "Denied (no_grant): there is no such item, or it is not granted.");

async function maySee(exchange: Exchange, method: string, item: JsonObject): Promise<boolean> {
  return (await filterFor(exchange, method, [item])).tools.length === 1;
}

async function pass(exchange: Exchange, params: JsonObject): Promise<Reply> {
  return screenReply(exchange, await exchange.ask(exchange.method, params));
}

export async function guardCompletion(exchange: Exchange): Promise<Reply> {
  const given = objectAt(exchange.params, "ref");
  const isPrompt = given.type === "ref/prompt";
  const ref = pick(given, ["type", isPrompt ? "name" : "uri"]);
  const isVisible = isPrompt
    ? await maySee(exchange, "prompts/get", { name: ref.name })
    : await maySee(exchange, "resources/read", { uriTemplate: ref.uri });
  return isVisible
    ? pass(exchange, { ref, ...pick(exchange.params, ["argument", "context", "_meta"]) })
    : HIDDEN;
}

export async function guardSubscription(exchange: Exchange): Promise<Reply> {
  const isVisible = await maySee(exchange, "resources/read", { uri: exchange.params.uri });
  return isVisible ? pass(exchange, pick(exchange.params, ["uri", "_meta"])) : HIDDEN;
}

export async function guardListen(exchange: Exchange): Promise<Reply> {
  const asked = objectAt(exchange.params, "notifications");
  const notifications = pick(asked, ["toolsListChanged", "promptsListChanged", "resourcesListChanged"]);
  if (Array.isArray(asked.resourceSubscriptions)) {
    const resources = asked.resourceSubscriptions.map((uri: unknown) => ({ uri }));
    const { tools } = await filterFor(exchange, "resources/read", resources);
    notifications.resourceSubscriptions = tools.map(({ uri }) => uri);
  }
  if (Array.isArray(asked.taskIds)) notifications.taskIds = await followTasks(exchange, asked.taskIds);
  return pass(exchange, { notifications, ...pick(exchange.params, ["_meta"]) });
}
