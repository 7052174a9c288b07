import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { buildBundle } from "../../server/authoring/build/build.js";
import { readPolicyFolder } from "../../server/authoring/build/folder.js";
import { trust } from "../../server/bundle/keys.js";
import { loadOptions } from "../../server/cli/serve/configuration.js";
import { loadRevision } from "../../server/control/revision.js";
import { inputSchema } from "../../server/authoring/warnings/input-schema.js";
import { readSettingsFile } from "../support/settings.js";
import { parseCasesFile } from "../../server/authoring/cases/file.js";
import { packBundle, testKey } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { octroi } from "../support/service.js";

const text = { type: "string" };
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const file = (from) => ({ type: "file", from });
const TOOLS = {
  read_file: {
    capability: "read",
    kind: "read",
    labels: ["private"],
    schema: object({ path: text }),
    targets: [file("/path")],
  },
  scale: {
    capability: "ops",
    kind: "write",
    schema: object({ env: { enum: ["dev", "prod"] }, count: { type: "integer" } }),
  },
  status: {
    capability: "status",
    kind: "read",
    schema: object({ team: text, tags: { type: "array", items: text } }),
  },
};
const READ = { id: "read", roles: ["developer"], capabilities: ["read"], paths: ["/srv"] };
const OPS = { id: "ops", roles: ["developer"], capabilities: ["ops"] };
const STATUS = { id: "status", roles: ["developer"], capabilities: ["status"] };
const SHELL = {
  run: {
    capability: "run",
    kind: "write",
    schema: object({ command: text }),
    targets: [{ type: "command", from: "/command" }],
  },
};
const RUN = { ...READ, id: "run", capabilities: ["run"] };
const approval = { roles: ["lead"] };
const budget = { calls: 5, per: "1h" };

const yamlOf = ({ tools, server, grants = [READ], ...rest }) =>
  stringify(
    { servers: { s: { owner: "o", ...server, tools: { ...TOOLS, ...tools } } }, grants, ...rest },
    { aliasDuplicateObjects: false },
  );
const codesIn = (warnings) => warnings.map((warning) => /\[(\w+)\]$/.exec(warning)?.[1] ?? warning);
const warningsOf = async (yaml) => (await readSettingsFile(yaml)).warnings;

const denying = (rule) => ({ denies: [{ id: "d", ...rule }] });
const when = (grant, conditions) => ({ grants: [{ ...grant, when: conditions }] });
const both = (first, second) => ({ grants: [first, { ...second, id: "second" }] });
const taking = (properties, name = "act", more = {}) => ({
  tools: { [name]: { ...TOOLS.read_file, schema: object({ path: text, ...properties }), ...more } },
});

const granting = (name, properties, targets, grant, rest) => ({
  tools: { [name]: { capability: "own", kind: "read", schema: object(properties), targets } },
  grants: [{ id: "own", roles: ["developer"], capabilities: ["own"], ...grant }],
  ...rest,
});
const limiting = (name, argument, condition, more) =>
  granting(name, { [argument]: text, ...more }, [], { when: { [`/${argument}`]: condition } });
const shell = (commands, more, target) =>
  granting("run", { command: text, ...more }, [{ type: "command", from: "/command", ...target }], {
    commands,
    paths: ["/srv"],
  });
const querying = (name, more) =>
  granting(name, { sql: text, ...more }, [{ type: "sql", from: "/sql" }], { tables: ["public.*"] });
function masking(rule, grant, email = "confidential") {
  const { tools, grants } = querying("query");
  return {
    tools: { query: { ...tools.query, result: { fields: { email } } } },
    grants: [{ ...grants[0], ...grant }],
    classification: rule ? [{ sensitivity: "confidential", ...rule }] : [],
  };
}
const destroying = (kinds) => ({
  tools: { drop: { capability: "ops", kind: "destructive" } },
  grants: [OPS],
  ...denying({ roles: ["contractor"], kinds }),
});

