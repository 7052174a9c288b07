// Rules in a server's folder, and grants for some subjects or until some time.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { checkSettings, parseSettingsFiles } from "../../server/authoring/yaml/settings-file.js";
import { repository, tempFolder, writeFiles } from "../support/files.js";
import { programs } from "../support/programs.js";
import { octroi } from "../support/service.js";

await programs("opa");

const TOOLS = `owner: team
tools:
  read:
    capability: read
    kind: read
    schema: { properties: { path: { type: string } } }
    targets: [{ type: file, from: /path }]
`;
const TOP = `grants:
  - { id: staff, roles: [staff], capabilities: [read], paths: [/data] }
  - { id: week, roles: [temp], subjects: [ann], capabilities: [read], paths: [/data], expires: 2020-03-01T12:00:00+01:00 }
  - { id: day, roles: [guest], capabilities: [read], paths: [/data], expires: 2020-03-01 }
denies: [{ id: no-vendors, roles: [vendor] }]
classification: [{ paths: [/data/hr], sensitivity: confidential }]
`;
const PAY = `grants: [{ id: pay-team, roles: [payer, vendor], capabilities: [read], paths: [/data] }]
denies: [{ id: not-bob, subjects: [bob] }]
classification:
  - { paths: [/data/cards], sensitivity: critical }
  - { paths: [/data/hr], sensitivity: public }
`;
const filesOf = ({ top = TOP, pay = PAY, docs = "" } = {}) => ({
  "octroi/data.yaml": top,
  "octroi/servers/pay/data.yaml": TOOLS + pay,
  "octroi/servers/docs/data.yaml": `${TOOLS}  list: { capability: list, kind: read }\n${docs}`,
});
const check = (files) => checkSettings(parseSettingsFiles(new Map(Object.entries(filesOf(files)))));

test("a folder's rules hold on its server alone, and a grant holds for its subjects until it expires", async () => {
  const cases = [
    ["allow", "pay", "ann", "payer", "/data/a"],
    ["no_grant", "docs", "ann", "payer", "/data/a"],
    ["denied", "pay", "bob", "staff", "/data/a"],
    ["allow", "docs", "bob", "staff", "/data/a"],
    ["too_sensitive", "pay", "ann", "staff", "/data/cards/1"],
    ["allow", "docs", "ann", "staff", "/data/cards/1"],
    ["denied", "pay", "ann", "vendor", "/data/a"],
    ["too_sensitive", "pay", "ann", "payer", "/data/hr/1"],
    ["allow", "pay", "ann", "temp", "/data/a", "2020-03-01T10:59:59.999Z"],
    ["no_grant", "pay", "ann", "temp", "/data/a", "2020-03-01T11:00:00Z"],
    ["no_grant", "pay", "cy", "temp", "/data/a", "2020-01-01T00:00:00Z"],
    ["no_grant", "pay", "ann", "other", "/data/a", "2020-01-01T00:00:00Z"],
    ["allow", "pay", "cy", "guest", "/data/a", "2020-02-29T23:59:59Z"],
    ["no_grant", "pay", "cy", "guest", "/data/a", "2020-03-01T00:00:00Z"],
  ].map(([expect, server, id, role, path, time]) => ({
    ...{ expect, server, tool: "read", time },
    subject: { id, roles: [role] },
    arguments: { path },
  }));
  const folder = tempFolder();
  cpSync(join(repository, "bundles/pack"), folder, { recursive: true });
  rmSync(join(folder, "octroi"), { recursive: true });
  writeFiles(folder, { ...filesOf(), "octroi/teams.cases.yaml": JSON.stringify({ cases }) });
  const { code, stdout, stderr } = await octroi(["policy", "test", folder]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toContain(`${cases.length} `);
});

const grant = (more) => `grants: [{ id: own, roles: [r], capabilities: [read], paths: [/a], ${more} }]`;

test.each([
  [
    { pay: grant("").replace("own", "staff") },
    /pay.data.yaml, line 8: .*"staff" is used twice, also at grants\[0]/,
  ],
  [{ pay: grant(""), docs: grant("") }, /"own" is used twice, also at servers.docs.grants\[0]/],
  [{ pay: grant("").replace("[read]", "[list]") }, 'no tool of this server has the capability "list"'],
  [{ pay: "denies: [{ id: d, servers: [docs] }]" }, "a server's rules apply to it alone"],
  [{ pay: "denies: [{ id: d, approval: { roles: [r], lasts: 1d } }]" }, "lasts: unknown key"],
  [{ pay: grant("subjects: []") }, "must list at least one"],
  [{ pay: grant("expires: 2030-01-16T17:00:00") }, "expected a time with its zone"],
  [{ pay: grant("expires: 2030-01-16T17:00Z") }, "expected a time with its zone"],
  [{ pay: grant("expires: 2030-02-30") }, "expected a time with its zone"],
  [{ pay: grant("expires: 7d") }, "expected a time with its zone"],
  [{ pay: grant("expires: 9999-12-31") }, "expected a year from 1970 to 2261"],
])("%j is refused", (files, message) => expect(check(files)).rejects.toThrow(message));

test("a folder's grant can't undo an approval in silence, and an exception in the same file may", async () => {
  const top = grant("approval: { roles: [lead] }").replace("own", "held");
  const errorsOf = async (files) => (await check({ top, pay: "", ...files })).errors;
  expect(await errorsOf({ pay: grant("") })).toEqual([expect.stringContaining("[cancelled_restriction]")]);
  expect(await errorsOf({ top: "", pay: top, docs: grant("") })).toEqual([]);
  for (const exception of [grant("subjects: [ann]"), grant("expires: 2200-01-01")]) {
    const both = top.replace(/]$/, exception.replace("grants: [", ", "));
    expect(await errorsOf({ pay: exception })).toEqual([expect.stringContaining("[cancelled_restriction]")]);
    expect(await errorsOf({ top: both })).toEqual([]);
    expect(await errorsOf({ top: "", pay: both })).toEqual([]);
  }
});
