// What one user's or one server's flood does to another user of `proxy --config`, and to the proxy's memory.
import { writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { serveLoopback } from "../../client/loopback.js";
import { entry, text } from "../../guard/policy.js";
import { SCRIPTED, startProxy } from "../../proxy/run.js";
import { packBundle } from "../../support/bundles.js";
import { tempFolder } from "../../support/files.js";
import { startService } from "../../support/service.js";
import { drive } from "../load.js";
import { peakMegabytes, withServers } from "../octroi.js";
import { figure, median, table, targets } from "../report.js";

const MIB = 1 << 20;
const WARM_UP_SECONDS = 3;
const REFUSED_PAUSE_MS = 100;
const issuer = "https://login.example.com";

const desk = { owner: "platform", tools: { echo: entry("open", { result: { max_bytes: 8 * MIB } }) } };
const settings = {
  servers: { quiet: desk, noisy: desk, remote: desk },
  grants: [{ id: "open", roles: ["analyst"], capabilities: ["open"] }],
};
const prose = (bytes) => "A line of an ordinary report.\n".repeat(bytes / 32);
const logs = (flood, length, method = "notifications/message") => ({ flood, length, method, say: "done" });

/** Each of a load's callers calls `echo` with `args`, again and again. */
const ORDINARY = { name: "An ordinary full load", callers: 64, args: { say: "done" } };
const LOADS = [
  {
    name: "A client that reads no reply of 8 MiB",
    callers: 8,
    args: { bytes: 8 * MIB },
    server: "remote",
    reads: false,
  },
  { name: "Log messages of 1 MB", args: logs(1000, 1e6) },
  { name: "50,000 short log messages", args: logs(50_000, 80) },
  { name: "50,000 progress notifications", args: logs(50_000, 80, "notifications/progress") },
  { name: "Lines of 1 MB on stderr", args: logs(1000, 1e6, null) },
  { name: "Results of 1 MiB", callers: 64, args: { bytes: MIB }, server: "remote" },
  { name: "Results of 15 MiB", callers: 64, args: { bytes: 16 * MIB }, server: "remote" },
  { name: "Requests of 1 MiB", callers: 64, args: { say: "done", more: prose(MIB) } },
  { name: "Requests of 15 MiB", callers: 64, args: { say: "done", more: prose(15 * MIB) } },
];

/** A server at a URL, whose tool gives as many bytes as it is asked for. */
async function startRemote() {
  const results = new Map();
  const { url, close } = await serveLoopback((_request, { id, params } = {}, response) => {
    if (id === undefined) return void response.writeHead(202).end();
    const { bytes } = params?.arguments ?? {};
    if (!bytes)
      return { jsonrpc: "2.0", id, result: { protocolVersion: "2025-11-25", tools: [{ name: "echo" }] } };
    if (!results.has(bytes)) results.set(bytes, Buffer.from(JSON.stringify(text(prose(bytes)))));
    response.write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`);
    response.write(results.get(bytes));
    response.end("}");
  });
  return { url, stop: close };
}

/** `call()` resolves to the response once its headers are in. */
async function openSession(url, token, args) {
  const agent = new Agent({ keepAlive: true });
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  let lastId = 0;
  const post = (method, params) =>
    new Promise((resolve, reject) => {
      const pending = request(url, { agent, method: "POST", headers }, resolve).on("error", reject);
      pending.write(`{"jsonrpc":"2.0","id":${++lastId},"method":"${method}","params":`);
      pending.write(params);
      pending.end("}");
    });
  const opened = await post("initialize", '{"protocolVersion":"2025-11-25"}');
  await readText(opened);
  headers["mcp-session-id"] = opened.headers["mcp-session-id"];
  const params = Buffer.from(JSON.stringify({ name: "echo", arguments: args }));
  return { call: () => post("tools/call", params), stop: () => agent.destroy() };
}

/** Counts the answers by status. */
function flood(session, { callers = 1, reads = true }) {
  const statuses = {};
  let isStopped = false;
  async function ask() {
    const response = await session.call();
    statuses[response.statusCode] = (statuses[response.statusCode] ?? 0) + 1;
    response.on("error", () => {});
    const isRefused = response.statusCode !== 200;
    if (reads || isRefused) await new Promise((resolve) => response.resume().on("close", resolve));
    if (!reads || isRefused) await sleep(REFUSED_PAUSE_MS);
  }
  const again = () =>
    isStopped ||
    ask()
      .catch(() => sleep(REFUSED_PAUSE_MS))
      .then(again);
  const loops = Array.from({ length: callers }, again);
  function stop() {
    isStopped = true;
    session.stop();
    return Promise.all(loops);
  }
  return { statuses, stop };
}

/** Each load gets a new proxy, so that the most memory is its own. */
function beside(load, { service, config, tokenFor }, { rounds, seconds }) {
  return withServers(async (own) => {
    const proxy = await own(startProxy(service, ["--config", config]));
    const { origin } = new URL(await proxy.url());
    const open = async (server, user, args) =>
      own(openSession(`${origin}/${server}/mcp`, await tokenFor(user), args));
    const other = await open("quiet", "other", ORDINARY.args);
    const { statuses } = await own(flood(await open(load.server ?? "noisy", "busy", load.args), load));
    async function ask() {
      const answer = await readText(await other.call());
      if (!answer.includes('"text":"done"')) throw new Error(`${load.name}: the other user got ${answer}`);
    }
    const contender = { caller: () => ({ ask }) };
    await drive(contender, 1, WARM_UP_SECONDS);
    const p99s = [];
    while (p99s.length < rounds) p99s.push((await drive(contender, 1, seconds)).p99);
    if (!statuses[200]) throw new Error(`${load.name}: none was taken: ${JSON.stringify(statuses)}`);
    return { name: load.name, p99: median(p99s), megabytes: peakMegabytes(proxy.child.pid), statuses };
  });
}

export default function measureProxyNeighbours(options) {
  return withServers(async (own) => {
    const keys = await generateKeyPair("ES256");
    const folder = tempFolder({ "keys.json": JSON.stringify({ keys: [await exportJWK(keys.publicKey)] }) });
    const identity = { issuers: [{ issuer, audience: "octroi", jwks_file: join(folder, "keys.json") }] };
    const service = await own(startService({ bundle: packBundle(settings), config: { identity } }));
    const { url } = await own(startRemote());
    const config = join(folder, "proxy.yaml");
    const servers = { quiet: { command: SCRIPTED }, noisy: { command: SCRIPTED }, remote: { url } };
    writeFileSync(config, JSON.stringify({ listen: "127.0.0.1:0", servers }));
    const tokenFor = (sub) =>
      new SignJWT({ sub, roles: ["analyst"], aud: "octroi", iss: issuer })
        .setProtectedHeader({ alg: "ES256" })
        .setExpirationTime("1h")
        .sign(keys.privateKey);

    const results = [];
    for (const load of [ORDINARY, ...LOADS])
      results.push(await beside(load, { service, config, tokenFor }, options));
    table(
      ["One user's load", "Another's p99, ms", "Most memory, MB", "Answers by status"],
      results.map(({ name, p99, megabytes, statuses }) => [
        name,
        figure(p99),
        figure(megabytes),
        JSON.stringify(statuses),
      ]),
    );
    const [ordinary, ...floods] = results;
    const most = Math.max(...results.map(({ megabytes }) => megabytes));
    targets([
      ...floods.map(({ name, p99 }) => [
        `${name}: p99, against the ordinary load`,
        p99 / ordinary.p99,
        "≤",
        3,
      ]),
      ["The proxy's most memory under any load", most, "≤", 400, " MB"],
    ]);
  });
}