const WARNED = {
  weak_condition: [
    limiting("send_mail", "to", { glob: "*@acme.example" }),
    limiting("send_mail", "to", { regex: ".*@acme\\.example" }),
    limiting("fetch", "url", { glob: "https://*.acme.example/*" }),
    limiting("fetch", "url", { not_glob: "*evil*" }),
    limiting("run", "command", { glob: "git *" }),
    limiting("open", "path", { glob: "/srv/*" }),
    limiting("search", "q", { glob: "*org:acme*" }),
    limiting("kubectl_get", "resourceType", { not_in: ["secrets"] }),
    limiting("kubectl_get", "namespace", { not_in: ["production"] }),
    limiting("get", "repository", { glob: "acme*" }),
    limiting("lookup", "domain", { glob: "*acme.example" }),
    limiting("push", "branch", { not_in: ["main"] }),
    limiting("get", "repo", { not_in: ["payroll"], ignore_case: false }),
    denying({ capabilities: ["read"], when: { "/path": { glob: "/srv/hr/*", ignore_case: true } } }),
  ],
  open_scope: [
    limiting("get", "namespace", { in: ["staging"] }, { allNamespaces: { type: "boolean" } }),
    limiting("get", "namespace", { in: ["staging"] }, { context: text }),
    limiting("search", "owner", { in: ["acme"] }, { query: text }),
    limiting("apply", "namespace", { in: ["staging"] }, { manifest: text }),
    limiting("get", "owner", { in: ["acme"] }, { repo: text }),
    limiting("fork", "owner", { in: ["acme"] }, { organization: text }),
    granting("send", { to: text, raw: text }, [{ type: "email", from: "/to" }], {
      recipients: ["*@a.example"],
    }),
    querying("query", { database: text }),
    querying("query", { project_id: text }),
    shell(["ls"], { env: { type: "object", additionalProperties: text } }),
    shell(["ls"], { cwd: text }),
  ],
  narrow_deny: [
    destroying(["write"]),
    denying({
      capabilities: ["status"],
      when: { "/team": { in: ["prod"] }, "/tags": { glob: "production*" } },
    }),
  ],
  any_command: ["*", "python3", "node -e ...", "git ...", "npm exec ...", "/usr/bin/xargs ..."].map((entry) =>
    shell([entry]),
  ),
  undescribed_program: [shell(["wget ..."])],
  sql_dialect: [querying("mysql_query"), querying("sqlite_read")],
  unclassified_field: [
    masking(),
    masking({ columns: ["public.users.phone"] }),
    masking({ columns: ["hr.staff.email"] }),
    masking({ columns: ["public.users.email"] }, {}, "critical"),
    masking({ tables: ["public.users"] }),
  ],
  similar_role: [
    ...["developers", "Developers", "develper", "devleoper"].map((role) =>
      denying({ roles: [role], kinds: ["write"] }),
    ),
    denying({ kinds: ["write"], except_roles: ["develloper"] }),
    { server: { enforce_for: ["developers"] } },
    { server: { enforce_for: ["Developer"] } },
  ],
  literal_wildcard: [
    denying({ subjects: ["ext-*"] }),
    denying({ roles: ["*"] }),
    when(STATUS, { "/team": { not_in: ["prod-*"] } }),
    when(STATUS, { "/team": { in: ["*"] } }),
  ],
  pattern_syntax: [
    when(STATUS, { "/team": { not_glob: "^prod" } }),
    when(STATUS, { "/team": { regex: "prod-*" } }),
  ],
  impossible_value: [
    when(OPS, { "/env": { not_in: ["production"] } }),
    when(OPS, { "/env": { in: ["Prod"] } }),
    when(OPS, { "/count": { in: ["1"] } }),
    when(STATUS, { "/tags": { in: [1] } }),
    denying({ capabilities: ["ops"], when: { "/env": { min: 1 } } }),
  ],
  missing_argument: [
    when({ ...OPS, capabilities: ["ops", "status"] }, { "/env": { in: ["dev"] } }),
    { grants: [{ ...OPS, capabilities: ["ops", "status"], budget: { sum: "/count", max: 1, per: "1h" } }] },
  ],
  never_fires: [
    denying({ commands: ["rm"] }),
    denying({ capabilities: ["read"], kinds: ["write"] }),
    denying({ roles: ["x"], except_roles: ["x"] }),
    denying({ kinds: ["destructive"] }),
  ],
  cancelled_restriction: [
    {
      tools: SHELL,
      ...both({ ...RUN, commands: ["ops ..."] }, { ...RUN, commands: ["ops deploy"], approval }),
    },
    both(READ, { ...READ, paths: ["/srv/prod", "/etc/app"], approval }),
    both({ ...OPS, approval, when: { "/env": { in: ["prod"] } } }, OPS),
    both({ ...OPS, when: { "/count": { max: 9 } } }, { ...OPS, approval, when: { "/count": { max: 5 } } }),
    both(OPS, { ...OPS, budget }),
    both(OPS, { ...OPS, confirm: true }),
    both({ ...OPS, unless_labels: ["private"] }, OPS),
    both({ ...READ, paths: ["/home/*"] }, { ...READ, paths: ["/home/{subject}"], approval }),
    both(
      { ...OPS, when: { "/count": { not_in: [7] } } },
      { ...OPS, approval, when: { "/count": { max: 5 } } },
    ),
  ],
  covers_nothing: [
    { tools: SHELL, grants: [RUN] },
    { grants: [{ ...READ, paths: undefined }] },
    { classification: [{ paths: ["/srv"], sensitivity: "confidential" }] },
    denying({ roles: ["developer"], kinds: ["read"] }),
  ],
  unused_restriction: [
    { grants: [{ ...READ, hosts: ["example.com"] }] },
    { classification: [{ paths: ["/srv/hr"], sensitivity: "internal" }] },
    { classification: [{ tables: ["hr.pay"], sensitivity: "critical" }] },
  ],
  untargeted_argument: [
    ...["destination", "outputPath", "filename", "callback_url", "bcc", "cmd", "script", "sql", "host"].map(
      (name) => taking({ [name]: text }),
    ),
    taking({ to: { type: "array", items: text } }, "send_message"),
    taking({ attachments: { type: "array", items: text } }),
    taking({ where: { type: "string", format: "uri" } }),
    taking({ edits: { type: "array", items: object({ path: text }) } }),
    taking({ backup_dir: { anyOf: [text, { type: "null" }] } }),
  ],
  default_schema: [
    taking({ sql: text }, "act", {
      targets: [file("/path"), { type: "sql", from: "/sql", dialect: "mysql" }],
    }),
  ],
  observe_only: [{ server: { mode: "observe" } }],
};

