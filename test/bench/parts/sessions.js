import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { serveLoopback } from "../../client/loopback.js";
import { deskSettings, text, textOf } from "../../guard/policy.js";
import { startProxy } from "../../proxy/run.js";
import { packBundle } from "../../support/bundles.js";
import { eventually } from "../../support/eventually.js";
import { tempFolder } from "../../support/files.js";
import { startService } from "../../support/service.js";
import { withServers } from "../octroi.js";
import { targets } from "../report.js";

const SESSIONS = 300;
const issuer = "https://login.example.com";
const info = { name: "bench", version: "1" };

async function startUpstream() {
  const streams = new Set();
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: info },
    "tools/list": { tools: [{ name: "echo", inputSchema: { type: "object" } }] },
    "tools/call": text("done"),
  };
  const { url, close } = await serveLoopback(({ method: verb }, { id, method } = {}, response) => {
    if (method === "initialize") response.setHeader("mcp-session-id", randomUUID());
    if (id !== undefined) return { jsonrpc: "2.0", id, result: results[method] };
    if (verb !== "GET") return void response.writeHead(202).end();
    response
      .on("close", () => streams.delete(response))
      .writeHead(200, { "content-type": "text/event-stream" });
    streams.add(response);
    response.flushHeaders();
  });
  return { url, streams, stop: close };
}

const residentMb = (pid) => (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) * 1024) / 1e6;

/** What a proxy's memory grows by when each of many users has made a call, and holds a stream open on both sides. */
export default function measureSessions() {
  return withServers(async (own) => {
    const keys = await generateKeyPair("ES256");
    const folder = tempFolder({ "keys.json": JSON.stringify({ keys: [await exportJWK(keys.publicKey)] }) });
    const identity = { issuers: [{ issuer, audience: "octroi", jwks_file: join(folder, "keys.json") }] };
    const service = await own(startService({ bundle: packBundle(deskSettings()), config: { identity } }));
    const upstream = await own(startUpstream());
    const config = join(folder, "proxy.yaml");
    writeFileSync(
      config,
      JSON.stringify({ listen: "127.0.0.1:0", servers: { desk: { url: upstream.url } } }),
    );
    const proxy = await own(startProxy(service, ["--config", config]));
    const url = new URL(await proxy.url());

    async function openSession(sub) {
      const claims = new SignJWT({ sub, roles: ["analyst"], aud: "octroi", iss: issuer });
      const token = await claims
        .setProtectedHeader({ alg: "ES256" })
        .setExpirationTime("1h")
        .sign(keys.privateKey);
      const client = new Client(info);
      await own({ stop: () => client.close() });
      const requestInit = { headers: { authorization: `Bearer ${token}` } };
      await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
      const answer = textOf(await client.callTool({ name: "echo" }));
      if (answer !== "done") throw new Error(answer);
    }

    await openSession("first");
    await sleep(2000);
    const before = residentMb(proxy.child.pid);
    for (let user = 0; user < SESSIONS; user++) await openSession(`u-${user}`);
    await eventually(
      () => upstream.streams.size === SESSIONS + 1 || Promise.reject(new Error("streams are missing")),
    );
    await sleep(2000);
    const added = residentMb(proxy.child.pid) - before;
    targets([[`Memory added by ${SESSIONS} idle sessions to an HTTP server`, added, "≤", 100, " MB"]]);
  });
}
