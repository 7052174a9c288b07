import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { parse } from "yaml";
import { examineSettings } from "../../server/manifest/examine.js";
import { describeProblem } from "../../server/manifest/problem.js";
import { settingsJsonSchema } from "../../server/manifest/schema.js";
import { readSettings } from "../../server/manifest/settings.js";
import { oneTool, read } from "./fixtures.js";

async function warningsOf(settings) {
  const { errors, warnings } = await examineSettings(settings);
  expect(errors).toEqual([]);
  return warnings.map(describeProblem);
}

const schema = { properties: { path: { type: "string" } } };
const usual = { id: "g", roles: ["r"], capabilities: ["c"] };
const granting = (grant) => oneTool({ schema }, { grants: [{ ...usual, ...grant }] });
const denying = (deny) => oneTool({ schema }, { denies: [{ id: "d", ...deny }] });
const typed = (path) => oneTool({ schema: { properties: { path } } });
const TOOL = "servers.s.tools.t";

test.each([
  [{ server: {} }, "server: unknown key"],
  [{ servers: null }, "servers: is required"],
  [oneTool({ target: [] }), `${TOOL}.target: unknown key`],
  [oneTool({ kind: undefined }), `${TOOL}.kind: is required`],
  [oneTool({}, { server: { owner: undefined } }), `${TOOL}.owner: is required, here or on the server`],
  [oneTool({}, { server: { root: "srv" } }), "servers.s.root: must be an absolute path"],
  [
    oneTool({}, { server: { resources: { "/a": {} } } }),
    'servers.s.resources["/a"]: must be an absolute URL',
  ],
  [oneTool({ dedupe: 60 }), `${TOOL}.dedupe: expected a duration`],
  [oneTool({ pin: "abc" }), `${TOOL}.pin: expected sha256:`],
  [
    oneTool({ schema, targets: [{ type: "file", from: "path" }] }),
    "targets[0].from: expected a JSON Pointer",
  ],
  [
    oneTool({ schema, targets: [{ type: "file", from: "/pth" }] }),
    'from: the schema of "t" has no argument "/pth"',
  ],
  [oneTool({ schema, targets: [{ type: "file", from: "/path/x" }] }), 'has no argument "/path/x"'],
  [oneTool({ schema, secret_arguments: ["token"] }), `${TOOL}.secret_arguments[0]: the schema of "t" has no`],
  [
    oneTool({ schema: { $schema: "http://json-schema.org/draft-03/schema#" } }),
    "schema.$schema: expected draft-07",
  ],
  [typed({ type: "text" }), `${TOOL}.schema.properties.path.type: must be`],
  [typed({ maxLenght: 5 }), `${TOOL}.schema.properties.path.maxLenght: is no keyword`],
  [typed({ pattern: "(?=a)" }), "path.pattern: error parsing regexp"],
  [typed({ pattern: "^(?=a)b|c" }), "look-ahead only right after a leading ^"],
  [typed({ pattern: "^(?=a" }), "path.pattern: missing closing )"],
  [typed({ $ref: "https://example.com/schema" }), "path.$ref: must point at a part of this schema"],
  [typed({ $ref: "#/$defs/missing" }), "path.$ref: must point at a part of this schema"],
  [typed({ $async: true }), "path.$async: is not supported"],
  [granting({ capabilities: ["c", "d"] }), 'grants[0].capabilities[1]: no tool has the capability "d"'],
  [granting({ roles: [] }), "grants[0].roles: must list at least one"],
  [granting({ paths: ["/a/../b"] }), "grants[0].paths[0]: write it as /b"],
  [granting({ paths: ["/a/**.md"] }), "paths[0]: ** must be a whole segment"],
  [granting({ paths: ["**/.env"] }), "paths[0]: must start with /, as in /**/.env"],
  [granting({ paths: ["/a/{user}"] }), "paths[0]: the placeholders are"],
  [granting({ write_paths: ["/a/{home}"] }), "write_paths[0]: the placeholders are"],
  [granting({ except_write_paths: ["~/.ssh"] }), 'write it as "{home}/.ssh"'],
  [granting({ paths: ["{home}//a"] }), "paths[0]: write it as {home}/a"],
  [granting({ when: { "/path": { regex: "a)|(b" } } }), "regex: error parsing"],
  [granting({ when: { "/path": { regex: "\\Qa" } } }), "regex: error parsing"],
  [granting({ when: { "/path": { regex: "{subject}/.*" } } }), "regex: takes no placeholder"],
  [granting({ when: { "/path": { optional: true } } }), "needs in, not_in"],
  [granting({ when: { "/path/*": { in: ["a"] } } }), 'has no argument "/path/*"'],
  [granting({ hosts: ["example.com/api"] }), "hosts[0]: expected a host"],
  [granting({ hosts: ["*example.com"] }), "hosts[0]: expected a host"],
  [granting({ hosts: ["*.bücher.example"] }), "hosts[0]: write the host as *.xn--bcher-kva.example"],
  [granting({ hosts: ["127.1"] }), "hosts[0]: write the host as 127.0.0.1"],
  [granting({ hosts: ["*.corp.internal"] }), "hosts[0]: a wildcard never grants private hosts"],
  [granting({ tables: ["orders"] }), "tables[0]: expected schema.table"],
  ...['public."Pay"', "public. pay", "public.pay\u00a0"].map((table) => [
    { classification: [{ tables: [table], sensitivity: "critical" }] },
    "classification[0].tables[0]: write one name",
  ]),
  [granting({ hours: { zone: "Europe/Pariss" } }), "grants[0].hours.zone: no such time zone"],
  [granting({ hours: { zone: "Europe/PARIS" } }), "hours.zone: write it as Europe/Paris"],
  [granting({ hours: { zone: "UTC", from: 420 } }), "hours.from: expected a time of day"],
  [granting({ hours: { zone: "UTC", from: "7:00", to: "07:00" } }), "hours: from equals to"],
  [granting({ hours: { zone: "UTC", days: ["mon-fri"] } }), "hours.days[0]: expected mon"],
  [granting({ when: { "/pth": { max: 1 } } }), 'grants[0].when["/pth"]: the schema of "t" has no'],
  [granting({ when: { "/path": { maximum: 1 } } }), 'when["/path"].maximum: unknown key'],
  [granting({ when: { "/path": {} } }), 'when["/path"]: needs in'],
  [granting({ when: { "/path": { glob: "{a,b}" } } }), "glob: only * and ? are special"],
  [granting({ budget: { calls: 1, max: 2, per: "1h" } }), "budget: expected {calls, per} or"],
  [granting({ budget: { sum: "/cents", max: 2, per: "1h" } }), "budget.sum: the schema"],
  [oneTool({}, { grants: [usual, usual] }), 'grants[1].id: "g" is used twice'],
  [denying({ servers: ["z"] }), 'denies[0].servers[0]: no server is named "z"'],
  [denying({ capabilities: ["z"] }), "denies[0].capabilities[0]: no tool has"],
  [denying({ kinds: ["write"], when: { "/path": { in: ["a"] } } }), 'no schema has the argument "/path"'],
  [{ classification: [{ sensitivity: "critical" }] }, "classification[0]: needs paths or tables"],
  [{ screen: { patterns: [{ name: "n", pattern: "(" }] } }, "screen.patterns[0].pattern: error parsing"],
])("a fault is named with its place (%#)", async (settings, message) => {
  await expect(read(settings)).rejects.toMatchObject({
    kind: "invalid",
    code: "invalid_settings",
    message: expect.stringContaining(message),
  });
});