test.each(
  Object.entries(WARNED).flatMap(([code, all]) => all.map((settings, index) => [code, index, settings])),
)("%s %i", async (code, _, settings) => {
  const warnings = await warningsOf(yamlOf(settings));
  expect(codesIn(warnings)).toEqual([code]);
  expect(warnings[0]).toMatch(/^line \d+: \S+: .*\. [A-Z].*\. \[/);
});

test("a finding is an error only if it lets more through", async () => {
  const warned = {};
  for (const [code, all] of Object.entries(WARNED)) {
    for (const [index, settings] of all.entries())
      if ((await readSettingsFile(yamlOf(settings))).errors.length === 0) (warned[code] ??= []).push(index);
  }
  expect(warned).toEqual({
    observe_only: [0],
    covers_nothing: [0, 1, 2, 3],
    missing_argument: [0, 1],
    never_fires: [3],
    similar_role: [4],
    literal_wildcard: [3],
    pattern_syntax: [1],
    impossible_value: [1, 2, 3],
  });
});

test.each([
  {},
  denying({ roles: ["contractor"] }),
  denying({ roles: ["Developer"], kinds: ["write"] }),
  masking({ columns: ["Public.Users.EMAIL"] }),
  masking({ columns: ["public.users.email"], sensitivity: "critical" }),
  masking({ tables: ["public.users"] }, { tables: ["public.users"], max_sensitivity: "confidential" }),
  masking(undefined, { max_sensitivity: "confidential" }),
  destroying(["write", "destructive"]),
  shell(
    ["git status", "python3 -m pytest ...", "node --version", "npm run ..."],
    { cwd: text },
    { cwd: "/cwd" },
  ),
  querying("query", { database: { const: "shop" } }),
  limiting("get", "repository", { glob: "acme/*" }),
  { ...shell(["bat ..."]), programs: { bat: { operands: "read..." } } },
  limiting("kubectl_get", "resourceType", { in: ["pods"] }),
  limiting("get", "repo", { not_in: ["payroll"] }),
  limiting("push", "branch", { glob: "agent/*", not_glob: "*..*" }),
  limiting("send_mail", "to", { regex: "[a-z.]+@acme\\.example" }),
  denying({ capabilities: ["read"], when: { "/path": { glob: "*.exe" } } }),
  {
    grants: [{ ...READ, roles: ["team-a", "tier1", "editor"] }],
    ...denying({ roles: ["team-b", "tier2", "auditor"] }),
  },
  when(OPS, { "/env": { in: ["Prod"], ignore_case: true }, "/count": { in: [1] } }),
  when(STATUS, { "/team": { not_in: ["*", "all"], not_glob: "*..*" } }),
  when({ ...OPS, capabilities: ["ops", "status"] }, { "/env": { in: ["dev"], optional: true } }),
  both({ ...READ, paths: ["/srv/drafts"] }, { ...READ, approval }),
  both(READ, { ...READ, approval, max_sensitivity: "critical" }),
  both(READ, { ...READ, approval, roles: ["intern"] }),
  both({ ...OPS, when: { "/count": { max: 5 } } }, { ...OPS, approval }),
  both({ ...OPS, hours: { zone: "UTC", to: "17:00" } }, { ...OPS, approval }),
  both({ ...OPS, budget }, OPS),
  ...[["gh api"], ["gh api", "npm run ..."]].map((commands) => ({
    tools: SHELL,
    ...both(
      { ...RUN, paths: ["/srv"], commands },
      { ...RUN, paths: ["/srv"], commands: ["gh api ..."], approval },
    ),
  })),
  {
    tools: { save: { ...TOOLS.read_file, kind: "write" } },
    grants: [{ ...READ, paths: undefined, write_paths: ["/srv"] }],
  },
  { tools: SHELL, ...both({ ...RUN, commands: ["ls"] }, { ...RUN, commands: ["*"], approval }) },
  both({ ...OPS, unless_labels: ["private"] }, { ...OPS, approval }),
  taking({ country_code: text, xpath: text, content: text, profile: text, command: { enum: ["start"] } }),
  taking({ url: text }, "act", { capability: "granted.to.nobody" }),
  {
    ...taking({ url: text }),
    grants: [{ ...READ, when: { "/url": { glob: "https://a.example/*", optional: true } } }],
  },
])("sound settings %# have no warning", async (settings) => {
  expect(await warningsOf(yamlOf(settings))).toEqual([]);
});

describe("accepting a warning", () => {
  const observing = (lines) => yamlOf({ server: { mode: "observe" } }).replace("    mode: observe", lines);
  const ACCEPT = "# octroi-accept observe_only: until March";

  test.each([
    [`    mode: observe ${ACCEPT}`, []],
    [`    ${ACCEPT}\r\n    # More.\r\n    mode: observe`, []],
    [
      "    mode: observe # octroi-accept observe_only:",
      ["observe_only", expect.stringContaining("accepts nothing")],
    ],
    [`    mode: enforce ${ACCEPT}`, [expect.stringContaining("line 4 has no observe_only finding")]],
    [`    description: |\n      ${ACCEPT}\n    mode: observe`, ["observe_only"]],
  ])("%j", async (lines, codes) => {
    expect(codesIn(await warningsOf(observing(lines)))).toEqual(codes);
  });

  const ALLOW = { "a.rego": "package mcp.authz\n\nallow := true\n" };

  test("--strict writes no bundle while one remains", async () => {
    const cwd = tempFolder({ ...ALLOW, "octroi/data.yaml": observing("    mode: observe") });
    const run = await octroi(
      ["bundle", "build", ".", "--strict", "--key", testKey().privateFile, "-o", "out"],
      { cwd },
    );
    expect(run).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/observe_only.*--strict/s),
    });
  });
});

