import { analyse } from "../../server/analysis/analysis.js";
import { examineSettings } from "../../server/manifest/examine.js";
import { readSettings } from "../../server/manifest/settings.js";
import { packFiles, servers } from "./support.js";

const CAPABILITIES = {
  read: "files.read",
  write: "files.write",
  run: "shell.run",
  fetch: "web.fetch",
  send: "mail.send",
  query: "db.query",
  refund: "pay.refund",
};

async function open(name, grants, denies = []) {
  const settings = {
    servers: servers(),
    grants: grants.map((it, n) => ({
      id: `g${n}`,
      roles: ["dev"],
      capabilities: [CAPABILITIES[name]],
      ...it,
    })),
    denies: denies.map((it, n) => ({ id: `d${n}`, ...it })),
  };
  const { sound: context } = await examineSettings(settings);
  const { manifest } = await readSettings(packFiles(settings).get("data.json").toString());
  return {
    context,
    tool: context.tools.find((it) => it.name === name),
    ...(await analyse({ context, manifest })),
  };
}

const hours = (from, to, zone = "Europe/Paris") => ({ hours: { zone, from, to } });
const branch = (condition) => ({ when: { "/branch": condition } });

test.each([
  ["read", { paths: ["/srv/*/docs"] }, { paths: ["/srv/**/docs"] }],
  ["read", { paths: ["/home/{subject}"] }, { paths: ["/home"] }],
  ["write", { write_paths: ["/srv"], except_write_paths: ["/**/.git"] }, { paths: ["/srv"] }],
  ["run", { commands: ["npm test"], paths: ["/a"] }, { commands: ["npm test ..."], paths: ["/a"] }],
  ["run", { commands: ["cat"], paths: ["/a"] }, { commands: ["cat"], paths: ["/a", "/b"] }],
  ["run", { commands: ["*"], sandbox: "required" }, { commands: ["*"] }],
  ["fetch", { hosts: ["*.example.org"] }, { hosts: ["*"] }],
  ["send", { recipients: ["ann@example.org"] }, { recipients: ["*@example.org"] }],
  ["query", { tables: ["shop.orders"] }, { tables: ["shop.*"] }],
  ["refund", { when: { "/amount": { max: 100 } } }, { when: { "/amount": { max: 100.5 } } }],
  ["refund", branch({ glob: "a?*" }), branch({ glob: "a*" })],
  ["refund", branch({ in: ["main"] }), branch({ in: ["main"], ignore_case: true })],
  ["refund", hours("09:00", "17:00"), hours("09:00", "17:01")],
  ["refund", { subjects: ["ann"] }, { subjects: ["ann", "bob"] }],
  ["refund", { expires: "2100-01-01" }, { expires: "2100-01-02" }],
  ["refund", { unless_labels: ["a"] }, { unless_labels: ["a", "b"] }],
])("on %s, samples show that %j covers less than %j", async (name, narrow, wide) => {
  const { context, tool, samples, covers } = await open(name, [narrow, wide]);
  const found = samples(tool, context.grants);
  const patterns = found.samples.map((sample) =>
    context.grants.map((it) => Number(covers(it, sample))).join(""),
  );
  expect(found.doubts).toEqual([]);
  expect([...new Set(patterns)].filter((it) => it !== "00").sort()).toEqual(["01", "11"]);
});

test("a deny rule's commands touch only the tools that run commands", async () => {
  const { context, samples, covers } = await open("run", [], [{ commands: ["git push --force"] }]);
  const [deny] = context.denies;
  const touched = context.tools.filter((tool) =>
    samples(tool, [deny]).samples.some((it) => covers(deny, it)),
  );
  expect(touched.map(({ name }) => name)).toEqual(["run"]);
});

test("a given target finds the subject for whom a placeholder covers it", async () => {
  const { context, tool, samples, covers } = await open("read", [{ paths: ["/home/{subject}"] }]);
  const found = samples(tool, context.grants, { target: { type: "file", text: "/home/ann/notes" } });
  const covered = found.samples.filter((it) => covers(context.grants[0], it)).map(({ call }) => call);
  expect(covered).toMatchObject([
    { subject: { id: "ann" }, action: { arguments: { path: "/home/ann/notes" } } },
  ]);
});

test("a regular expression beside another condition is a doubt", async () => {
  const { context, tool, samples } = await open("refund", [
    branch({ regex: "v\\d+" }),
    branch({ glob: "v*" }),
  ]);
  expect(samples(tool, context.grants.slice(0, 1)).doubts).toEqual([]);
  expect(samples(tool, context.grants).doubts).toEqual(["a regular expression tests /branch"]);
});