test.each(["UTC", "Asia/Kolkata", "America/Argentina/Buenos_Aires", "Etc/GMT+5", "EST5EDT"])(
  "%s is a zone",
  async (zone) => {
    expect(await warningsOf(granting({ hours: { zone } }))).toEqual([]);
  },
);

test("a writing tool that nothing limits gets a warning", async () => {
  const shell = (tool, grant) =>
    warningsOf(oneTool({ kind: "write", schema, ...tool }, { grants: [{ ...usual, ...grant }] }));
  expect(await shell()).toEqual([
    `${TOOL}: a write tool takes free-form text (/path) that no target or condition limits`,
  ]);
  for (const limited of [
    shell({ targets: [{ type: "file", from: "/path" }] }),
    shell({ schema: { properties: { path: { type: "string", enum: ["a"] } } } }),
    shell({}, { when: { "/path": { in: ["a"] } } }),
  ]) {
    expect(await limited).toEqual([]);
  }
});

test("so does a reading tool whose grant lists folders that no target is held to", async () => {
  expect(await warningsOf(granting({ paths: ["/srv"] }))).toEqual([
    expect.stringMatching("no target or condition"),
  ]);
});

test("a label that no tool leaves gets a warning", async () => {
  expect(await warningsOf(granting({ unless_labels: ["privat"] }))).toEqual([
    expect.stringMatching("never closes"),
  ]);
});

