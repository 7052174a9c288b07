// What one token's costly requests, each within the stated limits, do to another token and to the service's memory.
import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { packBundle } from "../../support/bundles.js";
import { eventually } from "../../support/eventually.js";
import { startService } from "../../support/service.js";
import { bareHttp, drive } from "../load.js";
import { peakMegabytes, withServers } from "../octroi.js";
import { figure, median, table, targets } from "../report.js";

const MIB = 1 << 20;
const WARM_UP_SECONDS = 2;

const tool = (kind, more) => ({
  capability: "work",
  kind,
  schema: { type: "object", properties: { it: {} } },
  ...more,
});
const tools = {
  run: tool("write", { targets: [{ type: "command", from: "/it" }] }),
  read: tool("read", { targets: [{ type: "file", from: "/it" }] }),
  echo: tool("read"),
  dump: tool("read", { result: { max_bytes: 8 * MIB } }),
};
const settings = {
  servers: { box: { owner: "platform", root: "/srv/app", tools } },
  grants: [
    {
      id: "develop",
      roles: ["developer"],
      capabilities: ["work"],
      commands: ["cd", "rm", "git status"],
      paths: ["/srv/app"],
    },
  ],
};

function manyGrants() {
  const names = Array.from({ length: 2000 }, (_, n) => `tool_${n}`);
  const many = Object.fromEntries(names.map((name) => [name, tool("read", { capability: "many" })]));
  const grant = (_, n) => ({ id: `grant-${n}`, roles: [`role-${n}`], capabilities: ["many"] });
  return {
    servers: { ...settings.servers, many: { owner: "platform", tools: many } },
    grants: [...settings.grants, ...Array.from({ length: 5000 }, grant)],
  };
}

const call = (name, it, more) => ({
  subject: { id: "u-1", roles: ["developer"] },
  environment: { server: "box" },
  action: { name, arguments: { it } },
  ...more,
});

const post = (path, body) => ({ path, method: "POST", body: Buffer.from(JSON.stringify(body)) });
const decide = (name, it) => post("/v1/decide", call(name, it));
const batch = (count, item) => post("/v1/decide/batch", { requests: Array(count).fill(item) });
const prose = (bytes) => "A line of an ordinary report.\n".repeat(bytes / 32);
const secrets = (bytes) =>
  post("/v1/screen", { text: `password=${randomUUID().slice(0, 22)}\n`.repeat(bytes / 34) });

async function finished(service, token, name, bytes) {
  const keyed = call(name, 1, { idempotencyKey: "once" });
  const { decisionId } = await service.decide(keyed, token);
  await service.ok("POST", "/v1/complete", {
    token,
    body: { decisionId, status: "ok", result: prose(bytes) },
  });
  return keyed;
}

const EXPANDING = `cd ${"é/".repeat(1000)} && rm ${`${"{a,b}".repeat(6)} `.repeat(16)}`;

async function searchOfCostlyCalls(service) {
  const [token, action] = [
    await service.token("enforcer"),
    { name: "other", arguments: { command: EXPANDING } },
  ];
  for (let count = 0; count < 8; count++) await service.decide({ ...call(), action }, token);
  return { path: "/v1/decisions?tool=other&target=/srv&brief=true" };
}

