import { diffBundles } from "../../server/analysis/diff/diff.js";
import { bundleOf, servers } from "./support.js";

function diffOf(name, ...grants) {
  const { capability } = Object.values(servers()).find(({ tools }) => tools[name]).tools[name];
  const granting = (keys) => ({
    servers: servers(),
    grants: [{ id: "g", roles: ["dev"], capabilities: [capability], ...keys }],
  });
  return diffBundles(...grants.map((keys) => bundleOf(granting(keys))));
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
  ["refund", { unless_labels: ["a"] }, { unless_labels: ["a", "b"] }],
])("on %s, a sample shows that %j covers less than %j", async (name, narrow, wide) => {
  const { widened, narrowed, unjudged } = await diffOf(name, narrow, wide);
  expect(widened[0].example.after).toBe("allow");
  expect([narrowed, unjudged]).toEqual([[], []]);
});

test("a regular expression is a doubt if it changes, or if no sample fails it", async () => {
  const doubt = [{ about: "office/refund", what: "a regular expression tests /branch" }];
  expect((await diffOf("refund", branch({ regex: "v\\d+" }), branch({ regex: "v\\d*" }))).unjudged).toEqual(
    doubt,
  );
  expect((await diffOf("refund", branch({ regex: "[^;]*", optional: true }), {})).unjudged).toEqual(doubt);
});
