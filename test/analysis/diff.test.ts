import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffBundles } from "../../server/analysis/diff/diff.js";
import { parseCasesFile } from "../../server/authoring/cases/file.js";
import { writeArchive } from "../../server/bundle/archive.js";
import { tempFolder } from "../support/files.js";
import { octroi } from "../support/service.js";
import { bundleOf, packFiles, servers } from "./support.js";

const PIN = `sha256:${"a".repeat(64)}`;

/** `change` gets the settings, and its most used parts by name. */
function settings(change = () => {}) {
  const all = servers();
  const refund = Object.assign(all.office.tools.refund, { pin: PIN, secret_arguments: ["branch"] });
  const grant = (id, capability, more) => ({ id, roles: ["dev"], capabilities: [capability], ...more });
  const write = grant("write", "files.write", { paths: ["/srv"], subjects: ["ann"], expires: "2100-01-01" });
  const pay = grant("pay", "pay.refund", {
    approval: { roles: ["lead"], lasts: "1h" },
    budget: { calls: 5, per: "1h" },
  });
  const fetch = grant("fetch", "web.fetch", { hosts: ["example.org"], confirm: true });
  const run = grant("run", "shell.run", { commands: ["*"], sandbox: "required" });
  const written = {
    servers: all,
    grants: [write, pay, fetch, run],
    denies: [{ id: "temps-only-read", roles: ["temp"], kinds: ["write", "destructive"] }],
    screen: { patterns: [{ name: "badge", pattern: "B-[0-9]{6}" }], canaries: ["planted-value"] },
  };
  change({ ...written, ...all, written, refund, write, pay, fetch, run });
  return JSON.parse(JSON.stringify(written));
}

const linesOf = (changes) => changes.map(({ about, what }) => `${about}: ${what}`).join("\n");
const diffOf = (change) => diffBundles(bundleOf(settings()), bundleOf(settings(change)));

test("each key that lets more through or asks less is a widening, and its reverse is none", async () => {
  const looser = settings(({ written, refund, pay, screen, office, fetch }) => {
    Object.assign(pay, {
      approval: { roles: ["lead", "dev"], lasts: "2d" },
      max_sensitivity: "confidential",
    });
    Object.assign(pay, { budget: { calls: 6, per: "1h" } });
    delete fetch.confirm;
    Object.assign(refund, { kind: "read", pin: undefined, secret_arguments: [], allow_masks: true });
    Object.assign(screen, { patterns: [], canaries: [] });
    office.grants = [{ id: "team", roles: ["intern"], capabilities: ["web.fetch"], hosts: ["*"] }];
    written.label_window = "1m";
  });
  const { widened, narrowed, unjudged } = await diffBundles(bundleOf(settings()), bundleOf(looser));
  for (const text of [
    "approval: by lead within 1h, lasting 1h -> by lead or dev within 1h, lasting 2d",
    "office/fetch, for dev: confirm (fetch) -> allow (fetch)",
    "budget: 5 calls per 1h (pay) -> 6 calls per 1h (pay)",
    "kind: destructive -> read",
    "masked fields: card -> none",
    "secret_arguments: /branch -> none",
    "allow_masks: false -> true",
    "deny (unknown_tool) -> approval (pay)",
    "office/refund, for dev with temp: deny (denied) -> approval (pay)",
    "office/fetch, for intern: deny (no_grant) -> allow (team)",
    "the pattern badge is gone",
    "a canary is gone",
    "label_window: 1h -> 1m",
  ])
    expect(linesOf(widened)).toContain(text);
  expect(JSON.stringify(widened)).not.toContain("planted-value");
  expect([narrowed, unjudged]).toEqual([[], []]);
  expect((await diffBundles(bundleOf(looser), bundleOf(settings()))).widened).toEqual([]);
});

