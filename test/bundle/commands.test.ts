import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { loadPolicy } from "../../server/engine/load.js";
import { LIMITS } from "../engine/policies.js";
import { makeKey, opaBundle, testKey } from "../support/bundles.js";
import { repository, tempFolder, writeFiles } from "../support/files.js";
import { octroi, startService } from "../support/service.js";
import { verify } from "./archives.js";

const FIRST_POLICY = join(repository, "bundles/examples/first-policy");
const rego = (rules, name = "mcp.authz") => `package ${name}\n\n${rules}\n`;

/** Builds `folder` into itself. Resolves to the run, with the verified `bundle` if one was written. */
async function build(folder, args = [], env = {}) {
  const command = ["bundle", "build", ".", "--key", testKey().privateFile, "-o", "out.tar.gz", ...args];
  const run = await octroi(command, { cwd: folder, env });
  const output = join(folder, "out.tar.gz");
  return { ...run, bundle: existsSync(output) ? await verify(readFileSync(output)) : undefined };
}

function copyOf(source) {
  const folder = tempFolder();
  cpSync(source, folder, { recursive: true });
  return folder;
}

describe("bundle build", () => {
  test("makes of the first policy what stock opa makes", async () => {
    const { bundle } = await build(copyOf(FIRST_POLICY), ["--revision", "v1"]);
    expect(bundle.revision).toBe("v1");
    expect([...bundle.modules.keys()]).toEqual(["authz.rego"]);
    const stock = await verify(opaBundle({ "authz.rego": readFileSync(join(FIRST_POLICY, "authz.rego")) }));
    const cases = [
      ["read_file", "analyst", "internal", "03:00:00", "true"],
      ["read_file", "admin", "critical", "12:00:00", "false"],
      ["query_database", "admin", "internal", "19:59:59", "true"],
      ["query_database", "admin", "internal", "20:00:00", "false"],
    ];
    for (const source of [bundle, stock]) {
      const policy = await loadPolicy(source, LIMITS);
      const answers = cases.map(([tool, role, sensitivity, clock]) => {
        const input = JSON.stringify({ tool, user: { role }, resource: { sensitivity } });
        return policy.evaluate("mcp/authz/allow", input, Date.parse(`2030-01-15T${clock}Z`));
      });
      await policy.close();
      expect((await Promise.all(answers)).map(({ json }) => json)).toEqual(cases.map((row) => row.at(-1)));
    }
  });

  test("gives the pack one digest, however it was saved and with its output inside", async () => {
    const folder = copyOf(join(repository, "bundles/pack"));
    const clean = await build(folder);
    const windows = (name) => [
      name,
      `\ufeff${readFileSync(join(folder, name), "utf8").replaceAll("\n", "\r\n")}`,
    ];
    writeFiles(folder, Object.fromEntries(["mcp/authz/authz.rego", "octroi/data.yaml"].map(windows)));
    writeFiles(folder, { "._authz.rego": "\0\x05\x16\x07" });
    const again = await build(folder);
    expect([clean, again]).toMatchObject(Array(2).fill({ code: 0, stderr: "" }));
    expect(again.bundle.digest).toBe(clean.bundle.digest);
  });

  test("compiles the service's rules, the annotated ones and the named ones", async () => {
    const folder = tempFolder({
      "a.rego": rego("decision.allow := true\n\nallowed := true\n\nvisible := true"),
      ".hidden/b.rego": rego(
        "# METADATA\n# entrypoint: true\nmarked := 1\n\nnamed := 2\n\nother := 3",
        "more",
      ),
    });
    const { stdout } = await build(folder, ["--entrypoint", "more/named", "--json"]);
    expect(JSON.parse(stdout).entrypoints).toEqual([
      "mcp/authz/decision",
      "mcp/authz/visible",
      "more/marked",
      "more/named",
    ]);
  });

  test("takes the revision and the Rego version from the folder's .manifest", async () => {
    const folder = tempFolder({
      ".manifest": '{"revision": "old-style", "rego_version": 0}',
      "a.rego": rego("allow { input.ok }"),
    });
    expect((await build(folder)).bundle.revision).toBe("old-style");
  });

  test("follows a link to data, which opa would leave out", async () => {
    const folder = tempFolder({ "a.rego": rego("allow if not data.blocked[input.tool]") });
    symlinkSync(
      join(tempFolder({ "list.json": '{"blocked": {"rm": true}}' }), "list.json"),
      join(folder, "data.json"),
    );
    expect((await build(folder)).bundle.data).toBe('{"blocked":{"rm":true}}');
  });

  test("prints the settings' warnings, and builds", async () => {
    const schema = { type: "object", properties: { command: { type: "string" } } };
    const tools = { shell: { capability: "run", kind: "write", schema } };
    const settings = JSON.stringify({ servers: { host: { owner: "ops", tools } } });
    const { stderr, bundle } = await build(
      tempFolder({ "a.rego": rego("allow := true"), "octroi/data.yaml": settings }),
    );
    expect(stderr).toMatch(/^warning: line \d+/);
    expect(bundle).toBeDefined();
  });

  const allow = { "a.rego": rego("allow := true") };

  test("warns of a settings file that came out empty", async () => {
    const { stderr } = await build(tempFolder({ ...allow, "octroi/data.yaml": "" }));
    expect(stderr).toBe("warning: line 1: the file sets nothing\n");
  });

  test.each([
    [
      "a failing test",
      { ...allow, "a_test.rego": rego("test_denies if not allow") },
      /tests fail.*test_denies/s,
    ],
    ["bad syntax", { "a.rego": rego("allow if {") }, /does not compile.*a\.rego:\d/s],
    ["a refused built-in", { "a.rego": rego('allow if rand.intn("a", 2) == 1') }, /a\.rego:3.*rand\.intn/s],
    [
      "nothing to ask",
      { "a.rego": rego("allow := true", "other") },
      /package mcp\.authz, or an --entrypoint/,
    ],
    ["bad settings", { ...allow, "octroi/data.yaml": "\ngrant: []\n" }, /line 2.*grant/s],
    ["bad settings in JSON", { ...allow, "data.json": '{"octroi": {"grant": []}}' }, /grant/],
  ])("writes nothing after %s", async (_, files, message) => {
    expect(await build(tempFolder(files))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
      bundle: undefined,
    });
  });

  test("says in one line how to get opa", async () => {
    const { code, stderr } = await build(tempFolder(allow), [], { PATH: tempFolder() });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^octroi: .*`opa`, which is not on PATH: install it .*\n$/);
  });
});

