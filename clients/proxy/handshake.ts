// What a client has set up in its session, so that the proxy can set up another just like it.
import { type JsonObject, rpc } from "../typescript/src/guard/index.js";

const LISTS = ["tools", "prompts", "resources"];

export class Handshake {
  #initialize?: { params?: JsonObject; result: JsonObject };
  /** The log level and the subscriptions. */
  readonly #settings = new Map<string, rpc.Request>();

  /** Notes a request that succeeded. */
  note(request: rpc.Request, result: JsonObject): void {
    const { method, params } = request;
    const subscription = `subscription ${String(params?.uri)}`;
    if (method === "initialize") this.#initialize = { params, result };
    if (method === "logging/setLevel") this.#settings.set(method, request);
    if (method === "resources/subscribe") this.#settings.set(subscription, request);
    if (method === "resources/unsubscribe") this.#settings.delete(subscription);
  }

  /** Resolves to false if the server no longer agrees to the revision that the client speaks. */
  async repeat(
    ask: (method: string, params?: JsonObject) => Promise<rpc.Reply>,
    notify: (method: string) => void,
  ): Promise<boolean> {
    if (!this.#initialize) return true;
    const reply = await ask("initialize", this.#initialize.params);
    if ("error" in reply) throw new Error("The server refused a new session");
    if (reply.result.protocolVersion !== this.#initialize.result.protocolVersion) return false;
    notify("notifications/initialized");
    await Promise.all([...this.#settings.values()].map(({ method, params }) => ask(method, params)));
    return true;
  }

  /** The notifications that tell the client to fetch its lists again. */
  listChanges(): string[] {
    const capabilities = rpc.objectAt(this.#initialize?.result, "capabilities");
    const announced = LISTS.filter((list) => rpc.objectAt(capabilities, list).listChanged);
    return announced.map((list) => `notifications/${list}/list_changed`);
  }
}
