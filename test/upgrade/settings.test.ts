// New settings beside the released pack and a released replica.
import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { newSettings, SETTINGS_VERSION } from "../../server/manifest/version.js";
import { callOf, oneTool } from "../manifest/fixtures.js";
import { packBundle, regoBundle, testKey } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { releaseFolder, startRelease } from "../support/release.js";
import { octroi, startService } from "../support/service.js";

const read = (...path) => readFileSync(join(...path), "utf8");
const schema = { properties: { v: {} } };
const GRANT = { id: "g", roles: ["r"], capabilities: ["c"] };
const granting = (more) => oneTool({ schema }, { grants: [{ ...GRANT, ...more }] });
const NEW = granting({ when: { "/v": { not_glob: "prod*" } } });
const oldPack = (settings) => packBundle(settings, { from: releaseFolder });

test("the pack and the service have one version", () => {
  expect(parse(read(repository, "bundles/pack/mcp/pack/data.yaml")).version).toBe(SETTINGS_VERSION);
});

test("nothing in the release's own settings counts as new", () => {
  const files = ["bundles", "test"].flatMap((folder) =>
    readdirSync(join(releaseFolder, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  const settings = files.filter((name) => /(?:data|manifests\/\w+)\.yaml$/.test(name));
  expect(settings.length).toBeGreaterThan(5);
  expect(settings.flatMap((name) => newSettings(parse(read(releaseFolder, name), { merge: true })))).toEqual(
    [],
  );
});

test.each([
  ["grants.0.a_later_key", granting({ a_later_key: 1 })],
  ["grants.0.paths.1", granting({ paths: ["/a/{tenant}", "/a/*"] })],
  ["grants.0.when./v.not_in.1", granting({ when: { "/v": { not_in: ["{a}", "{subject}"] } } })],
  ["grants.0.when./v/*", granting({ when: { "/v/*": { max: 1 } } })],
  ["denies.0.approval", { denies: [{ id: "d", approval: { roles: ["r"] } }] }],
  ["classification.0.paths.0", { classification: [{ paths: ["{home}"] }] }],
  ["servers.s.tools.t.targets.0.type", oneTool({ targets: [{ type: "email", from: "/v" }] })],
  ["servers.s.tools.t.secret_arguments.0", oneTool({ secret_arguments: ["/v/*/key"] })],
])("%s is new", (place, settings) => {
  expect(newSettings(settings).map((found) => found.join("."))).toEqual([place]);
});

test("a released folder builds new settings only once it is upgraded, and loses nothing", async () => {
  const folder = tempFolder({ "mcp/authz/mine.rego": "package mcp.authz\n\nmine := 1\n" });
  cpSync(join(releaseFolder, "bundles/pack"), folder, { recursive: true });
  writeFileSync(join(folder, "octroi/data.yaml"), JSON.stringify(NEW));
  const grants = join(folder, "mcp/pack/conditions/conditions.rego");
  writeFileSync(grants, `\ufeff${read(grants).replaceAll("\n", "\r\n")}`);
  appendFileSync(join(folder, "mcp/pack/hours/hours.rego"), "\nedited := true\n");
  const output = join(tempFolder(), "b.tar.gz");
  const build = () => octroi(["bundle", "build", folder, "--key", testKey().privateFile, "-o", output]);
  expect((await build()).stderr).toMatch(/init --upgrade.*line 1: grants\[0\].when\["\/v"\].not_glob/s);

  expect((await octroi(["init", "--upgrade", folder])).stderr).toContain("hours.rego.orig");
  const files = readdirSync(folder, { recursive: true });
  expect(files.filter((name) => /orig|^octroi\/|mine/.test(name)).sort()).toEqual([
    "mcp/authz/mine.rego",
    "mcp/pack/hours/hours.rego.orig",
    "octroi/data.yaml",
  ]);
  expect(read(folder, "mcp/pack/hours/hours.rego.orig")).toContain("edited");
  expect(JSON.parse(read(folder, "octroi/data.yaml"))).toEqual(NEW);
  expect((await build()).code).toBe(0);
});

test("a push refuses what the bundle's pack, or a live replica, would not enforce", async () => {
  const released = await startRelease();
  const service = await startService({ databaseUrl: released.databaseUrl });
  const allows = async (replica, v) =>
    (await replica.decide({ ...callOf({ v }), subject: { id: "u-1", roles: ["r"] } })).allow;
  try {
    await expect(service.push(oldPack(NEW))).rejects.toThrow("init --upgrade");
    await service.push(packBundle(granting({ when: { "/v": { in: ["a"] } } })));
    for (const query of ["", "?mode=shadow"])
      await expect(service.push(packBundle(NEW), query)).rejects.toThrow(/409.*older_replica.*not_glob/);
    expect([await allows(released, "a"), await allows(released, "b")]).toEqual([true, false]);

    await released.stop();
    await service.push(packBundle(NEW));
    expect([await allows(service, "b"), await allows(service, "prod")]).toEqual([true, false]);
    // The service itself enforces a default, and a policy of one's own reads the grants as it likes.
    await service.push(oldPack(oneTool({ schema, targets: [{ type: "file", from: "/v", default: "/a" }] })));
    await service.push(regoBundle("allow := true", { settings: NEW }));
  } finally {
    await Promise.all([released.stop(), service.stop()]);
  }
});
