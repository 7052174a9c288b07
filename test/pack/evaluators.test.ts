import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { readSettingsFile } from "../support/settings.js";
import { readSettings } from "../../server/manifest/settings.js";
import { repository, tempFolder, writeFiles } from "../support/files.js";
import { compiledPack, opaDecisions, wasmDecisions } from "./evaluators.js";

const codesOf = (decisions) => decisions.map(({ reasons }) => reasons[0].code);

/** Settings with one tool for each capability. */
function settingsWith(capabilities, rules) {
  const schema = { properties: { n: {} } };
  const tools = Object.fromEntries(
    capabilities.map((capability) => [capability, { capability, kind: "read", schema }]),
  );
  return { servers: { s: { owner: "team", tools } }, ...rules };
}

/** The answers of Wasm with the index, once Wasm without it and OPA's interpreter have given the same. */
async function agreedDecisions(settings, inputs) {
  const { wasm, data } = await compiledPack(settings);
  const indexed = await wasmDecisions({ wasm, data: (await readSettings(data)).policyData }, inputs);
  expect(await wasmDecisions({ wasm, data }, inputs)).toEqual(indexed);
  expect(opaDecisions(settings, inputs)).toEqual(indexed);
  return indexed;
}

test("the index changes no answer", async () => {
  const [capabilities, roles] = [[..."abcdef"], [..."pqrstu"]];
  const few = (names) => fc.subarray(names, { minLength: 1, maxLength: 2 });
  const when = fc.nat(9).map((max) => ({ "/n": { max } }));
  const approval = fc.constant({ roles: ["lead"] });
  const rules = (fields, requiredKeys, numRuns) =>
    fc
      .sample(fc.record(fields, { requiredKeys }), { seed: 7, numRuns })
      .map((rule, n) => ({ id: `r${n}`, ...rule }));
  const grants = rules(
    { roles: few(roles), capabilities: few(capabilities), when, approval },
    ["roles", "capabilities"],
    25,
  );
  const denies = rules({ roles: few(roles), capabilities: few(capabilities), when }, ["roles", "when"], 4);
  const inputs = fc.sample(
    fc.record({
      subject: fc.record({ roles: fc.shuffledSubarray(roles, { maxLength: 3 }) }),
      environment: fc.record({ server: fc.constantFrom("s", "team") }),
      action: fc.record({
        capability: fc.constantFrom(...capabilities),
        arguments: fc.record({ n: fc.nat(10) }),
      }),
    }),
    { seed: 7, numRuns: 400 },
  );
  const settings = settingsWith(capabilities, { grants: grants.slice(0, 15), denies: denies.slice(0, 2) });
  settings.servers.team = { ...settings.servers.s, grants: grants.slice(15), denies: denies.slice(2) };
  const decisions = await agreedDecisions(settings, inputs);
  expect(new Set(codesOf(decisions))).toEqual(new Set(["granted", "no_grant", "denied"]));
});

test("hours follow the zone's wall clock, through daylight saving and across midnight", async () => {
  const hours = {
    office: { zone: "America/New_York", days: ["mon", "Friday"], from: "9:00", to: "17:00" },
    night: { zone: "Europe/Paris", days: ["sat"], from: "22:00", to: "02:30" },
    offset: { zone: "Asia/Kolkata", from: "08:09" },
  };
  const moments = [
    ["office", "2026-03-06T13:59:59.999Z", "outside_hours"],
    ["office", "2026-03-06T14:00:00.000Z", "granted"],
    ["office", "2026-03-09T13:00:00.000Z", "granted"],
    ["office", "2026-03-09T20:59:59.999Z", "granted"],
    ["office", "2026-03-09T21:00:00.000Z", "outside_hours"],
    ["office", "2026-03-10T15:00:00.000Z", "outside_hours"],
    ["night", "2026-03-28T00:00:00.000Z", "outside_hours"],
    ["night", "2026-03-28T21:00:00.000Z", "granted"],
    ["night", "2026-03-29T00:59:00.000Z", "granted"],
    ["night", "2026-03-29T01:00:00.000Z", "outside_hours"],
    ["night", "2026-10-25T00:45:00.000Z", "outside_hours"],
    ["night", "2026-10-25T01:15:00.000Z", "granted"],
    ["offset", "2026-01-01T02:38:00.000Z", "outside_hours"],
    ["offset", "2026-01-01T18:29:00.000Z", "granted"],
    ["offset", undefined, "outside_hours"],
  ];
  const grants = Object.keys(hours).map((id) => ({ id, roles: ["r"], capabilities: [id], hours: hours[id] }));
  const inputs = moments.map(([capability, time]) => ({
    subject: { roles: ["r"] },
    action: { capability },
    environment: { time },
  }));
  const decisions = await agreedDecisions(settingsWith(Object.keys(hours), { grants }), inputs);
  expect(codesOf(decisions)).toEqual(moments.map(([, , code]) => code));
});

