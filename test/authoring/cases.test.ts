import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { trust } from "../../server/bundle/keys.js";
import { loadOptions } from "../../server/cli/serve/configuration.js";
import { loadRevision } from "../../server/control/revision.js";
import { parseCasesFile } from "../../server/authoring/cases/file.js";
import { runCases } from "../../server/authoring/cases/run.js";
import { packBundle, testKey } from "../support/bundles.js";
import { repository, tempFolder, writeFiles } from "../support/files.js";
import { octroi, startService } from "../support/service.js";

const SETTINGS = `
servers:
  bank: &bank
    owner: finance
    tools:
      pay:
        capability: pay
        kind: write
        labels: [paid]
        schema: { type: object, properties: { amount: {}, note: {} } }
      mail: { capability: pay, kind: write, screen_arguments: true, schema: { properties: { note: {} } } }
      tell: { capability: tell, kind: write, schema: { properties: { note: { maxLength: 30 } } } }
    prompts:
      advise: { capability: advise, kind: read }
  trial: { <<: *bank, mode: observe }
grants:
  - { id: clerks, roles: [clerk], capabilities: [pay], budget: { sum: /amount, max: 100, per: 1h } }
  - { id: tellers, roles: [teller], capabilities: [tell] }
  - { id: interns, roles: [intern], capabilities: [pay], approval: { roles: [lead] } }
  - { id: advice, roles: [clerk], capabilities: [advise], hours: { zone: UTC, from: "09:00", to: "17:00" }, unless_labels: [paid] }
`;
const BROKEN_RULE = `package mcp.authz\n\ndeny contains "never" if clash\n\nclash := 1 if input.subject.id == "x"\n\nclash := 2 if input.subject.id == "x"\n`;
const DEFAULTS =
  "defaults: { server: bank, tool: pay, arguments: { amount: 5 }, subject: { id: u-1, roles: [clerk] } }";
const casesOf = (...items) => `${DEFAULTS}\ncases:\n${items.map((item) => `  - { ${item} }\n`).join("")}`;
const INTERN = "subject: { id: u-2, roles: [intern] }";
const GUEST = "subject: { id: u-3 }";

let bundle, revision;
beforeAll(async () => {
  bundle = packBundle(SETTINGS, { files: { "mcp/authz/clash.rego": BROKEN_RULE } });
  revision = await loadRevision(bundle, loadOptions([trust(testKey().privateKey)]));
});
afterAll(() => revision.release());

const run = (text) => runCases(revision, parseCasesFile("a.cases.yaml", text));

test.each([
  ["expect: allow", true],
  ["expect: deny", false],
  ["expect: allow, grant: clerks", true],
  ["expect: allow, grant: interns", false],
  [`expect: approval, ${INTERN}`, true],
  [`expect: approval_required, ${INTERN}`, true],
  [`expect: allow, ${INTERN}`, false],
  [`expect: deny, ${INTERN}`, false],
  ["expect: invalid_arguments, arguments: { other: 1 }", true],
  ["expect: budget_exhausted, arguments: { amount: 101 }", true],
  ["expect: invalid_arguments, arguments: { amount: -1 }", true],
  ["expect: unknown_tool, arguments: { other: 1 }", false],
  ["expect: allow, prompt: advise, arguments: {}", true],
  ["expect: deny, prompt: advise, arguments: {}, time: 2030-01-16T12:00:00-08:00", true],
  ["expect: deny, prompt: advise, arguments: {}, labels: [paid]", true],
  [`expect: deny, server: trial, ${GUEST}`, false],
  [`expect: observed, server: trial, ${GUEST}`, true],
  [`expect: deny, server: trial, enforce: true, ${GUEST}`, true],
  ["expect: deny, subject: { id: x, roles: [clerk] }", false],
  ["expect: policy_error, subject: { id: x, roles: [clerk] }", true],
])("{ %s } passes: %s", async (item, passed) => {
  expect(await run(casesOf(item))).toMatchObject([{ line: 3, passed }]);
});

test.each([
  ["", "line 1: cases: is required"],
  [casesOf("expect: allow", "expected: deny"), "line 4: cases[1].expected: unknown key"],
  [casesOf("name: a"), "line 3: cases[0].expect: is required"],
  [casesOf("expect: allow, tool: a, uri: b"), "line 3: cases[0]: needs exactly one of"],
  [casesOf("expect: allow").replace("roles", "role"), "line 1: defaults.subject.role: unknown key"],
  [casesOf("expect: allow, time: 9am"), "line 3: cases[0].time: expected a time with its zone"],
  [casesOf("expect: allow, expect: deny"), "line 3: the key expect is given twice"],
  [`${casesOf("expect: allow")}---\n${casesOf("expect: deny")}`, "line 4: a second document"],
])("a faulty file is refused: %#", (text, message) => {
  expect(() => parseCasesFile("a.cases.yaml", text)).toThrow(message);
});

