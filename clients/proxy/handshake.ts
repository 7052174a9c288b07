// What a client has set up in its session, so that the proxy can set up another just like it.
import { type JsonObject, rpc } from "../typescript/src/guard/index.js";
import { exactJson } from "./exact-json.js";
import type { Quota } from "./quota.js";

const LISTS = ["tools", "prompts", "resources"];
const SETTINGS = ["initialize", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"];

export class Handshake {
  /** The requests to repeat: `initialize`, the log level and the subscriptions. */
  readonly #kept = new Map<string, rpc.Request & { release: () => void }>();
  #agreed?: JsonObject;

  /** What is kept counts against `quota`, since a client can make it as large as it likes. */
  constructor(private readonly quota: Quota) {}

  /** Notes a request that succeeded. */
  note(request: rpc.Request, result: JsonObject): void {
    const { method, params } = request;
    if (!SETTINGS.includes(method)) return;
    if (method === "initialize") this.#agreed = rpc.pick(result, ["protocolVersion", "capabilities"]);
    const key = method.startsWith("resources/") ? `subscription ${String(params?.uri)}` : method;
    this.#kept.get(key)?.release();
    if (method === "resources/unsubscribe") this.#kept.delete(key);
    else this.#kept.set(key, { ...request, release: this.quota.hold(exactJson.stringify(request).length) });
  }

  forget(): void {
    for (const { release } of this.#kept.values()) release();
  }

  /** Resolves to false if the server no longer agrees to the revision that the client speaks. */
  async repeat(
    ask: (method: string, params?: JsonObject) => Promise<rpc.Reply>,
    notify: (method: string) => void,
  ): Promise<boolean> {
    if (!this.#agreed) return true;
    const reply = await ask("initialize", this.#kept.get("initialize")!.params);
    if ("error" in reply) throw new Error("The server refused a new session");
    if (reply.result.protocolVersion !== this.#agreed.protocolVersion) return false;
    notify("notifications/initialized");
    const settings = [...this.#kept.values()].filter(({ method }) => method !== "initialize");
    await Promise.all(settings.map(({ method, params }) => ask(method, params)));
    return true;
  }

  /** The notifications that tell the client to fetch its lists again. */
  listChanges(): string[] {
    const capabilities = rpc.objectAt(this.#agreed, "capabilities");
    const announced = LISTS.filter((list) => rpc.objectAt(capabilities, list).listChanged);
    return announced.map((list) => `notifications/${list}/list_changed`);
  }
}
