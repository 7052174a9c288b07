import { symlinkSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { eventually } from "../../support/eventually.js";
import { writeFiles } from "../../support/files.js";

const rowsOf = async (page) => {
  await page.locator("tbody tr").first().waitFor();
  const cells = await page
    .locator("tbody tr")
    .evaluateAll((rows) =>
      rows.map((row) => [row.querySelector("a.opens").hash, row.cells[1].innerText, row.cells[2].innerText]),
    );
  return cells.map(([hash, answer, call]) => ({ id: hash.split("/").at(-1), answer, call }));
};

const answerOf = ({ said }) => ({ allow: "Allow", ask: "Confirm" })[said] ?? "Deny";

export function searchCases(stage) {
  describe("of calls on one file", () => {
    const deep = `${"a-folder-with-a-long-name/".repeat(6)}the-end-of-the-path.md`;
    const calls = {};
    let cwd, file;

    beforeAll(async () => {
      const files = { "conf/pay.yaml": "", "conf/tax.json": "", "conf/\u212aeys.yaml": "", [deep]: "" };
      cwd = writeFiles(join(stage.home, "projects/searched"), files);
      file = join(cwd, "conf/pay.yaml");
      symlinkSync("conf/pay.yaml", join(cwd, "link.yaml"));
      await stage.one.ok("POST", "/v1/blocks", { body: { session: "stopped", reason: "drill" } });
      const shell = async (command, session) =>
        (calls[command] = await stage.shell(command, { cwd, session }));
      const tool = async (name, input) => (calls[name] = await stage.hook(name, input, { cwd }));
      const blocked = async () => {
        for (const command of ["cd conf && cat pay.yaml", "head link.yaml", "tail conf/tax.json"])
          await shell(command, "stopped");
      };
      await Promise.all([
        blocked(),
        ...[
          "cat conf/pay.yaml",
          "sed -i s/a/b/ conf/*.yaml",
          "rm conf/pay*.yaml",
          "grep -r rate conf",
          "scp conf/pay.yaml elsewhere:",
          `sudo cat ${file}`,
          'for f in conf/pay.yaml; do cat "$f"; done',
          "cat conf/*.json conf/\u212aeys.yaml; ls conf; npm test",
        ].map((command) => shell(command)),
        tool("Read", { file_path: join(cwd, "link.yaml") }),
        tool("Write", { file_path: join(cwd, deep), content: "text\n".repeat(20_000) }),
      ]);
    });

    test("Target finds each that could have reached it, and marks those that don't name it", async () => {
      const marks = {
        "cat conf/pay.yaml": undefined,
        "sed -i s/a/b/ conf/*.yaml": `glob ${cwd}/conf/*.yaml`,
        "rm conf/pay*.yaml": `glob ${cwd}/conf/pay*.yaml`,
        "grep -r rate conf": `folder ${cwd}/conf`,
        "scp conf/pay.yaml elsewhere:": undefined,
        [`sudo cat ${file}`]: undefined,
        'for f in conf/pay.yaml; do cat "$f"; done': undefined,
        "cd conf && cat pay.yaml": undefined,
        "head link.yaml": undefined,
        Read: undefined,
      };
      expect([calls["rm conf/pay*.yaml"].said, calls["head link.yaml"].said]).toEqual(["allow", "blocked"]);
      const expected = Object.entries(marks).map(([name, mark]) => [
        calls[name].id,
        answerOf(calls[name]),
        mark,
      ]);
      const page = await stage.open(`decisions?target=${file}`);
      const shown = (await rowsOf(page)).map(({ id, answer, call }) => [
        id,
        answer,
        /Only by the (.*)/.exec(call)?.[1],
      ]);
      expect(shown).toEqual(expected.sort(([a], [b]) => b.localeCompare(a)));

      const { stdout } = await stage.one.cli(["audit", "search", "--target", file]);
      const lines = stdout.trim().split("\n").slice(1);
      expect(lines.map((line) => [line.split(/ +/)[1], /\(only by the (.*)\)/.exec(line)?.[1]])).toEqual(
        shown.map(([id, , mark]) => [id, mark]),
      );
    });

    test("a name with the Kelvin sign is found by either spelling, and a slip gets a hint", async () => {
      const page = await stage.open("decisions");
      for (const name of ["\u212aeys.yaml", "Keys.yaml"]) {
        await page.go(`decisions?target=${cwd}/conf/${name}`);
        await page.getByLabel(`Remove the filter target: ${cwd}/conf/${name}`).waitFor();
        const named = (await rowsOf(page)).filter(({ call }) => !call.includes("Only by"));
        expect(named.map(({ call }) => call)).toEqual([expect.stringMatching(/npm test$/)]);
      }
      await page.go("decisions?target=pay.yaml");
      await page.sees("to find a file, give its whole path");
      await page.go(`decisions?target=${file}+`);
      await page.sees("The target begins or ends with a space");
      expect((await stage.one.cli(["audit", "search", "--target", `${file} `])).stderr).toContain("a space");
    });

    test("Grant finds the calls that the service decided under it", async () => {
      const page = await stage.open(`decisions?target=${cwd}`);
      await page.getByText("More filters").click();
      await page.getByLabel("Grant").fill("coding-confirmed");
      await page.hit("Filter");
      await page.getByLabel(/Remove the filter grant/).waitFor();
      const under = Object.values(calls).filter(
        ({ said, record }) => said === "ask" && record.grant === "coding-confirmed",
      );
      const ids = under.map(({ id }) => id).sort((a, b) => b.localeCompare(a));
      expect((await rowsOf(page)).map(({ id }) => id)).toEqual(ids);
      const found = await stage.one.cli([
        "audit",
        "search",
        "--grant",
        "coding-confirmed",
        "--target",
        cwd,
        "--json",
      ]);
      expect(JSON.parse(found.stdout).decisions.map(({ decisionId }) => decisionId)).toEqual(ids);
    });

    test("the list shows a call by its targets, with each file name in view, on a phone too", async () => {
      const page = await stage.open(`decisions?target=${cwd}`);
      const rows = await rowsOf(page);
      const shown = (name) => rows.find(({ id }) => id === calls[name].id).call.split("\n")[1];
      expect(shown(`sudo cat ${file}`)).toBe("sudo cat conf/pay.yaml");
      expect(shown("cd conf && cat pay.yaml")).toBe("cd conf; cat pay.yaml");
      expect(shown("Read")).toBe("link.yaml, conf/pay.yaml");
      expect(shown("Write")).toBe("…/the-end-of-the-path.md");
      for (const width of [1280, 375]) {
        await page.setViewportSize({ width, height: 700 });
        const cut = await page
          .locator(".summary")
          .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
        expect([cut, await page.evaluate("document.documentElement.scrollWidth")]).toEqual([0, width]);
      }
    });

    test("a search that stops early goes on, and never looks complete", async () => {
      const { decisions } = await stage.one.ok("GET", `/v1/decisions?target=${file}`);
      const all = decisions.map(({ decisionId }) => decisionId);
      const page = await stage.open("try");
      // A busy service ends each answer early. One that is stuck also gets no further than the fourth row.
      let isStuck = false;
      await page.route("**/v1/decisions?*", async (route) => {
        const url = new URL(route.request().url());
        url.searchParams.set("limit", "4");
        const next = url.searchParams.get("cursor");
        if (isStuck && next) return route.fulfill({ json: { decisions: [], next } });
        return route.continue({ url: url.href });
      });
      const ids = async () => (await rowsOf(page)).map(({ id }) => id);
      await page.go(`decisions?target=${file}`);
      expect(await ids()).toEqual(all);
      isStuck = true;
      await page.comesToSee("too busy to finish the search again");
      expect(await ids()).toEqual(all);
      await page.hit("Filter");
      await page.sees("The search is not finished");
      expect(await ids()).toEqual(all.slice(0, 4));
    });
  });

  test("Filter searches again when its fields have not changed", async () => {
    const page = await stage.open("decisions?session=again&until=2999-01-01");
    await page.sees("No decisions match");
    const { id } = await stage.shell("cat src/a.txt", { session: "again" });
    await page.hit("Filter");
    expect(await rowsOf(page)).toMatchObject([{ id, answer: "Allow" }]);
  });

  test("a session keeps the order of arrival from one page to the next", async () => {
    const session = "ordered";
    const { id, record } = await stage.shell("cat src/a.txt", { session });
    // A call with a key waits for the table of claims, so the calls after it are answered first.
    const requests = [1, 2, 3, 4].map((n) => ({
      ...record.request,
      idempotencyKey: n % 2 ? `k-${n}` : undefined,
    }));
    for (const request of requests)
      Object.assign(request, { subject: record.identity.subject, requestId: undefined });
    const holder = new pg.Client(stage.one.databaseUrl);
    await holder.connect();
    await holder.query("BEGIN; LOCK TABLE octroi.claims");
    const batch = stage.one.ok("POST", "/v1/decide/batch", { body: { requests } });
    const recorded = async () => (await stage.one.ok("GET", `/v1/decisions?session=${session}`)).decisions;
    await eventually(async () => expect((await recorded()).length).toBeGreaterThan(2)).finally(() =>
      holder.end(),
    );
    const { decisions } = await batch;
    const arrived = [id, ...decisions.map(({ decisionId }) => decisionId)];

    const page = await stage.open(`session?session=${session}&limit=2`);
    const shown = [];
    for (;;) {
      shown.push(...(await rowsOf(page)).map((row) => row.id));
      if (shown.length >= arrived.length) break;
      await page.getByRole("link", { name: "Later" }).click();
      await page.locator(`a[href$="${shown.at(-1)}"].opens`).waitFor({ state: "detached" });
    }
    expect(shown).toEqual(arrived);
    const { stdout } = await stage.one.cli(["audit", "timeline", session, "--cursor", arrived[1], "--json"]);
    expect(JSON.parse(stdout).decisions.map(({ decisionId }) => decisionId)).toEqual(arrived.slice(2));
  });
}
