import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { readPolicyFolder } from "../../server/authoring/build/folder.js";
import { addProfile } from "../../server/authoring/profiles.js";
import { settingsOf } from "../../server/authoring/build/settings.js";
import { findDrift } from "../../server/authoring/draft/drift.js";
import { checkSettings } from "../../server/authoring/yaml/settings-file.js";
import { listUpstreamTools } from "../../clients/proxy/list-tools.js";
import { repository, tempFolder } from "../support/files.js";
import { programs } from "../support/programs.js";
import { octroi } from "../support/service.js";

await programs("opa");

const PROFILES = readdirSync(join(repository, "bundles/profiles"));
const MAIN = "octroi/data.yaml";
const shipped = (name, file) => parse(readFileSync(join(repository, "bundles/profiles", name, file), "utf8"));
const read = (folder, name = MAIN) => readFileSync(join(folder, name), "utf8");
const writtenIn = async (folder) => settingsOf(await readPolicyFolder(folder));
const settingsIn = async (folder) => (await writtenIn(folder)).value;
const idsIn = async (folder) => (await settingsIn(folder)).grants.map(({ id }) => id);

test.each(PROFILES)("%s alone has no warning", async (name) => {
  const folder = tempFolder({ [MAIN]: "" });
  await addProfile(name, folder);
  expect(await checkSettings(await writtenIn(folder))).toMatchObject({ errors: [], warnings: [] });
});

test.each([
  [[], "replace nobody-coding-agent-example with a role"],
  [["engineer", "contractor"], "go to engineer, contractor"],
])("all profiles together, for %j, have no warning and pass their cases", async (roles, said) => {
  const folder = tempFolder();
  cpSync(join(repository, "bundles/pack"), folder, { recursive: true });
  const added = await octroi([
    "policy",
    "add",
    PROFILES[0],
    folder,
    ...roles.flatMap((it) => ["--role", it]),
  ]);
  expect(added).toMatchObject({ code: 0, stdout: expect.stringContaining(said), stderr: "" });
  for (const name of PROFILES.slice(1)) await addProfile(name, folder, roles);
  const { code, stdout, stderr } = await octroi(["policy", "test", folder, "--strict", "--json"]);
  expect(stderr).toBe("");
  const { cases } = JSON.parse(stdout);
  expect(cases.filter(({ passed }) => !passed)).toEqual([]);
  for (const name of PROFILES) expect(stdout).toContain(`/${name}.cases.yaml`);
  expect(code).toBe(0);
});

test.each(PROFILES)("%s grants only to the roles that are named", async (name) => {
  async function added(roles) {
    const folder = tempFolder({ [MAIN]: "" });
    await addProfile(name, folder, roles);
    const { grants, classification } = await settingsIn(folder);
    expect(classification).toEqual(shipped(name, "example.yaml").classification);
    return [...new Set(grants.flatMap((grant) => grant.roles))];
  }
  expect(await added([])).toEqual([`nobody-${name}-example`]);
  const odd = ["on", "7", "CN=Data, OU=[x]", "$& #1"];
  expect(await added(odd)).toEqual(odd);
});

test("one of the starter's grants counts as widened once it has been edited", async () => {
  const starter = read(join(repository, "bundles/pack"));
  const folder = tempFolder({ [MAIN]: starter.replace("[/srv/reports/drafts]", "[/home]") });
  expect((await addProfile("coding-agent", folder)).widened).toEqual(["write-drafts"]);
});

// So the cases that pass together also pass alone.
test("no profile's grants cover another's tools", () => {
  const capabilities = PROFILES.flatMap((name) => [
    ...new Set(Object.values(shipped(name, "server.yaml").tools).map(({ capability }) => capability)),
  ]);
  expect(capabilities).toEqual([...new Set(capabilities)]);
});

