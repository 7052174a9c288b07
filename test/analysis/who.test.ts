import { cpSync, writeFileSync } from "node:fs";
import { stringify } from "yaml";
import { listTools, stopListing } from "../../server/analysis/list-tools.js";
import { trust } from "../../server/bundle/keys.js";
import { loadOptions } from "../../server/cli/serve/configuration.js";
import { loadRevision } from "../../server/control/revision.js";
import { evaluateCall } from "../../server/decision/evaluate.js";
import { packBundle, testKey } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { programs } from "../support/programs.js";
import { octroi } from "../support/service.js";
import { servers } from "./support.js";

await programs("opa");

const NOW = Date.parse("2030-01-16T03:00:00Z");
const approval = { roles: ["lead"] };
const grant = (id, roles, capability, terms) => ({ id, roles, capabilities: [capability], ...terms });
const plain = (capability) => ({ capability, kind: "read", schema: { type: "object" } });
const many = (length, make) => Array.from({ length }, (_, n) => make(n));

const settings = {
  servers: {
    ...servers(),
    crowd: { owner: "it", tools: Object.fromEntries(many(60, (n) => [`t${n}`, plain("crowd")])) },
    trial: { owner: "it", mode: "observe", enforce_for: ["pilot"], tools: { look: plain("look") } },
  },
  classification: [{ paths: ["/srv/hr/docs"], sensitivity: "critical" }],
  grants: [
    grant("docs", ["dev", "temp"], "files.read", { paths: ["/srv/*/docs"] }),
    grant("homes", ["staff"], "files.read", { paths: ["/home/{subject}", "{home}/.cache"] }),
    grant("pathless", ["intern"], "files.read"),
    grant("drop", ["dev"], "files.write", { write_paths: ["/srv/drop"] }),
    grant("git", ["dev"], "shell.run", {
      commands: ["cat", "git push"],
      paths: ["/srv/app"],
      hosts: ["git.example.org"],
    }),
    grant("web", ["dev"], "web.fetch", { hosts: ["*.example.org"] }),
    grant("mail", ["dev"], "mail.send", { recipients: ["*@example.org"], confirm: true }),
    grant("shop", ["dev"], "db.query", {
      tables: ["shop.*"],
      hours: { zone: "UTC", from: "09:00", to: "17:00" },
    }),
    grant("small", ["clerk"], "pay.refund", { when: { "/amount": { max: 100 } } }),
    grant("large", ["clerk"], "pay.refund", { when: { "/amount": { max: 900 } }, approval }),
    grant("audit", ["auditor"], "pay.refund", { subjects: ["ann", "bob"] }),
    grant("ended", ["temp"], "web.fetch", { hosts: ["*"], expires: "2020-01-01" }),
    ...many(25, (n) => grant(`crowd-${n}`, [`team-${n}`], "crowd")),
  ],
  denies: [
    { id: "no-force-push", commands: ["git push --force"] },
    { id: "no-temps", roles: ["temp"], capabilities: ["files.read"] },
    { id: "not-bob", subjects: ["bob"], capabilities: ["pay.refund"] },
    {
      id: "main",
      capabilities: ["pay.refund"],
      when: { "/branch": { in: ["main"], optional: true } },
      approval,
    },
  ],
};

let revision;
beforeAll(async () => {
  revision = await loadRevision(packBundle(settings), loadOptions([trust(testKey().privateKey)]));
});
afterAll(async () => {
  revision.release();
  await stopListing();
});

/** A page may end early, so this follows them all. */
async function list(query) {
  const { tools, next } = await listTools(revision, query, NOW);
  expect(tools.length).toBeLessThanOrEqual(50);
  return { tools: next === undefined ? tools : [...tools, ...(await list({ ...query, from: next })).tools] };
}

/** A line for each claim, once the bundle has given its call the same answer. */
async function claimsFor(query, section = "grants") {
  const lines = [];
  for (const { name, rules } of (await list(query)).tools) {
    for (const { rule, claims } of rules.filter((it) => it.section === section)) {
      if (claims.length === 0) lines.push(`${name} ${rule.id} none`);
      for (const { roles, subjects = [], answer, call, time } of claims) {
        const facts = { now: time ? Date.parse(time) : NOW, verified: false };
        const result = await evaluateCall(revision, JSON.parse(JSON.stringify(call)), facts);
        expect(result.effect).toBe(answer);
        if (section === "grants" && answer !== "deny") expect(result.grant).toBe(rule.id);
        lines.push([name, rule.id, ...roles, ...subjects, answer].join(" "));
      }
    }
  }
  return lines;
}

