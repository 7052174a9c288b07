import { complete, newClerk } from "../../state/office.js";

export function decisionCases(stage) {
  test("a session lists its own tenant's calls in the order they arrived", async () => {
    const environment = { server: "office", session: "shared" };
    const [clerk, stranger] = [newClerk({ tenant: undefined }), newClerk({ tenant: "globex" })];
    // A call with a key waits for a transaction, so the one after it is answered first.
    const requests = ["1", "2", "3", "4"].map((id, n) =>
      clerk("look", { id }, { environment, idempotencyKey: n % 2 ? undefined : id }),
    );
    const { decisions } = await stage.other.ok("POST", "/v1/decide/batch", { body: { requests } });
    const ids = decisions.map(({ decisionId }) => decisionId);
    expect(ids.toSorted()).not.toEqual(ids);
    await stage.other.decide(stranger("look", { id: "5" }, { environment }));
    const page = await stage.open(`decisions/${ids[0]}`);
    await page.getByRole("link", { name: "Session timeline" }).click();
    await page.locator("table.timeline").waitFor();
    expect((await page.text()).match(/(?<="id":")\d/g)).toEqual(["1", "2", "3", "4"]);
  });

  test("an open decision shows an outcome that comes later, and a canary does not hide a failure", async () => {
    const decision = await stage.one.decide(newClerk()("look"));
    const page = await stage.open(`decisions/${decision.decisionId}`);
    await page.sees("Not reported");
    await complete(stage.other, decision, { status: "error", result: "canary-in-the-office" });
    await page.comesToSee("A canary was seen.");
    expect(await page.text()).toMatch(/Failed\s+Canary/);
  });

  test("a command's word at fault and an observed call's would-be denial are shown", async () => {
    const clerk = newClerk();
    const environment = { server: "files", cwd: "/srv" };
    const { decisionId } = await stage.one.decide(
      clerk("run", { command: "ls a; ls $HOME" }, { environment }),
    );
    await stage.one.decide(clerk("unlisted", {}, { environment: { server: "trial" } }));
    const page = await stage.open(`decisions/${decisionId}`);
    expect(await page.locator("table.targets").innerText()).toMatch(/\/srv\/a[^]*Unreadable.*\$HOME/);
    await page.go(`decisions?wouldDeny=true&subject=${clerk.subject.id}`);
    expect(await page.locator("table.decisions tbody").innerText()).toMatch(
      /Observed[^]*unknown_tool\s+once enforced/,
    );
  });

  test("times are taken as the list shows them, and an empty span or a stopped search is explained", async () => {
    const clerk = newClerk();
    const { decisionId } = await stage.one.decide(clerk("look"));
    const page = await stage.open(`decisions?subject=${clerk.subject.id}`);
    const shown = await page.locator("tbody time").innerText();
    await page.getByLabel("Since").fill(`${shown} `);
    await page.keyboard.press("Enter");
    await page.getByLabel(/Remove the filter since/).waitFor();
    await page.sees(shown);
    expect(
      (await stage.one.cli(["audit", "search", "--since", shown, "--subject", clerk.subject.id])).stdout,
    ).toContain(decisionId);
    await page.go("decisions?since=2026-03-01&until=2026-03-01");
    await page.sees("a day means its start");
    await page.go("decisions?since=1h&until=2h");
    await page.sees("swap them");
    await page.go("decisions?tool=look+");
    await page.sees("ends with a space");
    await page.route("**/v1/decisions?argument*", (route) =>
      route.fulfill({ json: { decisions: [], next: decisionId } }),
    );
    await page.go("decisions?argument=/id=1");
    await page.sees("The search is not finished");
  });

  test("an outage puts out Live and signs nobody out, and a revoked token closes an idle page", async () => {
    const { id, token } = await stage.other.ok("POST", "/v1/tokens", { body: { role: "auditor" } });
    const page = await stage.open("decisions", token);
    await page.locator(".pulse:not(.held)").waitFor();
    await page.route("**/v1/**", (route) => route.abort());
    await page.comesToSee("Not live");
    await page.reload();
    await page.sees("This could not be loaded.");
    await page.unroute("**/v1/**");
    await page.hit("Try again");
    await page.getByRole("link", { name: "Try a call" }).click();
    await stage.other.ok("DELETE", `/v1/tokens/${id}`);
    await page.comesToSee("unknown or was revoked");
  });

  test("the service's bare address opens the console, whose main button stays readable under the pointer", async () => {
    const page = await stage.browser.newPage();
    stage.pages.push(page);
    await page.goto(stage.one.url);
    const button = page.getByRole("button", { name: "Sign in" });
    const fill = () =>
      button.evaluate((element) => element.computedStyleMap().get("background-color").toString());
    const before = await fill();
    await button.hover();
    expect(await fill()).toBe(before);
  });
}
