import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { DEVELOPER, makeWorkspace } from "../../hook/workspace.js";
import { eventually } from "../../support/eventually.js";
import { tempFolder, writeFiles } from "../../support/files.js";
import { octroi } from "../../support/service.js";

const SHADOW = "?mode=shadow";
const COUNTS = {
  Agreed: "unchanged",
  "Newly allowed": "newlyAllowed",
  "Newly denied": "newlyDenied",
  "On other terms": "changedTerms",
  Unknown: "unknown",
};

export function trialCases(stage) {
  const saidTo = async (commands) =>
    (await Promise.all(commands.map((command) => stage.shell(command)))).map(({ said }) => said);

  /** Runs the commands beside the shadow, expects the console and a replay to count alike, and activates the shadow. */
  async function compareThenActivate(run, counts) {
    const since = new Date().toISOString();
    const before = await run();
    const { revision } = await eventually(async () => {
      const shadow = await stage.one.ok("GET", "/v1/shadow");
      expect(Object.values(shadow.counts).reduce((sum, count) => sum + count)).toBe(before.length);
      return shadow;
    });
    const [{ archive }] = await stage.one.sql("SELECT archive FROM octroi.bundles WHERE revision = $1", [
      revision,
    ]);
    const file = join(tempFolder({ bundle: archive }), "bundle");
    const [page, replay] = await Promise.all([
      stage.open("policies"),
      stage.one.cli(["bundle", "replay", file, "--since", since, "--json", "--fail-on-change"]),
    ]);
    const report = JSON.parse(replay.stdout);
    for (const [label, name] of Object.entries(COUNTS)) {
      const shown = await page.locator(".figure", { hasText: label }).locator("strong").innerText();
      const expected = counts[label] ?? 0;
      expect([label, Number(shown), report[name].count ?? report[name]]).toEqual([label, expected, expected]);
    }
    expect(replay.code).toBe(1);
    for (const { cause } of report.unknown.examples) expect(cause).toMatch(/disk_not_seen|other_sandbox/);
    const table = page.locator("table.disagreements");
    await eventually(async () =>
      expect(await table.locator("td code", { hasText: "{" }).count()).toBe(
        before.length - (counts.Agreed ?? 0),
      ),
    );
    const rows = await table.locator("tbody tr").allInnerTexts();
    await page.close();
    await stage.one.ok("POST", `/v1/bundles/${revision}/activate`);
    return { before, after: await run(), rowOf: (text) => rows.find((row) => row.includes(text)) };
  }

  test("calls that the active bundle does not list never agree with a shadow that would allow them", async () => {
    await stage.push(({ servers: { agent } }) => {
      agent.tools.terminal = agent.tools.shell;
      delete agent.tools.shell;
    });
    await stage.push(() => {}, SHADOW);
    const commands = ["cat src/a.txt", "cat src/settings", "cat .env"];
    const { before, after, rowOf } = await compareThenActivate(() => saidTo(commands), {
      Agreed: 1,
      Unknown: 2,
    });
    expect(before).toEqual(Array(3).fill("unknown_tool"));
    expect(after).toEqual(["allow", "too_sensitive", "too_sensitive"]);
    expect(rowOf("src/a.txt")).toMatch(/Unknown[^]*It depends on what lies on disk/);
  });

  test("a shadow is known where the hook looked for what it needs, and a mask that it drops is a disagreement", async () => {
    writeFiles(stage.project, {
      "ledgers/deep/pay.ledger": "1\n",
      "ledgers/a.txt": "1\n",
      "certs/a.p12": "1\n",
    });
    await stage.push((settings) => {
      settings.servers.agent.tools.read.result.fields = { salary: "confidential" };
      settings.denies.push({ id: "no-counting", capabilities: ["shell.run"], commands: ["wc"] });
    });
    await stage.push(({ classification: [{ paths }] }) => {
      paths.splice(paths.indexOf("/**/*.p12"), 1, "/**/*.ledger");
    }, SHADOW);
    const commands = ["grep -r 1 ledgers", "grep -r 1 certs", "grep -r 1 config", "cat ledgers/a.txt"];
    async function run() {
      const read = await stage.hook("Read", { file_path: join(stage.project, "src/a.txt") });
      const masked = read.record.maskedFields?.join() ?? "nothing masked";
      return [...(await saidTo([...commands, "wc src/a.txt", "cat ledgers/deep/pay.ledger"])), masked];
    }
    const { before, after, rowOf } = await compareThenActivate(run, {
      Agreed: 2,
      "Newly allowed": 1,
      "Newly denied": 1,
      "On other terms": 1,
      Unknown: 2,
    });
    const ran = (said) => said.map((each) => each === "allow");
    expect(ran(before.slice(0, -1))).toEqual([true, false, false, true, false, true]);
    expect(ran(after.slice(0, -1))).toEqual([false, true, false, true, true, false]);
    expect([before.at(-1), after.at(-1)]).toEqual(["salary", "nothing masked"]);
    expect(rowOf("grep -r 1 ledgers")).toContain("Unknown");
    expect(rowOf("wc src")).toContain("More open");
    expect(rowOf("agent / read")).toMatch(/Other terms\s+maskedFields[^]*masks salary/);
  });

  test("a command is unknown under a shadow that needs another sandbox", async () => {
    const shared = { home: stage.home, project: stage.project };
    const { home, project } = Object.assign(stage, makeWorkspace());
    writeFiles(home, { token: await stage.one.token("enforcer", DEVELOPER) });
    const flags = ["--write", "--url", stage.one.url, "--token-file", join(home, "token")];
    const env = { HOME: home, XDG_CONFIG_HOME: "", XDG_STATE_HOME: stage.state };
    const setUp = () => octroi(["hook", "setup", "claude-code", ...flags], { cwd: project, env });
    async function npmTest(session) {
      await stage.hook("", {}, { session, event: { hook_event_name: "SessionStart", source: "startup" } });
      return [(await stage.shell("npm test", { session })).said];
    }
    try {
      await Promise.all([
        setUp(),
        stage.push((settings) => settings.classification[1].paths.push("{home}/.vpn"), SHADOW),
      ]);
      const { before, after, rowOf } = await compareThenActivate(() => npmTest("as-set-up"), { Unknown: 1 });
      expect(rowOf("npm test")).toMatch(/Until that is set up:\s+Confirm/);
      await setUp();
      expect([before, after, await npmTest("set-up-again")]).toEqual([["allow"], ["ask"], ["allow"]]);
    } finally {
      Object.assign(stage, shared);
    }
  });

  test("Try a call answers an edited call as the hook does, or says that it can't see the disk", async () => {
    const docs = writeFiles(join(stage.project, "docs"), { "a.md": "a\n" });
    symlinkSync("../.env", join(docs, "link.md"));
    const { id } = await stage.shell("cat src/a.txt");
    const page = await stage.open(`try/${id}`);
    await page.sees("Would allow");
    await page.hit("Edit as a new call");
    const fill = (name, value) => page.locator(`[name=${name}]`).fill(value);
    async function answerTo(command) {
      await fill("arguments", JSON.stringify({ command }));
      await page.sees("Not tried yet");
      await page.hit("Try");
      return page.locator("[aria-live] h2", { hasText: "Would" }).innerText();
    }
    await page.hit("Try");
    await page.sees("Would allow");

    await fill("cwd", join(stage.home, ".ssh"));
    await page.hit("Try");
    await page.sees("Would deny");
    const inKeys = await stage.shell("cat src/a.txt", {
      cwd: writeFiles(join(stage.home, ".ssh"), { a: "" }),
    });
    expect(await page.locator(".reasons code").first().innerText()).toBe(inKeys.said);

    await fill("cwd", stage.project);
    expect(await saidTo(["cat docs/a.md", "cat docs/link.md"])).toEqual(["allow", "too_sensitive"]);
    expect(await answerTo("cat docs/link.md")).toBe("Would allow, going by its text");
    await page.sees("The disk can't be seen");
    await fill("rest", '{"resource": {"sensitivity": "critical"}}');
    expect(await answerTo("cat docs/a.md")).toBe("Would deny");
    await fill("rest", '{"environment": {"cwd": "/srv"}}');
    await page.hit("Try");
    await page.sees("The form and the JSON differ on environment.cwd");
    await fill("rest", "");
    expect(await answerTo("cat docs/a.md")).toMatch(/^Would allow/);

    await stage.push(({ denies }) =>
      denies.push({ id: "no-cat", capabilities: ["shell.run"], commands: ["cat"] }),
    );
    await page.comesToSee("Would deny");
    expect(await page.locator(".reasons code").first().innerText()).toBe(
      (await stage.shell("cat docs/a.md")).said,
    );

    await page.setViewportSize({ width: 375, height: 700 });
    const boxes = await Promise.all(
      (await page.locator("button:not(.skip):visible, nav a").all()).map((it) => it.boundingBox()),
    );
    expect(Math.min(...boxes.map(({ height }) => height))).toBeGreaterThanOrEqual(44);
    const signOut = page.getByRole("button", { name: "Sign out" });
    expect(await signOut.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
    const [card, field] = await Promise.all(
      [".card", "[name=subject]"].map((it) => page.locator(it).first().boundingBox()),
    );
    expect(field.x - card.x).toBeGreaterThanOrEqual(12);
  });
}