test.each([
  [
    { tool: "box/read" },
    ["read docs dev allow", "read docs temp deny", "read homes staff allow", "read pathless none"],
  ],
  [{ tool: "write" }, ["write drop dev allow"]],
  [{ tool: "fetch" }, ["fetch web dev allow", "fetch ended none"]],
  [
    { kind: "destructive" },
    [
      "refund small clerk allow",
      "refund large clerk approval",
      "refund audit auditor ann allow",
      "refund audit auditor bob deny",
    ],
  ],
  [{ target: "/srv/web/docs/a b.md" }, ["read docs dev allow", "read docs temp deny"]],
  [{ target: "/srv/hr/docs/pay.md" }, []],
  [{ target: "/srv/web/docs/../secret" }, []],
  [{ target: "/home/ann/notes" }, ["read homes staff ann allow"]],
  [{ target: "/Users/ann/.cache/x" }, ["read homes staff allow"]],
  [{ target: "/srv/app/a.txt" }, ["run git dev allow"]],
  [{ target: "/srv/app/a.txt", kind: "write" }, []],
  [{ target: "/srv/drop/a.txt", kind: "write" }, ["write drop dev allow"]],
  [{ target: "api.example.org" }, ["fetch web dev allow"]],
  [{ target: "ann@example.org" }, ["send mail dev confirm"]],
  [{ target: "ann@example.com" }, []],
  [{ target: "shop.orders" }, ["query shop dev allow"]],
  [{ target: "git push origin" }, ["run git dev allow"]],
  [{ find: "STAFF files.read" }, ["read homes staff allow"]],
  [{ find: '"/srv/web/docs/a b.md" docs' }, ["read docs dev allow", "read docs temp deny"]],
])("%j", async (query, expected) => {
  expect(await claimsFor(query)).toEqual(expected);
});

test("a deny rule shows only on the tools that it can fire on, with a call that it stops", async () => {
  expect(await claimsFor({}, "denies")).toEqual([
    "read no-temps temp deny",
    "run no-force-push deny",
    "refund not-bob bob deny",
    "refund main approval",
  ]);
  expect((await list({ find: "no-force-push" })).tools.map(({ name }) => name)).toEqual(["run"]);
});

test("a server that observes is open to someone with no role", async () => {
  const [{ observed }] = (await list({ tool: "look" })).tools;
  expect(observed).toMatchObject({
    except: ["pilot"],
    claims: [{ answer: "allow", reason: { code: "observed" } }],
  });
});

test("tools and their rules come a page at a time, and none is left out", async () => {
  const { tools } = await list({ find: "crowd" });
  expect(tools.map(({ name }) => name).sort()).toEqual(many(60, (n) => `t${n}`).sort());
  const [{ rules, position, nextRule }] = tools;
  const [rest, ...others] = (await list({ from: position, fromRule: nextRule })).tools;
  expect([rules.length, rest.nextRule, others]).toEqual([20, undefined, []]);
  expect([...rules, ...rest.rules].map(({ rule }) => rule.id)).toEqual(many(25, (n) => `crowd-${n}`));
});

test("policy who prints every claim of a folder, as its own Rego decides it", async () => {
  const folder = tempFolder({ "octroi/data.yaml": stringify(settings, { aliasDuplicateObjects: false }) });
  cpSync(new URL("../../bundles/pack/mcp", import.meta.url), `${folder}/mcp`, { recursive: true });
  const own = 'package mcp.authz\n\ndeny contains "Frozen." if "team-24" in input.subject.roles\n';
  writeFileSync(`${folder}/mcp/authz/own.rego`, own);
  const { stdout, stderr } = await octroi(["policy", "who", folder, "--tool", "crowd/t7"]);
  expect(stdout).toMatch(
    /^crowd\/t7 \(read\)\n {2}team-0 may, by the grant crowd-0\n {4}for example: t7 {}\n/,
  );
  expect(stdout).toMatch(/team-24 may not, despite the grant crowd-24\n.*\n {4}answer: Frozen.\n$/);
  expect(stderr).toContain("own Rego");
});