test("an entry carries what the service needs", async () => {
  const tool = { schema, owner: "own", dedupe: "60s", labels: ["l"], secret_arguments: ["path", "/path"] };
  const grant = { ...usual, unless_labels: ["l"], budget: { calls: 1, per: "1h" } };
  const screen = { patterns: [{ name: "badge", pattern: "B-\\d+" }], canaries: ["planted-value"] };
  const settings = await read(
    oneTool(
      { ...tool, result: { fields: { pay: "critical" } } },
      { grants: [grant], screen, label_window: "5m" },
    ),
  );
  const listed = {
    server: "s",
    method: "tools/call",
    name: "t",
    capability: "c",
    kind: "read",
    owner: "own",
  };
  expect(settings).toMatchObject({
    secrets: screen,
    labelWindowMs: 300_000,
    manifest: { labels: ["l"] },
  });
  expect(settings.manifest.find("s", "tools/call", "t")).toEqual({
    ...listed,
    pins: [],
    secretArguments: [["path"], ["path"]],
    allowMasks: false,
    dedupeMs: 60_000,
    labels: ["l"],
    gatedByLabels: true,
    namesFiles: false,
    result: { maxBytes: 262_144, fields: { pay: "critical" } },
  });
});

test("a bundle with no servers has no manifest, and its data is left alone", async () => {
  const data = '{"limits":{"n":1.0}}';
  expect(await readSettings(data)).toEqual({
    secrets: { patterns: [], canaries: [], columns: [] },
    labelWindowMs: 3_600_000,
    policyData: data,
  });
});

test("the index is added without respelling a number, and no bundle may bring its own", async () => {
  const data = `{"big":9007199254740993,"octroi":${JSON.stringify(granting({}))}}`;
  const { policyData } = await readSettings(data);
  expect(policyData).toContain('"big":9007199254740993');
  expect(JSON.parse(policyData).octroi_index.grants).toEqual({ c: { r: [0] } });
  await expect(readSettings('{"octroi\\u005findex":{}}')).rejects.toThrow("octroi_index is the service's");
});

test("other work goes on while schemas are compiled", async () => {
  const tools = Object.fromEntries(
    Array.from({ length: 50 }, (_, n) => [
      `t${n}`,
      { capability: "c", kind: "read", schema: { maxProperties: n } },
    ]),
  );
  let turns = 0;
  let pending = setImmediate(function count() {
    turns += 1;
    pending = setImmediate(count);
  });
  await read(oneTool({}, { server: { tools } }));
  clearImmediate(pending);
  expect(turns).toBeGreaterThanOrEqual(49);
});

test("the JSON Schema for editors takes sound settings and finds a misspelled key", () => {
  const validate = new Ajv({ strict: false }).compile(settingsJsonSchema());
  expect(validate(parse(readFileSync(new URL("../pack/cases/data.yaml", import.meta.url), "utf8")))).toBe(
    true,
  );
  expect(validate(granting({ host: [] }))).toBe(false);
});
