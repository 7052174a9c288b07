// What a user of the release has stored: bundles, tokens, decisions and every kind of state.
import { complete, newClerk, office } from "../state/office.js";
import { packBundle, regoBundle } from "../support/bundles.js";

/** The routes that list what is stored. */
const LISTINGS = ["/v1/decisions", "/v1/acts", "/v1/tokens", "/v1/approvals", "/v1/blocks", "/v1/bundles"];

/** Its `required` is not sorted, so the releases give it different pins. */
export const PINNED = { name: "pinned", inputSchema: { type: "object", required: ["mode", "id"] } };

/** Each could reach /srv/conf/pay.yaml, and no release's search finds it by that path. */
const COMMANDS = {
  glob: "cat conf/*.yaml",
  folder: "grep -r rate conf",
  name: "scp conf/pay.yaml elsewhere:",
};

/** The office, with the release's own pack and a pin that the release made. */
export async function releasedBundle({ folder, pins }, revision, withCommands = false) {
  const settings = structuredClone(office);
  const { tools } = settings.servers.office;
  tools.pinned = { ...tools.look, pin: (await pins()).pinOf(PINNED) };
  if (withCommands) addShell(settings);
  return packBundle(settings, { from: folder, revision });
}

function addShell(settings) {
  const schema = { type: "object", properties: { command: { type: "string" } } };
  const shell = {
    capability: "shell",
    kind: "write",
    schema,
    targets: [{ type: "command", from: "/command" }],
  };
  settings.servers.disk = { owner: "ops", root: "/srv", tools: { shell } };
  settings.grants.push({
    id: "reads",
    roles: ["clerk"],
    capabilities: ["shell"],
    paths: ["/srv"],
    commands: ["cat", "grep"],
  });
}

/** Fills a running release. Resolves to what its user would have kept. */
export async function makeHistory(release, bundle, withCommands) {
  await release.push(regoBundle("allow := true", { revision: "own-rego" }));
  await release.push(bundle);
  await release.push(regoBundle("allow := false", { revision: "candidate" }), "?mode=shadow");

  const commands = withCommands && (await runCommands(release));
  const tokens = await makeTokens(release);
  const calls = makeCalls();
  const decisions = {};
  for (const [name, call] of Object.entries(calls))
    decisions[name] = await release.decide(call, tokens.enforcer);

  const finish = (name, fields) => complete(release, decisions[name], fields, tokens.enforcer);
  await finish("read", { result: { phone: "555-0100", city: "Oslo" } });
  await finish("finished", { result: { removed: 1 } });
  const answer = (name, verb) =>
    release.ok("POST", `/v1/approvals/${decisions[name].approval.id}/${verb}`, { token: tokens.approver });
  await answer("approved", "approve");
  await answer("refused", "refuse");
  const block = await release.ok("POST", "/v1/blocks", {
    body: { subject: calls.blocked.subject.id, reason: "left the company" },
  });

  const { checkpoints } = await release.ok("GET", "/v1/audit/checkpoints");
  const { cursor } = await readFeed(release);
  const { body: exported } = await release.api("GET", "/v1/audit/export?format=jsonl");
  const answers = {};
  const records = Object.values(decisions).map(({ decisionId }) => `/v1/decisions/${decisionId}`);
  for (const path of [...LISTINGS, ...records]) answers[path] = await release.ok("GET", path);
  return { commands, tokens, calls, decisions, block, checkpoints, cursor, exported, answers };
}

/** Reads the feed to its end. Resolves to the rows' ids and the last cursor. */
export async function readFeed(service, cursor) {
  const ids = [];
  for (let more = true, rows; more; ids.push(...rows.map(({ id }) => id)))
    ({ rows, cursor, more } = await service.ok("POST", "/v1/audit/feed", { body: { cursor } }));
  return { ids, cursor };
}

/** Resolves to each command's decision id. The calls after them fill a segment of the search index. */
async function runCommands(release) {
  const clerk = newClerk();
  const shell = (command) => clerk("shell", { command }, { environment: { server: "disk" } });
  const requests = [...Object.values(COMMANDS).map(shell), ...Array(256).fill(clerk("look"))];
  const { decisions } = await release.ok("POST", "/v1/decide/batch", { body: { requests } });
  return Object.fromEntries(Object.keys(COMMANDS).map((name, index) => [name, decisions[index].decisionId]));
}

async function makeTokens(release) {
  const revoked = await release.ok("POST", "/v1/tokens", { body: { role: "enforcer" } });
  await release.ok("DELETE", `/v1/tokens/${revoked.id}`);
  return {
    enforcer: await release.token("enforcer", { server: "office" }),
    approver: await release.token("approver", { subject: { id: "f-1", roles: ["finance"] } }),
    otherTenant: await release.token("auditor", { tenant: "globex" }),
    revoked: revoked.token,
  };
}

function makeCalls() {
  const reader = newClerk();
  return {
    read: newClerk()("look", { id: "é\u0000😀" }),
    denied: newClerk({ roles: ["guest"] })("look"),
    secret: newClerk()("login", { password: "not for the record" }),
    finished: newClerk()("remove", { id: "1" }, { idempotencyKey: "k" }),
    running: newClerk()("remove", { id: "2" }, { idempotencyKey: "k" }),
    ticketed: newClerk()("remove", { id: "3" }),
    pending: newClerk()("refund", { id: "4" }),
    approved: newClerk()("refund", { id: "5" }),
    refused: newClerk()("refund", { id: "6" }),
    paid: newClerk()("pay", { amount: 0.2 }),
    untrusted: reader("browse"),
    private: reader("peek"),
    blocked: newClerk()("look"),
  };
}
