// Policy folders and bundles that hold a released copy of the pack.
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { modulesOf, readArchive } from "../../server/bundle/archive.js";
import { PACK_VERSION, packVersionOf } from "../../server/bundle/pack-version.js";
import { isShippedModule } from "../../server/bundle/shipped.js";
import { oneTool } from "../manifest/fixtures.js";
import { testKey } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { releaseOf, SCHEMAS } from "../support/release.js";
import { octroi } from "../support/service.js";

const read = (...path) => readFileSync(join(...path), "utf8");
const packFiles = (folder) => readdirSync(join(folder, "mcp"), { recursive: true });
const grants = [{ id: "g", roles: ["r"], capabilities: ["c"] }];
const settings = oneTool({ schema: { properties: { v: {} } } }, { grants });

test("the pack and the service have one version", () => {
  expect(parse(read(repository, "bundles/pack/mcp/pack/data.yaml")).version).toBe(PACK_VERSION);
});

test.each([
  [
    "one's own Rego, which reads the grants as it likes",
    { octroi: settings },
    ["package mcp.authz"],
    undefined,
  ],
  ["a pack that states no version", {}, ["package mcp.pack.grants"], 1],
  ["grants without sources", { octroi: settings }, [], 1],
  ["a stated version without sources", { octroi: settings, mcp: { pack: { version: 2 } } }, [], 2],
  ["neither sources nor rules", {}, [], undefined],
])("the pack's version in a bundle of %s", (_, document, sources, version) => {
  expect(packVersionOf(document, new Map(sources.entries()))).toBe(version);
});

describe.each(SCHEMAS)("the pack of the release with schema %i", (schema) => {
  test("is not taken for a team's own Rego", async () => {
    const archive = readFileSync(join((await releaseOf(schema)).folder, "bundles/compiled/pack.tar.gz"));
    const modules = [...modulesOf(await readArchive(archive, 1 << 24)).values()];
    expect(new Set(modules.map(isShippedModule))).toEqual(new Set([true]));
  });

  test("builds only once it is upgraded, which keeps what was edited and nothing else", async () => {
    const folder = tempFolder({ "mcp/authz/mine.rego": "package mcp.authz\n\nmine := 1\n" });
    cpSync(join((await releaseOf(schema)).folder, "bundles/pack"), folder, { recursive: true });
    writeFileSync(join(folder, "octroi/data.yaml"), JSON.stringify(settings));
    rmSync(join(folder, "octroi/example.cases.yaml"), { force: true });
    const resaved = join(folder, "mcp/pack/conditions/conditions.rego");
    writeFileSync(resaved, `\ufeff${read(resaved).replaceAll("\n", "\r\n")}`);
    appendFileSync(join(folder, "mcp/pack/hours/hours.rego"), "\nedited := true\n");
    const output = join(tempFolder(), "b.tar.gz");
    const build = () => octroi(["bundle", "build", folder, "--key", testKey().privateFile, "-o", output]);
    expect(await build()).toMatchObject({ code: 1, stderr: expect.stringContaining("init --upgrade") });

    expect((await octroi(["init", "--upgrade", folder])).stderr).toContain("hours.rego.orig");
    const kept = ["authz/mine.rego", "pack/hours/hours.rego.orig"];
    expect(packFiles(folder).sort()).toEqual(
      [...packFiles(join(repository, "bundles/pack")), ...kept].sort(),
    );
    expect(read(folder, "mcp/pack/hours/hours.rego.orig")).toContain("edited");
    expect(JSON.parse(read(folder, "octroi/data.yaml"))).toEqual(settings);
    expect(await build()).toMatchObject({ code: 0 });
  });
});