const ORDINARY = { name: "An ordinary full load", callers: 64, make: () => decide("run", "git status") };
const LOADS = [
  {
    name: "Commands that expand to 1,024 long paths",
    make: () => decide("run", EXPANDING),
  },
  { name: "Searches that read such commands", role: "auditor", callers: 4, make: searchOfCostlyCalls },
  {
    name: "Lists of 1,000 long paths",
    make: () =>
      decide(
        "read",
        Array.from({ length: 1000 }, (_, n) => `${n}/${"é/".repeat(300)}x`),
      ),
  },
  {
    name: "Arguments of 1 MiB, in 100,000 objects",
    make: () => decide("echo", Array(100_000).fill({ a: "b" })),
  },
  { name: "Batches of 1,000 calls", make: () => batch(1000, call("run", "git status")) },
  { name: "Batches of 8 MiB", make: () => batch(8, call("echo", Array(100_000).fill({ a: "b" }))) },
  {
    name: "Listings of 5,000 tools",
    make() {
      const { subject, environment } = call();
      const listed = { name: "echo", description: prose(1024), inputSchema: { type: "object" } };
      return post("/v1/tools/filter", { subject, environment, tools: Array(5000).fill(listed) });
    },
  },
  { name: "Results of 16 KiB, all secrets", make: () => secrets(16 << 10) },
  { name: "Results of 16 MiB", make: () => post("/v1/screen", { text: prose(16 * MIB) }) },
  {
    name: "1,000 repeats of a result of 256 KiB",
    make: async (service, token) => batch(1000, await finished(service, token, "echo", MIB / 4)),
  },
  {
    name: "100 repeats of a result of 8 MiB",
    make: async (service, token) => batch(100, await finished(service, token, "dump", 8 * MIB)),
  },
  {
    name: "The list of 2,000 tools under 5,000 grants",
    role: "auditor",
    settings: manyGrants,
    make: () => ({ path: "/v1/tools" }),
  },
];

/** In a thread of its own, so that sending it does not delay the other token's caller. */
function flood(workerData) {
  const worker = new Worker(new URL("../flood.js", import.meta.url), { workerData, execArgv: [] });
  async function statuses() {
    worker.postMessage("report");
    return (await once(worker, "message"))[0];
  }
  return { statuses, stop: () => worker.terminate() };
}

function checkAllowed(text) {
  if (!JSON.parse(text).allow) throw new Error(`the other token was denied: ${text}`);
}

/** Each load gets a new service, so that the most memory is its own. */
function beside(load, { rounds, seconds }) {
  return withServers(async (own) => {
    const service = await startService({ bundle: packBundle(load.settings?.() ?? settings) });
    await own({ stop: service.kill });
    const [token, other] = [await service.token(load.role ?? "enforcer"), await service.token("enforcer")];
    const asked = [call("run", "git status")];
    const caller = bareHttp(
      `${service.url}/v1/decide`,
      asked,
      checkAllowed,
      `Authorization: Bearer ${other}\r\n`,
    );
    const sent = await load.make(service, token);
    const { statuses } = await own(flood({ url: service.url, token, callers: load.callers ?? 60, ...sent }));
    await eventually(
      async () => assert.ok((await statuses())[200], `${load.name}: none was answered`),
      60_000,
    );
    await drive({ caller }, 1, WARM_UP_SECONDS);
    const turns = [];
    while (turns.length < rounds) turns.push(await drive({ caller }, 1, seconds));
    const [p99, slowest] = [
      median(turns.map((turn) => turn.p99)),
      Math.max(...turns.map((turn) => turn.slowest)),
    ];
    return {
      name: load.name,
      p99,
      slowest,
      megabytes: peakMegabytes(service.pid),
      statuses: await statuses(),
    };
  });
}

export default async function measureNeighbours(options) {
  const results = [];
  for (const load of [ORDINARY, ...LOADS]) results.push(await beside(load, options));
  table(
    ["One token's load", "Another's p99, ms", "Its slowest, ms", "Most memory, MB", "Answers by status"],
    results.map(({ name, p99, slowest, megabytes, statuses }) => [
      name,
      ...[p99, slowest, megabytes].map(figure),
      JSON.stringify(statuses),
    ]),
  );
  const [ordinary, ...costly] = results;
  targets([
    ...costly.map(({ name, p99 }) => [`${name}: p99, against the ordinary load`, p99 / ordinary.p99, "≤", 3]),
    [
      "The most memory under any load",
      Math.max(...results.map(({ megabytes }) => megabytes)),
      "≤",
      600,
      " MB",
    ],
  ]);
}
