// What the scenarios are played against: the real service, behind a relay that can fail in chosen ways.
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { sortedJson } from "../../clients/common/json.js";
import { pinOf } from "../../server/manifest/pin.js";
import { TOKENS } from "../screen/support.js";
import { packBundle } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { programs } from "../support/programs.js";
import { startService } from "../support/service.js";

const { python: command } = await programs("python");

export const SECRET = TOKENS.github_token();
export const MASK = "[REDACTED:github_token]";
export const ANALYST = { id: "u-17", roles: ["analyst"], tenant: "acme" };
export const folder = tempFolder({ "open/a.txt": "", "closed/a.txt": "" });

export function python(script, ...args) {
  const env = { PYTHONPATH: join(repository, "clients/python") };
  return { command, args: [join(repository, "test/scenarios", script), ...args], env };
}

const outputSchema = { type: "object", properties: { phone: { type: "integer" } }, required: ["phone"] };
const names =
  "echo write approve hidden pinned reordered released rewrite leak fail chatter ask roots hang large huge task runs";

/** The tools as all servers list them. */
export const TOOLS = names.split(" ").map((name) => ({
  name,
  description: name === "leak" ? `Uses ${SECRET}` : name,
  inputSchema: { type: "object" },
  ...(name === "leak" && { outputSchema }),
  ...(/^(reordered|released)$/.test(name) && {
    inputSchema: { type: "object", required: ["note", "limit"] },
  }),
}));

const toolNamed = (wanted) => TOOLS.find(({ name }) => name === wanted);

const schema = {
  type: "object",
  properties: { note: { type: "string" }, limit: { type: "integer", default: 10 } },
};
const entry = {
  capability: "use",
  kind: "read",
  schema,
  result: { max_bytes: 2048, fields: { phone: "critical" } },
};

const settings = {
  servers: {
    stage: {
      owner: "tests",
      tools: {
        ...Object.fromEntries(TOOLS.map(({ name }) => [name, entry])),
        echo: {
          ...entry,
          schema: {
            ...schema,
            properties: { ...schema.properties, path: { type: "string" }, source: { type: "string" } },
          },
          targets: ["/path", "/source"].map((from) => ({ type: "file", from, optional: true })),
        },
        write: { ...entry, kind: "write" },
        approve: { ...entry, kind: "write", capability: "approve" },
        hidden: { ...entry, capability: "administer" },
        pinned: { ...entry, pin: pinOf(toolNamed("pinned")) },
        reordered: {
          ...entry,
          pin: pinOf({
            ...toolNamed("reordered"),
            inputSchema: { type: "object", required: ["limit", "note"] },
          }),
        },
        // A digest with `required` in the order listed.
        released: { ...entry, pin: `sha256:${hash("sha256", sortedJson(toolNamed("released")))}` },
        runs: { ...entry, result: {} },
      },
      resources: { "notes://open/": { capability: "use", kind: "read" } },
      prompts: { open: { capability: "use", kind: "read" } },
    },
  },
  grants: [
    { id: "use", roles: ["analyst"], capabilities: ["use"], paths: [join(folder, "open")] },
    {
      id: "approve",
      roles: ["analyst"],
      capabilities: ["approve"],
      approval: { roles: ["lead"], expires: "1h" },
    },
    { id: "administer", roles: ["admin"], capabilities: ["administer"] },
  ],
};

export async function startStage() {
  const service = await startService({
    bundle: packBundle(settings),
    config: { limits: { result_bytes: 2 << 20 } },
  });
  const stage = {
    service,
    token: await service.token("enforcer"),
    /** By path: `(forward, response) => …`, which resolves to `{ status, body }` or answers by itself. */
    faults: {},
    /** The requests that the relay has had, as `{ path, body }`. */
    requests: [],
    async stop() {
      relay.closeAllConnections();
      relay.close();
      await service.stop();
    },
  };
  const relay = createServer(async (request, response) => {
    const body = await text(request);
    const headers = { authorization: request.headers.authorization };
    const forward = () => service.api("POST", request.url, { body, headers });
    stage.requests.push({ path: request.url, body: JSON.parse(body) });
    const fault = stage.faults[request.url] ?? stage.faults["*"] ?? forward;
    const answer = await fault(forward, response).catch(outage);
    if (answer) response.writeHead(answer.status).end(JSON.stringify(answer.body));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  return Object.assign(stage, { url: `http://127.0.0.1:${relay.address().port}` });
}

export async function outage() {
  return { status: 503, body: { code: "unavailable", detail: "the database is down" } };
}

/** A fault that changes the service's answer. */
export const altered = (changes) => async (forward) => ({
  status: 200,
  body: { ...(await forward()).body, ...changes },
});
