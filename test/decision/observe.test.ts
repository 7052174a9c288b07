// What `mode: observe` waives and what it keeps, also for bundles that a release stored with its own pack.
import { packBundle } from "../support/bundles.js";
import { releaseOf } from "../support/release.js";
import { startService } from "../support/service.js";

const pin = (digit) => `sha256:${digit.repeat(64)}`;
const tool = (capability, kind, type, more) => ({
  capability,
  kind,
  schema: { properties: { it: { type: "string" } } },
  targets: [{ type, from: "/it" }],
  ...more,
});
const settings = {
  servers: {
    s: {
      owner: "platform",
      root: "/srv",
      mode: "observe",
      enforce_for: ["intern"],
      tools: {
        read: tool("read", "read", "file", { pin: pin("a") }),
        write: tool("write", "write", "file", { targets: [{ type: "file", from: "/it", recursive: false }] }),
        drop: tool("drop", "write", "file"),
        shell: tool("shell", "write", "command"),
        query: tool("query", "read", "sql"),
        account: tool("account", "read", "tenant"),
      },
    },
  },
  grants: [
    { id: "hr", roles: ["hr"], capabilities: ["read"], paths: ["/srv/hr"], max_sensitivity: "critical" },
    {
      id: "held",
      roles: ["hr"],
      capabilities: ["write"],
      paths: ["/srv/hr"],
      max_sensitivity: "critical",
      approval: { roles: ["lead"] },
    },
    {
      id: "edits",
      roles: ["editor"],
      capabilities: ["write"],
      paths: ["/srv"],
      except_write_paths: ["/**/.git"],
    },
  ],
  denies: [
    { id: "contractors", roles: ["contractor"], kinds: ["write"] },
    { id: "drops", capabilities: ["drop"], approval: { roles: ["lead"] } },
    { id: "no-shred", capabilities: ["shell"], commands: ["shred", "rm -rf"] },
  ],
  classification: [{ paths: ["/srv/hr"], tables: ["public.pay", "hr.*"], sensitivity: "critical" }],
};

const call = (role, name, it, more) => ({
  subject: { id: "u", roles: [role], tenant: "acme" },
  action: { name, arguments: { it }, ...more },
  environment: { server: "s" },
});

const CASES = [
  ["no grant", call("r", "read", "a"), "observed no_grant"],
  ["no listing", call("r", "new", "a"), "observed unknown_tool"],
  ["a changed definition", call("r", "read", "a", { pin: pin("b") }), "observed unknown_tool"],
  ["a command with no grant", call("r", "shell", "make all"), "observed no_grant"],
  ["a role that is enforced, in another case", call("Intern", "read", "a"), "no_grant"],
  ["a deny rule", call("contractor", "write", "a"), "denied"],
  ["a deny rule's role in another case", call("CONTRACTOR", "write", "a"), "denied"],
  ["a deny rule and no listing", call("contractor", "new", "a"), "denied"],
  ["a deny rule with an approval", call("r", "drop", "a"), "approval_required"],
  ["a deny rule and an unreadable command", call("r", "shell", "$x file"), "denied"],
  ["a deny rule's options in another spelling", call("r", "shell", "rm --force -R a"), "denied"],
  ["classified data", call("r", "read", "hr/pay"), "too_sensitive no_grant"],
  [
    "classified data and a changed definition",
    call("r", "read", "hr/pay", { pin: pin("b") }),
    "too_sensitive no_grant",
  ],
  ["classified data and no listing", call("r", "new", [{ in: "file:///srv/%68r/pay" }]), "too_sensitive"],
  ["classified data and an undescribed program", call("r", "shell", "less hr/pay"), "too_sensitive"],
  [
    "classified data as a resource",
    call("r", "file:///srv/hr/pay", "", { method: "resources/read" }),
    "too_sensitive",
  ],
  [
    "a statement that no grant could cover",
    call("r", "query", "copy payments to stdout"),
    "observed no_grant",
  ],
  ["such a statement on a classified table", call("r", "query", 'COPY "Pay" TO stdout'), "too_sensitive"],
  ["such a statement on a classified schema", call("r", "query", "drop table hr.reviews"), "too_sensitive"],
  [
    "a classified table in a function's text",
    call("r", "query", "select query_to_xml('table pay', true, true, '')"),
    "too_sensitive",
  ],
  ...[
    "select query_to_xml('table p' || 'ay', true, true, '')",
    "select database_to_xml(true, true, '')",
    "do $$ begin execute 'drop table p' || 'ay'; end $$",
    'copy U&"p\\0061y" to stdout',
  ].map((sql) => [`a name that is built, in ${sql}`, call("r", "query", sql), "too_sensitive"]),
  ["classified data and its grant", call("hr", "read", "hr/pay"), "granted"],
  ["a grant with an approval", call("hr", "write", "hr/pay"), "approval_required"],
  ["a path that is closed to writes", call("editor", "write", "a/.git/config"), "no_grant"],
  ["arguments that hide their target", call("r", "read", ["hr/pay", 1]), "invalid_arguments"],
  ["a path that can't be read safely", call("r", "read", "hr\\pay"), "invalid_target"],
  ["another tenant", call("r", "account", "globex"), "cross_tenant"],
];

const OWN_RULE =
  'package mcp.authz\n\ndeny contains "Not that." if input.action.arguments.it == "/srv/own"\n';

describe.each([
  ["today's pack", false, true],
  ["a release's pack", true, false],
  ["a release's pack and a rule of its own", true, true],
])("with %s", (_, isStored, hasOwnRule) => {
  let service;
  beforeAll(async () => {
    const files = hasOwnRule ? { "mcp/authz/own.rego": OWN_RULE } : {};
    if (!isStored) return (service = await startService({ bundle: packBundle(settings, { files }) }));
    const release = await releaseOf();
    const old = await release.start({ bundle: packBundle(settings, { files, from: release.folder }) });
    await old.stop();
    service = await startService({ databaseUrl: old.databaseUrl });
  }, 120_000);
  afterAll(() => service.stop());

  const own = ["a rule in Rego", call("r", "read", "own"), hasOwnRule ? "denied" : "observed no_grant"];
  test.each([...CASES, own])("%s", async (_, request, codes) => {
    const { allow, reasons } = await service.decide(request);
    expect([reasons.map(({ code }) => code).join(" "), allow]).toEqual([
      codes,
      /^observed|^granted/.test(codes),
    ]);
  });

  test("the tool gets the path that was judged, and so says the record", async () => {
    const decision = await service.decide(call("r", "write", "link/../a"));
    expect(decision.arguments).toEqual({ it: "/srv/a" });
    expect((await service.record(decision.decisionId)).arguments).toEqual({ it: "/srv/a" });
  });
});
