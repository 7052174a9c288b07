import { type JsonObject, linkServer, listAllTools, rpc } from "../typescript/src/guard/index.js";
import { connectUpstream } from "./connect.js";
import { withSignIn } from "./credentials/signed-in.js";
import { exactJson } from "./exact-json.js";
import type { UpstreamTarget } from "./upstream.js";

const TIMEOUT_MS = 60_000;
const CLIENT_INFO = { name: "octroi", version: "1" };
const HANDSHAKE = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: CLIENT_INFO };
const ENVELOPE = {
  _meta: {
    [rpc.PROTOCOL_VERSION]: "2026-07-28",
    [rpc.CLIENT_INFO]: CLIENT_INFO,
    [rpc.CLIENT_CAPABILITIES]: {},
  },
};

/** Every tool of a server, from all pages, as it lists them. */
export async function listUpstreamTools(target: UpstreamTarget): Promise<JsonObject[]> {
  const connection = new AbortController();
  const fail = (cause: string) => connection.abort(new Error(cause));
  const timer = setTimeout(
    fail,
    TIMEOUT_MS,
    `The server did not list its tools within ${TIMEOUT_MS / 1000} s`,
  );
  // The server runs in a process group of its own, which Ctrl-C doesn't reach.
  const interrupt = () => fail("Interrupted");
  process.once("SIGINT", interrupt);
  const send = (message: rpc.Message) => upstream.send({ jsonrpc: "2.0", ...message });
  const server = linkServer(send);
  const upstream = connectUpstream(withSignIn(target), {
    message(raw) {
      const message = rpc.readMessage(raw);
      if (message && !("method" in message)) server.settle(message.id, message);
      else if (message && rpc.isRequest(message)) send({ id: message.id, ...answerTo(message) });
    },
    lost: fail,
    refused: fail,
    expired: () => fail("The server ended the session"),
    restarted() {},
  });
  try {
    // A server that speaks only 2026-07-28 refuses the handshake.
    const isLegacy = "result" in (await server.ask(connection, "initialize", HANDSHAKE));
    if (isLegacy) send({ method: "notifications/initialized" });
    const listing = await listAllTools((page) =>
      server.ask(connection, "tools/list", isLegacy ? page : { ...page, ...ENVELOPE }),
    );
    if ("error" in listing) throw new Error(`The server lists no tools: ${listing.error.message}`);
    return JSON.parse(exactJson.stringify(listing.tools)) as JsonObject[];
  } finally {
    clearTimeout(timer);
    process.off("SIGINT", interrupt);
    await upstream.close();
  }
}

function answerTo({ method }: rpc.Request): rpc.Reply {
  return method === "ping" ? { result: {} } : rpc.failure(rpc.METHOD_NOT_FOUND, "Method not found");
}