test("Rego that can never deny is an error with its line", async () => {
  const folder = tempFolder({
    "octroi/data.yaml": yamlOf({}),
    "authz.rego": [
      "package mcp.authz",
      "allow if count(deny | data.lib.deny) == 0",
      'deny contains "a" if input.subject.role == "x"',
      'deny contains "b" if { some target in input.targets; target.file == "x" }',
      'deny contains "c" if input.action.arguments.pth',
      'deny contains "d" if { input.subject.properties.team; input.action.arguments.path; input.user.role }',
      'denies contains "e" if input.tool',
      'deny contains "f" if input.ip # octroi-accept unknown_input: sent through the OPA API',
    ].join("\n"),
    "lib.rego": 'package lib\ndeny contains "g" if {\n  denied := input.usr\n  denied\n}\n',
    "freeze.rego": 'package mcp.freeze\n\n# deny contains "no" if true\ndeny contains "h" if input.tool\n',
    "billing.rego": "package billing\n\n# METADATA\n# entrypoint: true\ndeny if input.invoice\n",
  });
  const { errors } = await buildBundle(await readPolicyFolder(folder), testKey().privateKey, {});
  expect(errors.map((error) => error.replace(/\. .*/, ""))).toEqual([
    "authz.rego, line 3: input.subject.role is never in the input",
    "authz.rego, line 4: target.file is never in the input",
    "authz.rego, line 5: input.action.arguments.pth is never in the input",
    "authz.rego, line 7: nothing reads mcp.authz.denies, so it denies nothing",
    "freeze.rego, line 4: nothing reads mcp.freeze.deny, so it denies nothing",
    "lib.rego, line 3: input.usr is never in the input",
  ]);
});

test("the input's schema has every fact that the pack's cases derive", async () => {
  const read = (name) => readFileSync(join(repository, "test/pack/tools", name), "utf8");
  const revision = await loadRevision(
    packBundle(read("data.yaml")),
    loadOptions([trust(testKey().privateKey)]),
  );
  revision.release();
  const cases = parseCasesFile("cases", read("tools.cases.yaml"));
  const targets = cases.flatMap(({ call }) => revision.manifest.admit(call).targets ?? []);
  expect(new Set(targets.map(({ type }) => type))).toEqual(
    new Set(["command", "email", "file", "sql", "url"]),
  );
  const known = inputSchema().properties.targets.items.properties;
  expect(targets.flatMap(Object.keys).filter((fact) => !(fact in known))).toEqual([]);
});