test.each([
  ["subjects", ({ write }) => write.subjects.push("bob"), /^bob calls write .*\/srv/],
  ["expires", ({ write }) => (write.expires = "2100-01-02"), /at 2100-01-01T00:00:00/],
  ["a role beside one that is denied", ({ write }) => write.roles.push("Temp", "intern"), /^ann calls write/],
  ["a dropped target", ({ box }) => (box.tools.write.targets = []), /^ann calls write/],
  ["a sandbox's hosts", ({ run }) => (run.hosts = ["example.org"]), /in a sandbox/],
  ["observing", ({ office }) => (office.mode = "observe"), /calls any_unlisted_tool/],
])("%s is shown by a call", async (_, change, text) => {
  const { widened } = await diffOf(change);
  expect(widened.map(({ example }) => example.text)).toContainEqual(expect.stringMatching(text));
});

test("an entry that lets gh api write is a widening", async () => {
  const listing = (entry) =>
    settings(({ run }) =>
      Object.assign(run, { commands: [entry], sandbox: undefined, paths: ["/srv"], hosts: ["*"] }),
    );
  const { widened } = await diffBundles(bundleOf(listing("gh api")), bundleOf(listing("gh api ...")));
  expect(widened.map(({ example }) => example.text)).toEqual([expect.stringContaining("-X POST")]);
});

test("what no call can show in full is listed apart", async () => {
  const { widened, unjudged } = await diffOf(({ box, screen }) => {
    box.tools.read.schema.properties.description = { type: "string" };
    screen.patterns[0].pattern = "B-[0-9]{7}";
  });
  expect(widened).toEqual([]);
  expect(linesOf(unjudged)).toBe(
    "screen.patterns: the regular expression of badge changed\nbox/read: its schema changed",
  );
});

test("own Rego raises nothing until it changes, or reads what changed", async () => {
  const withRego = (written, source, wasm = []) => {
    const bundle = bundleOf(written);
    bundle.modules.set("own.rego", `package mcp.authz\n\n${source}`);
    // A custom section with no content, which leaves the module valid.
    return { ...bundle, wasm: Buffer.concat([bundle.wasm, Buffer.from(wasm)]) };
  };
  const source = 'deny contains "no" if input.action.owner == "it"';
  const unjudged = async (...next) =>
    linesOf((await diffBundles(withRego(settings(), source), withRego(...next))).unjudged);
  const described = settings(({ pay, refund }) => {
    pay.description = refund.description = refund.schema.description = "Refunds";
    pay.budget.calls--;
  });
  expect(await unjudged(described, source)).toBe("");
  expect(await unjudged(settings(), "", [0, 2, 1, 120])).toBe("own.rego: the Rego changed");
  const handedOver = settings(({ refund }) => (refund.owner = "finance"));
  expect(await unjudged(handedOver, source)).toBe(
    "office/refund: your own Rego may read its owner, which changed",
  );
});

test("the command fails for a widening, and prints it for a pull request or as a case", async () => {
  const role = "`intern` <b>";
  const files = ["old", "new"].map((name) => join(tempFolder(), name));
  writeFileSync(files[0], await writeArchive(packFiles(settings())));
  writeFileSync(files[1], await writeArchive(packFiles(settings(({ write }) => write.roles.push(role)))));
  const markdown = await octroi(["policy", "diff", ...files, "--fail-on-widening", "--format", "markdown"]);
  expect(markdown.code).toBe(1);
  expect(markdown.stdout).toContain(
    `- \`\` box/write, for ${role} \`\`: \`deny (no_grant) -> allow (write)\``,
  );

  const narrowing = await octroi(["policy", "diff", ...files.toReversed(), "--fail-on-widening", "--case"]);
  expect(narrowing.code).toBe(0);
  expect(parseCasesFile("diff.cases.yaml", narrowing.stdout)).toMatchObject([
    { expect: "no_grant", call: { subject: { id: "ann", roles: [role] }, action: { name: "write" } } },
  ]);
});
