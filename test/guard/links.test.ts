import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { configuredSettings } from "../../clients/proxy/config/endpoints.js";
import { guardOptions } from "../../clients/proxy/flags.js";
import { resolveLinks } from "../../clients/typescript/src/enforce/links.js";
import { Octroi } from "../../clients/typescript/src/index.js";
import { tempFolder } from "../support/files.js";
import { openDesk } from "./desk.js";
import { analyst } from "./policy.js";
import { reasonOf, wire } from "./wire.js";

const base = tempFolder({ "reports/q3.txt": "", "private/deep/key.txt": "" });
const folder = join(base, "reports");
const links = {
  latest: "q3.txt",
  key: "../private/deep/key.txt",
  deep: join(base, "private/deep"),
  dangling: "../private/new.txt",
  sideways: "deep/../new.txt",
  loop: "loop",
  "Employe\u0301s": "../private",
  "caf\u00e9": "../private",
  "\u212Aeys": "../private",
};
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));

const { client, service } = await openDesk({ folder });

describe.each([
  ["an absolute", `${folder}/`],
  ["a relative", ""],
])("%s path", (_, prefix) => {
  test.each([
    ["latest", "q3.txt"],
    ["new/file.txt", "new/file.txt"],
    ["deep/../q3.txt", "q3.txt"],
  ])("%s runs as %s", async (path, real) => {
    const { call, received } = wire({ client, resolveLinks: ["path"] });
    await call("read_file", { path: prefix + path }, { "octroi/idempotencyKey": prefix + path });
    expect(received().map((params) => params.arguments)).toEqual([{ path: join(folder, real) }]);
  });

  test.each([
    ["key", "no_grant"],
    ["deep/key.txt", "no_grant"],
    ["deep/not/yet.txt", "no_grant"],
    ["dangling", "no_grant"],
    ["sideways", "no_grant"],
    ["missing/../key", "no_grant"],
    ["loop", "invalid_target"],
    ["Employ\u00e9s/deep/key.txt", "no_grant"],
    ["Employe\u0301s/new.txt", "no_grant"],
    ["cafe\u0301/new.txt", "no_grant"],
    ["Keys/deep/key.txt", "no_grant"],
  ])("%s is denied, whether or not the argument is named", async (path, reason) => {
    for (const resolveLinks of [["path"], ["other"], undefined]) {
      const { call, received } = wire({ client, resolveLinks });
      expect([reasonOf(await call("read_file", { path: prefix + path })), received()]).toEqual([reason, []]);
    }
  });
});

test("only the named arguments are resolved, in lists too", async () => {
  const link = join(folder, "latest");
  expect(await resolveLinks({ paths: [link, 7], content: link }, ["path", "paths"])).toEqual({
    paths: [join(folder, "q3.txt"), 7],
    content: link,
  });
});

test("an argument that is not named reaches the tool as it was written", async () => {
  const { call, received } = wire({ client });
  await call("read_file", { path: "latest" });
  expect(received()[0].arguments.path).toBe(join(folder, "latest"));
});

test("with `false`, a path is decided as text", async () => {
  const { call, received } = wire({ client, resolveLinks: false });
  await call("read_file", { path: "key" });
  expect(received()).toHaveLength(1);
});

test.each([
  [{}, true],
  [{ resolveLinks: false }, false],
  [{ upstream: "https://files.example" }, false],
  [{ upstream: "http://localhost:3000/mcp" }, true],
  [{ upstream: "http://[::1]:3000/mcp" }, true],
  [{ upstream: "https://files.example", resolveLinks: "a, b" }, ["a", "b"]],
])("a proxy with the flags %j resolves: %j", (flags, expected) => {
  process.env.OCTROI_TOKEN = "unused";
  expect(guardOptions({ server: "desk", timeout: "5s", ...flags }).resolveLinks).toEqual(expected);
});

test("a proxy's configuration resolves for servers on this machine only", async () => {
  process.env.OCTROI_TOKEN = "unused";
  const servers =
    "a: { command: [a] }, b: { command: [b], resolve_links: false }, c: { url: 'https://c.example' }, d: { url: 'http://127.0.0.1:3000' }";
  const file = join(tempFolder({ "proxy.yaml": `servers: { ${servers} }` }), "proxy.yaml");
  const { endpoints } = await configuredSettings(file, [], { timeout: "5s" });
  expect(endpoints.map(({ route }) => route.guard.resolveLinks)).toEqual([true, false, false, true]);
});

test.each(["url", "grpcUrl"])(
  "the service lists a call's paths at its %s, and denies one left out",
  async (url) => {
    const direct = new Octroi({ url: service[url], token: await service.token("enforcer") });
    const path = join(folder, "q3.txt");
    const request = (resolved, name = "read_file") => ({
      subject: analyst,
      action: { name, arguments: { path: "q3.txt" } },
      environment: { server: "desk", resolved },
    });
    expect(await direct.listPaths(request())).toMatchObject({
      paths: [{ path, glob: false, search: [] }],
      arguments: { path, head: 10 },
    });
    expect((await direct.listPaths(request(undefined, "unlisted"))).paths).toEqual([]);
    const { similar } = await direct.listPaths({ subject: analyst, action: { name: "Desk-read-file" } });
    expect(similar).toEqual([{ server: "desk", name: "read_file" }]);
    expect((await direct.decide(request({}))).reasons[0].code).toBe("invalid_target");
    expect((await direct.decide(request({ [path]: [] }))).allow).toBe(true);
    direct.close();
  },
);