describe("keygen and bundle verify", () => {
  let file;
  beforeAll(() => {
    const archive = opaBundle({ "a.rego": rego("allow := true") }, { revision: "r7" });
    file = join(tempFolder({ "b.tar.gz": archive }), "b.tar.gz");
  });

  test("a new key is not trusted for another's bundle", async () => {
    const cwd = tempFolder();
    const { publicFile, keyId } = JSON.parse((await octroi(["keygen", "team", "--json"], { cwd })).stdout);
    const { code, stderr } = await octroi(["bundle", "verify", file, "--trust", publicFile], { cwd });
    expect(code).toBe(1);
    expect(stderr).toContain(`no trusted key (${keyId})`);
  });

  test("keys come from --trust or from OCTROI_TRUST", async () => {
    const keys = [makeKey().publicFile, testKey().publicFile];
    const byFlag = await octroi(["bundle", "verify", file, "--json", "--trust", ...keys]);
    expect(JSON.parse(byFlag.stdout).revision).toBe("r7");
    const byVariable = await octroi(["bundle", "verify", file], { env: { OCTROI_TRUST: keys.join(", ") } });
    expect(byVariable.stdout).toContain("revision r7");
  });

  test("with no key, a service checks the bundle and does not activate it", async () => {
    const service = await startService();
    try {
      expect((await service.cli(["bundle", "verify", file])).stdout).toContain("revision r7");
      expect((await service.ok("GET", "/v1/bundles")).bundles).toEqual([]);
    } finally {
      await service.stop();
    }
  });

  test("with no key and no service, it says what to give", async () => {
    expect(await octroi(["bundle", "verify", file])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--trust"),
    });
  });
});