test("a file saved on Windows reads the same", () => {
  const text = casesOf("expect: allow", "expect: deny");
  expect(parseCasesFile("a", `\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual(parseCasesFile("a", text));
});

describe("in a folder from init", () => {
  const EXAMPLE = readFileSync(join(repository, "bundles/pack/octroi/data.yaml"), "utf8");
  function folderWith(files) {
    const folder = tempFolder();
    // The pack's Rego tests take most of a build's time, and are run elsewhere.
    cpSync(join(repository, "bundles/pack"), folder, {
      recursive: true,
      filter: (it) => !it.endsWith("_test.rego"),
    });
    return writeFiles(folder, files);
  }
  const build = (cwd) =>
    octroi(["bundle", "build", ".", "--key", testKey().privateFile, "-o", "out"], { cwd });

  test("the example cases pass, and a failure shows the call and both answers", async () => {
    const failing = `cases:\n  - name: guests read\n    server: files\n    tool: read_text_file\n    arguments: { path: /srv/reports/a }\n    ${GUEST}\n    expect: allow\n`;
    const folder = folderWith({ "tests/mine.cases.yml": failing });
    const { code, stdout, stderr } = await octroi(["policy", "test", folder]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
    expect(stdout.split("\n")).toEqual([
      "FAIL tests/mine.cases.yml, line 2: guests read",
      '  call      files read_text_file {"path":"/srv/reports/a"}',
      '  subject   {"id":"u-3"}',
      "  expected  allow",
      "  answer    deny",
      expect.stringMatching(/^ {2}reason {4}\w+: \w/),
      "",
      "5 passed, 1 failed",
      "",
    ]);
    expect(await build(folder)).toMatchObject({ code: 1, stderr: expect.stringContaining("guests read") });
    expect(existsSync(join(folder, "out"))).toBe(false);
  });

  test("the example cases don't stop a build of edited settings, and are left out for other ones", async () => {
    const edited = folderWith({ "octroi/data.yaml": EXAMPLE.replaceAll("/srv/reports", "/data") });
    expect(await build(edited)).toMatchObject({ code: 0, stderr: expect.stringContaining("no longer fit") });
    const replaced = folderWith({
      "octroi/data.yaml": SETTINGS,
      "a.cases.yaml": casesOf("expect: deny, tool: pya"),
    });
    const { code, stdout } = await octroi(["policy", "test", replaced]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/line 3: no rule was tested.*example.cases.yaml is left out.*1 passed, 0 failed/s);
  });
});

describe("with a service", () => {
  let service;
  beforeAll(async () => (service = await startService({ bundle })));
  afterAll(() => service.stop());
  const request = (args, roles = ["clerk"], server = "bank") => ({
    subject: { id: "u-1", roles },
    action: { name: "pay", arguments: args },
    environment: { server },
  });

  test("a dry run spends no budget and leaves no record", async () => {
    const input = JSON.stringify(request({ amount: 100 }));
    const { stdout } = await service.cli(["decide", "--dry-run", "-"], { input });
    expect(stdout).toMatch(/^would allow \(dry run/);
    expect((await service.ok("GET", "/v1/decisions")).decisions).toEqual([]);
    expect((await service.decide(request({ amount: 100 }))).allow).toBe(true);
  });

  test("a recorded decision, printed as a case, is the same call and passes", async () => {
    const note = [
      "no",
      "010",
      "a\n- b: #c",
      " \u202e\u2028\u0085\ufffd\ud800 ",
      "",
      { "<<": { a: 1 }, "1": null },
    ];
    const requests = [request({ amount: 1, note }, ["intern"]), request({ amount: 1 }, ["guest"], "trial")];
    let text = "cases:\n";
    for (const each of requests)
      text += (await service.cli(["audit", "show", (await service.decide(each)).decisionId, "--case"]))
        .stdout;
    const results = await run(text);
    expect(results).toMatchObject(requests.map((call) => ({ call, passed: true })));
    expect(results.map(({ answer }) => answer.effect)).toEqual(["approval", "deny"]);
  });

  test.each([
    ["tell", "granted"],
    ["mail", "secret_in_arguments"],
  ])("so does a call to %s whose secret is masked on the record", async (name, code) => {
    const action = { name, arguments: { note: `password=x7Q${Date.now()}` } };
    const { decisionId } = await service.decide({ ...request({}, ["teller"]), action });
    const { stdout } = await service.cli(["audit", "show", decisionId, "--case"]);
    expect(await run(`cases:\n${stdout}`)).toMatchObject([{ passed: true, answer: { reasons: [{ code }] } }]);
  });
});