test("numbers are compared by value, however they are spelled or large", async () => {
  const grants = [
    { id: "range", roles: ["r"], capabilities: ["range"], when: { "/n": { min: 0.1, max: 20000 } } },
    { id: "list", roles: ["r"], capabilities: ["list"], when: { "/n": { not_in: [0, 1e21] } } },
  ];
  const calls = [
    ...[0.1, 20000, 19999.999999].map((n) => ["range", n, "granted"]),
    ...[0.09999999, 1e-7, 20000.000001, 1e21, 2 ** 63, 1e300, -1e300].map((n) => ["range", n, "no_grant"]),
    ...[0, 1e21].map((n) => ["list", n, "no_grant"]),
    ["list", 1e-7, "granted"],
  ];
  const inputs = calls.map(([capability, n]) => ({
    subject: { roles: ["r"] },
    action: { capability, arguments: { n } },
  }));
  const decisions = await agreedDecisions(settingsWith(["range", "list"], { grants }), inputs);
  expect(codesOf(decisions)).toEqual(calls.map(([, , code]) => code));
});

test("a glob means the same everywhere: * is any text and ? any one character", async () => {
  const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 5 });
  const globs = fc.sample(textOf("a.(é***?"), { seed: 7, numRuns: 40 });
  const texts = fc.sample(textOf("aa.(é\n\0"), { seed: 7, numRuns: 25 });
  const grants = globs.map((glob, n) => ({
    id: `g${n}`,
    roles: [`r${n}`],
    capabilities: ["c"],
    when: { "/n": { glob } },
  }));
  const inputs = grants.flatMap(({ roles }) =>
    texts.map((n) => ({ subject: { roles }, action: { capability: "c", arguments: { n } } })),
  );
  const expected = globs.flatMap((glob) => {
    const source = glob.replace(/[.(]/g, "\\$&").replaceAll("?", ".").replaceAll("*", ".*");
    return texts.map((text) => new RegExp(`^${source}$`, "su").test(text));
  });
  const decisions = await agreedDecisions(settingsWith(["c"], { grants }), inputs);
  expect(decisions.map(({ allow }) => allow)).toEqual(expected);
  expect(expected.filter(Boolean).length).toBeGreaterThan(100);
});

describe("the manual's examples", () => {
  const blocks = (page, language) =>
    [...readFileSync(join(repository, "docs", page), "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms)]
      .filter(([, tag]) => tag === language)
      .map(([, , code]) => code);

  test("of Rego plug into the pack and pass their tests", () => {
    const folder = tempFolder();
    cpSync(join(repository, "bundles/pack"), join(folder, "policy"), { recursive: true });
    writeFiles(
      folder,
      Object.fromEntries(
        blocks("getting-started/policy.md", "rego").map((code) => [/^# (.*)/.exec(code)[1], code]),
      ),
    );
    const report = execFileSync("opa", ["test", "-v", "-b", "policy"], { cwd: folder, encoding: "utf8" });
    expect(report).toContain("test_spreadsheets_need_identity: PASS");
  });

  test("of settings are sound", async () => {
    expect((await readSettingsFile(blocks("reference/settings.md", "yaml")[0])).warnings).toEqual([]);
  });
});