test.each([
  ["filesystem", repository, ["read_file", "list_allowed_directories"]],
  ["memory", "", []],
  ["postgres", "postgresql://unused.invalid/db", []],
])("%s matches the official server", async (name, argument, leftOut) => {
  const script = join(repository, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
  const tools = await listUpstreamTools({ command: [process.execPath, script, argument] });
  expect(findDrift(shipped(name, "server.yaml").tools, tools).map(({ tool }) => tool)).toEqual(leftOut);
});

describe("the example rules are merged", () => {
  const MINE = "{ id: mine, roles: [a], capabilities: [postgres.read], tables: [s.t] }";
  const JSON_GRANT = JSON.stringify(parse(MINE));
  const PLAIN = `# Top\ngrants: # Why\n  - ${MINE}   # Mine\n\n# Below\nlabel_window:   2h\n`;

  test.each([
    ["a block list", PLAIN],
    ["a BOM and CRLF", `\ufeff${PLAIN.replaceAll("\n", "\r\n")}`],
    ["CR alone", PLAIN.replaceAll("\n", "\r")],
    ["no indentation or final line break", `grants:\n- ${MINE}`],
    ["deep indentation", `---\n  grants:\n      - ${MINE}\n...\n`],
    ["an anchor", `grants: &all\n  - ${MINE}\n`],
    [
      "a block scalar",
      `grants:\n  - <<: ${MINE}\n    description: |\n      Text\n\n  # End\nclassification:\n`,
    ],
    ["a flow list", `grants: [${MINE}, ] # Mine\n`],
    ["JSON", `{"grants": [${JSON_GRANT}], "classification": []}\n`],
  ])("into %s, which stays as it was", async (_, text) => {
    const folder = tempFolder({ [MAIN]: text });
    expect((await addProfile("postgres", folder)).widened).toEqual(["mine"]);
    expect(await idsIn(folder)).toEqual(["mine", "postgres-read"]);
    expect((await settingsIn(folder)).classification).toHaveLength(1);
    const merged = read(folder);
    let offset = 0;
    for (const character of text) expect((offset = merged.indexOf(character, offset) + 1)).toBeGreaterThan(0);
    expect(new Set(merged.match(/\r\n?|\n/g)).size).toBe(1);
  });

  test.each(["# Only a comment", "grants:", "grants: # None", "grants: [] # None", "grants: ~\ndenies: []"])(
    "into %j, with their comments",
    async (text) => {
      const folder = tempFolder({ [MAIN]: text });
      await addProfile("postgres", folder);
      expect(await idsIn(folder)).toEqual(["postgres-read"]);
      expect(read(folder)).toContain("# The two views");
      expect(read(folder)).toContain(/#.*/.exec(text)?.[0] ?? "grants:\n");
    },
  );

  test.each([
    ["octroi/grants/data.yaml", `- ${MINE}\n`],
    ["octroi/data.json", `{"grants": [${JSON_GRANT}]}`],
    ["octroi/data.yml", `grants:\n  - ${MINE}\n`],
  ])("into %s, where the list is", async (file, text) => {
    const folder = tempFolder({ [file]: text });
    expect((await addProfile("postgres", folder)).edited).toContain(file);
    expect(await idsIn(folder)).toEqual(["mine", "postgres-read"]);
  });
});

test.each([
  ["fetch", "servers: { fetch: { owner: a } }", "already has a server named fetch"],
  ["fetch", "grants: [{ id: fetch-documentation }]", "already has the id fetch-documentation"],
  ["fetch", "denies: &rules [{ id: a }]\ngrants: *rules", "as plain lists"],
  ["fetch", "grants: [", "line 1"],
  ["fetch", "grnats: []", "grnats"],
  ["../pack", "", "choose from coding-agent, fetch"],
])("adding %s to %j is refused, and writes nothing", async (name, text, message) => {
  const folder = tempFolder({ [MAIN]: text });
  await expect(addProfile(name, folder)).rejects.toThrow(message);
  expect(read(folder)).toBe(text);
  expect(existsSync(join(folder, "octroi/servers"))).toBe(false);
});

test("a folder must have been started", async () => {
  await expect(addProfile("fetch", tempFolder())).rejects.toThrow("octroi init");
});
