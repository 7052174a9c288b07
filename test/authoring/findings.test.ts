// Findings that are errors, at a build and at each way into a service.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkFolder } from "../../server/authoring/check.js";
import { readArchive } from "../../server/bundle/archive.js";
import { opaBundle, regoBundle, testKey } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { releaseOf } from "../support/release.js";
import { octroi, startService } from "../support/service.js";

const ALLOW = { "authz.rego": "package mcp.authz\n\nallow := true\n" };
const MISSPELLED = {
  servers: { s: { owner: "o", tools: { drop: { capability: "drop", kind: "destructive" } } } },
  grants: [{ id: "g", roles: ["contractor"], capabilities: ["drop"] }],
  denies: [{ id: "d", roles: ["contracter"] }],
};
const ENTRY = { code: "similar_role", at: "denies[0].roles[0]", reason: "both exist" };
const stock = (settings, options) => regoBundle("allow := true", { settings, ...options });
const folderOf = (settings, more) =>
  tempFolder({ ...ALLOW, "octroi/data.yaml": JSON.stringify(settings, null, 1), ...more });
const refusal = (text) => new RegExp(`unsafe_policy.*${text}`);

let service;
beforeAll(async () => {
  service = await startService();
});
afterAll(() => service.stop());

test("a deny rule for a misspelled role is not signed", async () => {
  const cwd = folderOf(MISSPELLED);
  const run = await octroi(["bundle", "build", ".", "--key", testKey().privateFile, "-o", "out"], { cwd });
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/line \d+.*similar_role.*accept/s) });
  expect(existsSync(join(cwd, "out"))).toBe(false);
});

test("nor is it taken from stock opa, in any way", async () => {
  const archive = stock(MISSPELLED);
  for (const mode of ["active", "shadow", "verify"])
    await expect(service.push(archive, `?mode=${mode}`)).rejects.toThrow(refusal("similar_role"));
  const file = join(tempFolder({ b: archive }), "b");
  expect((await octroi(["bundle", "verify", file, "--trust", testKey().publicFile])).code).toBe(1);
  await expect(startService({ args: ["--bundle", file] })).rejects.toThrow("similar_role");
});

test("a large bundle gets the same checks, in a worker", async () => {
  const more = Array.from({ length: 500 }, (_, id) => ({ ...MISSPELLED.grants[0], id: `g${id}` }));
  await expect(service.push(stock({ ...MISSPELLED, grants: more }))).rejects.toThrow(refusal("similar_role"));
});

test("an entry of accept lets only its own finding through, and needs a reason", async () => {
  const push = (entry) => service.push(stock({ ...MISSPELLED, accept: [entry] }));
  expect((await push(ENTRY)).warnings).toEqual([]);
  await expect(push({ ...ENTRY, at: "denies[1].roles[0]" })).rejects.toThrow(refusal("similar_role"));
  await expect(push({ ...ENTRY, code: "never_fires" })).rejects.toThrow(refusal("similar_role"));
  await expect(push({ ...ENTRY, reason: " " })).rejects.toThrow("must say why");
});

test("a build signs what comments accept, so that a push takes it", async () => {
  const stale = { ...ENTRY, at: "denies[7]" };
  const settings = JSON.stringify({ ...MISSPELLED, accept: [stale] }, null, 1);
  const folder = tempFolder({
    "octroi/data.yaml": settings.replace('"contracter"', "$& # octroi-accept similar_role: both exist"),
    "authz.rego": `${ALLOW["authz.rego"]}ip := input.ip # octroi-accept unknown_input: from a gateway\n`,
    "limits/data.json": '{"most": 9007199254740993}',
  });
  const { archive, summary } = await checkFolder(folder, {}, testKey().privateKey);
  expect(summary.warnings).toEqual([expect.stringContaining("no similar_role finding at denies[7]")]);
  const data = (await readArchive(archive, 1 << 24)).get("data.json").toString();
  const inRego = { code: "unknown_input", at: "input.ip", reason: "from a gateway" };
  expect(JSON.parse(data).octroi.accept).toEqual([stale, ENTRY, inRego]);
  expect(data).toContain("9007199254740993");
  expect((await service.push(archive)).warnings).toEqual([]);
});

test.each([
  ["nothing reads mcp.authz.denies", 'denies contains "a" if input.tool'],
  ["input.usr is never", "guest if input.usr\nmember if not guest"],
  ["input.subject.role is never", 'deny contains "b" if input["subject"].role == "guest"'],
])("a push finds in Rego that %s", async (text, rule) => {
  const rules = `allow if count(deny) == 0\ndeny contains "c" if input.tool == "rm"\n${rule}`;
  const archive = regoBundle(rules, { entrypoints: ["mcp/authz/allow"] });
  await expect(service.push(archive)).rejects.toThrow(refusal(text));
});

test("a field that is never in the input is only a warning where it allows less", async () => {
  const { summary } = await checkFolder(
    tempFolder({ "a.rego": "package mcp.authz\n\nallow if input.n\n" }),
    {},
  );
  expect(summary.warnings).toEqual([expect.stringContaining("[unknown_input]")]);
});

test("OPA's conventions are refused by name, at a build and at a push", async () => {
  const files = {
    ...ALLOW,
    "log.rego": 'package system.log\n\nmask contains "/input/token"\n\ndrop if input.path == "x"\n',
    "system.rego": "package system\n\nmain := data.system.bundles\n\nauthz.allow := false\n",
    "system/health/data.json": '{"live": true}',
  };
  const built = await checkFolder(tempFolder(files), {}).catch(({ message }) => message);
  const pushed = await service.push(opaBundle(files)).catch(({ message }) => message);
  for (const message of [built, pushed]) {
    const names = ["health", "log.mask", "log.drop", "bundles", "authz.allow"];
    expect(message.match(/(?<=system\.)[\w.]+(?= is a convention)/g)).toEqual(names);
  }
  const compiled = opaBundle({ "log.rego": files["log.rego"] }, { entrypoints: ["system/log"] });
  await expect(service.push(compiled)).rejects.toThrow(refusal("system.log"));
});

test("a bundle that the last release stored is served again, and rolled back to", async () => {
  const files = { ...ALLOW, "log.rego": 'package system.log\n\nmask contains "/input/token"\n' };
  const bundle = opaBundle({ ...files, "octroi/data.json": JSON.stringify(MISSPELLED) }, { revision: "old" });
  const old = await (await releaseOf()).start({ bundle });
  await old.stop();
  const args = ["--bundle", join(tempFolder({ bundle }), "bundle")];
  const upgraded = await startService({ databaseUrl: old.databaseUrl, args });
  try {
    expect(upgraded.output.join("\n")).toMatch(/similar_role.*system\.log\.mask/s);
    await upgraded.push(stock({}));
    expect(await upgraded.ok("POST", "/v1/bundles/rollback")).toMatchObject({ revision: "old" });
  } finally {
    await upgraded.stop();
  }
});
