import { cpSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { readSettingsFile } from "../support/settings.js";
import { readSettings } from "../../server/manifest/settings.js";
import { suggestGrants } from "../../server/authoring/suggest/grants.js";
import { countUsage } from "../../server/authoring/suggest/usage.js";
import { suggestionsAsYaml } from "../../server/authoring/suggest/yaml.js";
import { packBundle } from "../support/bundles.js";
import { repository, tempFolder, writeFiles } from "../support/files.js";
import { startService } from "../support/service.js";

const tool = (capability, kind, type) => ({
  capability,
  kind,
  schema: { type: "object", properties: { v: { type: "string" } }, required: ["v"] },
  targets: [{ type, from: "/v" }],
});
const tools = {
  read: tool("files.read", "read", "file"),
  list_directory: tool("files.read", "read", "file"),
  write: tool("files.write", "write", "file"),
  remove: tool("files.remove", "destructive", "file"),
  view: tool("notes", "read", "file"),
  edit: tool("notes", "write", "file"),
  fetch: tool("web", "read", "url"),
  send: tool("mail", "write", "email"),
  run: tool("shell", "write", "command"),
  execute: tool("db", "write", "sql"),
};
const SETTINGS = {
  servers: { s: { owner: "o", root: "/srv/app", mode: "observe", tools } },
  classification: [{ paths: ["/srv/app/hr"], sensitivity: "critical" }],
};

const call = (name, v, subject = {}) => ({
  subject: { id: "u-1", roles: ["dev"], ...subject },
  action: { name, method: "tools/call", arguments: { v } },
  environment: { server: "s" },
});
const times = (count, ...what) => Array(count).fill(call(...what));

/** Resolves to the YAML, once it is known to be sound beside the settings. */
async function suggest(calls, codes = ["observed", "no_grant"]) {
  const { manifest } = await readSettings(JSON.stringify({ octroi: SETTINGS }));
  const rows = calls.flat().map((request) => ({
    type: "decision",
    allow: true,
    body: JSON.stringify({ codes, concealed: request.action.arguments.v.includes?.("[REDACTED") }),
    payload: JSON.stringify({ request }),
  }));
  const usage = await countUsage(rows, manifest);
  const yaml = suggestionsAsYaml(suggestGrants(usage), usage, manifest.entries).join("\n");
  await readSettingsFile(stringify(SETTINGS) + yaml);
  return yaml;
}

const granted = (yaml) =>
  parse(yaml).grants.map(({ id, roles, capabilities, ...lists }) =>
    [roles, capabilities, Object.values(lists)].flat(2).join(" "),
  );

test("a mask on the record is no word of a grant", async () => {
  const mask = "[REDACTED:password length:12 hmac:5c1f]";
  const yaml = await suggest([
    times(5, "run", `make <<< password=${mask}`),
    times(5, "run", `mysql -p${mask}`),
  ]);
  expect(granted(yaml)).toEqual(["dev shell /srv/app make"]);
  expect(yaml).toContain("because their grant would hold a secret: 5 calls");
});

test("a rare place is shown with the tools that went there", async () => {
  const yaml = await suggest([times(5, "read", "/srv/app/a"), times(1, "list_directory", "/srv/b/c")]);
  expect(yaml).toContain('under 5 times: 1 call to "list_directory".');
});

test.each([
  ["one file stays that file", [times(5, "read", "/srv/app/a")], ["dev files.read /srv/app/a"]],
  [
    "siblings become their folder",
    [times(3, "read", "/srv/app/a"), times(2, "read", "/srv/app/b"), times(1, "read", "/srv/app/x/y")],
    ["dev files.read /srv/app"],
  ],
  [
    "but never / or a home",
    ["/a", "/b", "/home/x/a", "/home/x/b"].map((path) => times(5, "read", path)),
    ["dev files.read /a /b /home/x/a /home/x/b"],
  ],
  [
    "sibling folders stay apart",
    ["/srv/app/a", "/srv/app/b"].map((path) => times(5, "list_directory", path)),
    ["dev files.read /srv/app/a /srv/app/b"],
  ],
  [
    "reads and writes stay apart",
    [times(5, "read", "/srv/app/a"), times(5, "write", "/srv/app/b")],
    ["dev files.read /srv/app/a", "dev files.write /srv/app/b"],
  ],
  [
    "own folders become a placeholder",
    ["a", "b"].map((tenant) => times(3, "list_directory", `/srv/t/${tenant}`, { tenant })),
    ["dev files.read /srv/t/{tenant}"],
  ],
  [
    "the rarer role gets the grant",
    [times(5, "read", "/d/a"), times(5, "read", "/e/a", { id: "u-2", roles: ["dev", "lead"] })],
    ["dev files.read /d/a", "lead files.read /e/a"],
  ],
  [
    "hosts are exact",
    [times(5, "fetch", "https://a.example/x"), times(5, "fetch", "http://b.example/")],
    ["dev web a.example http://b.example:80"],
  ],
  ["recipients are exact", [times(5, "send", "A <a@b.example>")], ["dev mail a@b.example"]],
  [
    "commands are exact",
    [times(5, "run", "make build > out"), times(1, "run", "make deploy")],
    ["dev shell /srv/app /srv/app/out make build"],
  ],
  ["written tables", [times(5, "execute", "delete from orders")], ["dev db public.orders"]],
])("%s", async (_, calls, expected) => {
  expect(granted(await suggest(calls))).toEqual(expected);
});

test.each(
  [
    ["under 5 times", times(4, "read", "/srv/app/a")],
    ["destructive", times(9, "remove", "/srv/app/a")],
    ["critical data", times(9, "read", "/srv/app/hr/a")],
    ["all that is below it", times(9, "list_directory", "/")],
    ['would also let "edit" write', times(9, "view", "/srv/app/a")],
    ['would also let "execute" write', times(9, "execute", "select * from orders")],
    ["no narrow grant", times(9, "run", "make $TARGET")],
    ["link-local", times(9, "fetch", "http://[fe80::1]/")],
    ["can't name them", times(9, "read", "/srv/*")],
    ["can't name them", times(9, "read", "/srv/{tenant}")],
    ["can't name them", times(9, "read", "/srv/a", { roles: ["x\ngrants: [y]\u2028z"] })],
    ["no role", times(9, "read", "/srv/a", { roles: [] })],
    ["unknown_tool", times(9, "other", "/srv/a")],
    ["a deny rule forbids", times(9, "read", "/srv/a"), ["observed", "denied"]],
    ["an approval", times(9, "read", "/srv/a"), ["observed", "approval_required"]],
  ].map(([why, calls, codes]) => ({ why, calls, codes })),
)("nothing is granted, and a comment says: $why", async ({ why, calls, codes }) => {
  const yaml = await suggest(calls, codes);
  expect(granted(yaml)).toEqual([]);
  expect(yaml).toContain(why);
});

test("text from the record stays text", async () => {
  const [role, path] = ['no", admin] #', "/srv/a: [b] # 'c' \"d\" \u2028e"];
  const { grants } = parse(await suggest(times(5, "read", path, { roles: [role] })));
  expect(grants).toMatchObject([{ roles: [role], paths: [path] }]);
});

test("observe, find what would be denied, suggest and enforce", async () => {
  const service = await startService({ bundle: packBundle(SETTINGS) });
  try {
    const usual = [1, 2, 3, 4, 5].map((n) => call("read", `/srv/app/${n}.txt`));
    const requests = [...usual, call("write", "/srv/app/1.txt"), call("other", "")];
    const answers = async () =>
      (await service.ok("POST", "/v1/decide/batch", { body: { requests } })).decisions;
    await answers();

    const { stdout } = await service.cli(["audit", "search", "--would-deny", "unknown_tool"]);
    expect(stdout.trim().split("\n").slice(1)).toEqual([
      expect.stringMatching(/other +allow: observed, would deny: unknown_tool/),
    ]);
    const found = async (code) =>
      (await service.ok("GET", `/v1/decisions?wouldDeny=${code}`)).decisions.length;
    expect(await Promise.all(["true", "no_grant", "no_gran_", "no"].map(found))).toEqual([7, 6, 0, 0]);

    const folder = tempFolder();
    cpSync(join(repository, "bundles/pack"), folder, { recursive: true });
    writeFiles(folder, { "octroi/data.yaml": stringify(SETTINGS) });
    const suggested = await service.cli(["policy", "suggest", folder, "--server", "s"]);
    expect(suggested.stdout).toContain('# 5 calls to "read".');
    await service.push(packBundle(stringify(SETTINGS).replace("observe", "enforce") + suggested.stdout));
    expect((await answers()).map(({ allow }) => allow)).toEqual([...usual.map(() => true), false, false]);
  } finally {
    await service.stop();
  }
});
