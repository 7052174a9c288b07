import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { buildBundle } from "../../server/authoring/build/build.js";
import { readPolicyFolder } from "../../server/authoring/build/folder.js";
import { checkForMisplacedFiles } from "../../server/authoring/build/misplaced.js";
import { settingsOf } from "../../server/authoring/build/settings.js";
import { checkSettings } from "../../server/authoring/yaml/settings-file.js";
import { testKey } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { verify } from "../bundle/archives.js";

const ALLOW = "package mcp.authz\n\ndefault allow := false\n\nallow if input.ok\n";
const FAILING = "package mcp.authz\n\ntest_fails if allow\n";
const DENIES = "denies:\n  - { id: no-writes, kinds: [write] }\n";
const SERVER = "owner: ops\ntools:\n  ping: { capability: net.ping, kind: read }\n";
const GRANTS = "grants:\n  - { id: ping, roles: [dev], capabilities: [net.ping] }\n";

function linked(files, links) {
  const folder = tempFolder(files);
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  return folder;
}

const build = async (folder) => buildBundle(await readPolicyFolder(folder), testKey().privateKey, {});
const settings = async (files) => settingsOf(await readPolicyFolder(tempFolder(files)));
const misplaced = async (files) => checkForMisplacedFiles(await readPolicyFolder(tempFolder(files)));

describe("links and mounts", () => {
  test.each([
    ["a linked file", "a_test.rego", "a_test.rego"],
    ["a linked folder", "tests", "."],
  ])("a failing test in %s stops the build", async (_, name, target) => {
    const links = { [name]: join(tempFolder({ "a_test.rego": FAILING }), target) };
    await expect(build(linked({ "a.rego": ALLOW }, links))).rejects.toThrow(/tests fail.*test_fails/s);
  });

  test("a Kubernetes volume, reached through a link, gives the bundle that a plain folder gives", async () => {
    const files = { "a.rego": ALLOW, "octroi/data.yaml": DENIES };
    const volume = linked(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [`..2030_01_16/${name}`, text])),
      { "..data": "..2030_01_16", "a.rego": "..data/a.rego", octroi: "..data/octroi", loop: "." },
    );
    const folders = [join(linked({}, { policy: volume }), "policy"), tempFolder(files)];
    const [mounted, plain] = await Promise.all(folders.map(async (it) => verify((await build(it)).archive)));
    expect(mounted.digest).toBe(plain.digest);
    expect(JSON.parse(mounted.data).octroi.denies).toHaveLength(1);
  });

  test("a broken link is an error where policy is expected, and a warning elsewhere", async () => {
    await expect(readPolicyFolder(linked({}, { "a.rego": "gone" }))).rejects.toThrow("a.rego can't be read");
    await expect(readPolicyFolder(linked({}, { octroi: "gone" }))).rejects.toThrow("octroi can't be read");
    const { warnings } = await readPolicyFolder(linked({}, { notes: "gone" }));
    expect(warnings).toEqual([expect.stringMatching(/^notes can't be read/)]);
  });
});

describe("split settings", () => {
  const split = { "octroi/data.yaml": GRANTS, "octroi/servers/net/data.yaml": SERVER };

  test.each([
    ["a file for a server", split],
    ["a main file of comments", { "octroi/data.yaml": "# Below.\n", "octroi/servers/net/data.yml": SERVER }],
    [
      "a list in its own folder",
      { ...split, "octroi/denies/data.yaml": "\ufeff- id: none\r\n  roles: [x]\r\n" },
    ],
    ["JSON at the top", { ...split, "data.json": '\ufeff{"octroi": {"label_window": "2h"}, "mine": 1}' }],
  ])("with %s, what is checked is what opa signs", async (_, files) => {
    const built = await build(tempFolder({ "a.rego": ALLOW, ...files }));
    expect(built.settings.value.servers.net.owner).toBe("ops");
    expect(JSON.parse((await verify(built.archive)).data).octroi).toEqual(built.settings.value);
  });

  test("an error names its own file and line", async () => {
    const written = await settings({ ...split, "octroi/servers/net/data.yaml": `${SERVER}mode: watch\n` });
    await expect(checkSettings(written)).rejects.toThrow(
      "octroi/servers/net/data.yaml, line 4: servers.net.mode",
    );
  });

  test.each([
    [
      { "octroi/data.yaml": DENIES, "octroi/denies/data.yaml": "- id: b\n" },
      /denies: is also set in octroi\/data.yaml, line 1/,
    ],
    [
      { ...split, "octroi/servers/net/data.yaml": "owner: no\n" },
      /net\/data.yaml, line 1: OPA reads no as a boolean/,
    ],
    [{ "octroi/data.json": '{\n"denies": [],\n"denies": [1]}' }, /data.json, line 3: Duplicate key/],
  ])("files that opa would misread are refused: %#", async (files, message) => {
    await expect(settings(files)).rejects.toThrow(message);
  });
});

describe("settings that opa would ignore", () => {
  test.each([
    ["octroi/denies.yaml", DENIES, "Move its denies into octroi/data.yaml"],
    ["octroi/denies.yml", "- { id: a, kinds: [write] }\n", "under `denies:`"],
    ["octroi/contractors.json", '[{"id": "a", "roles": ["x"]}]', "Move its content into octroi/data.yaml"],
    ["octroi/servers/net.yaml", SERVER, "Move it to octroi/servers/net/data.yaml"],
    ["octroi/data.yaml.txt", DENIES, "Move its denies"],
    ["octroi/Data.YAML", DENIES, "Move its denies"],
    ["Octroi/data.yaml", DENIES, "read only from the folder octroi"],
    ["data.yaml", DENIES, "read only from the folder octroi"],
    ["rules/extra.yaml", `\ufeff${DENIES.replaceAll("\n", "\r\n")}`, "Move its denies"],
    ["settings.yaml", `octroi:\n  ${GRANTS.replaceAll("\n ", "\n   ")}`, "Move its grants"],
  ])("%s is refused", async (name, text, cure) => {
    await expect(misplaced({ [name]: text })).rejects.toMatchObject({
      code: "misplaced_settings",
      message: expect.stringContaining(cure),
    });
  });

  test("other files are left alone", async () => {
    const files = {
      "openapi.yaml": "servers:\n  - url: https://api.example\n",
      ".github/workflows/ci.yaml": DENIES,
      "octroi/.old.yaml": DENIES,
      "octroi/a.cases.yaml": "cases: []\n",
      "billing/data.yaml": GRANTS,
      "a.rego": "package mcp.authz\n\nallow if data.billing.grants\n",
    };
    expect(await misplaced(files)).toEqual([]);
  });

  test("cases under another name get a warning", async () => {
    expect(await misplaced({ "cases.yaml": "cases:\n  - { expect: deny }\n" })).toEqual([
      expect.stringContaining("does not end in .cases.yaml"),
    ]);
  });
});
