import { codeOf, newClerk } from "../../state/office.js";
import { packBundle } from "../../support/bundles.js";
import { policy } from "./stage.js";

const regranted = (id, change) => ({
  ...policy,
  grants: policy.grants.map((it) => (it.id === id ? { ...it, ...change } : it)),
});

export function policyCases(stage) {
  test("Try a call gives a real call's answer on a budget, drops it on an edit, and keeps the form on Back", async () => {
    const clerk = newClerk();
    const page = await stage.open("try");
    const fields = { subject: clerk.subject.id, roles: "clerk", tenant: "acme", name: "pay" };
    for (const [name, value] of Object.entries(fields)) await page.locator(`[name=${name}]`).fill(value);
    await page.hit("Try");
    await page.sees("Fill in Server");
    await page.locator("[name=server]").fill("office");
    for (const args of [{ amount: -1 }, {}, { amount: 1 }, { amount: 0.2 }, { amount: 0.15 }]) {
      await page.locator("[name=arguments]").fill(JSON.stringify(args));
      await page.sees("Not tried yet");
      await page.hit("Try");
      const said = await page.locator(".reasons code").innerText();
      expect([args, said]).toEqual([args, codeOf(await stage.other.decide(clerk("pay", args)))]);
    }
    await page.getByRole("link", { name: "Blocks" }).click();
    await page.goBack();
    expect(await page.locator("[name=arguments]").inputValue()).toBe('{"amount":0.15}');
  });

  test("Try again tries the call that is on record, or says why it can't", async () => {
    const { one } = stage;
    const temp = newClerk({ roles: ["clerk", "temp, part-time"] })(
      "stat",
      {},
      { environment: { server: "files" } },
    );
    const refund = newClerk()("refund");
    await one.ok("POST", `/v1/approvals/${(await one.decide(refund)).approval.id}/refuse`);
    const bound = await one.token("enforcer", { tenant: "globex" });
    const page = await stage.open("try");
    for (const [call, token, text] of [
      [newClerk()("login", { password: "a" }), undefined, "its secret arguments are not on record"],
      [newClerk()("look"), bound, "refused because of its token"],
      [refund, undefined, "an approver refused this call"],
      [temp, undefined, "no-temps"],
    ]) {
      await page.go(`decisions/${(await one.decide(call, token)).decisionId}`);
      await page.getByRole("link", { name: "Try again" }).click();
      await page.sees("Call, as recorded");
      await page.sees(text);
      expect(await page.text()).not.toContain("Would allow");
    }
    await page.hit("Edit as a new call");
    await page.hit("Try");
    await page.sees("no-temps");
  });

  test("Tools shows what decides each tool, finds a path, and follows a push", async () => {
    const page = await stage.open("tools");
    const row = (name) => page.locator("tr", { hasText: name }).innerText();
    expect(await row("trial / remove")).toMatch(
      /Anyone Its server only observes. Only pilot must have a grant/,
    );
    const read = await row("files / read");
    for (const text of [
      "up to internal",
      "Covers no call for intern",
      "Denied for temp, part-time",
      '"text" or "bytes"',
      "own tenant",
    ])
      expect(read).toContain(text);
    expect(await row("files / stat")).not.toContain("paths");
    await page.sees("Classification");
    await page.getByLabel("Find").fill("/srv/reports/a.txt files.read");
    await page.sees(/^1 of \d+ tools .* reach \/srv\/reports\/a.txt/);

    const tools = Object.fromEntries(
      Array.from({ length: 51 }, (_, n) => [`t${n}`, policy.servers.files.tools.stat]),
    );
    const many = { ...policy, servers: { ...policy.servers, many: { owner: "ops", tools } } };
    await page.getByLabel("Find").fill("many");
    await stage.other.push(packBundle(many, { revision: "second" }));
    await page.comesToSee(/^The first 50 of \d+ tools in second/);
    await page.hit("Show more");
    await page.sees(/^51 of \d+ tools in second/);
  });

  test("the shadow panel shows other terms and approvals in full, against the active bundle alone", async () => {
    const { one, other } = stage;
    const clerk = newClerk();
    const candidate = regranted("page", { budget: { calls: 9, per: "1h" } });
    candidate.grants = candidate.grants.map((it) =>
      it.id === "look" ? { ...it, approval: { roles: ["legal"] } } : it,
    );
    await one.push(packBundle(policy, { revision: "third" }));
    await one.push(packBundle(candidate, { revision: "candidate" }), "?mode=shadow");
    for (const name of ["page", "look"]) await one.decide(clerk(name, { id: `of-${name}` }));
    const page = await stage.open("policies");
    await page.comesToSee("of-look");
    await page.comesToSee("of-page");
    const rows = page.locator("table.disagreements");
    expect(await rows.innerText()).toMatch(
      /Stricter[^]*clerk[^]*Approval\s+legal[^]*Other terms[^]*5 calls[^]*9 calls/,
    );
    expect(await rows.locator("a.opens").count()).toBe(2);
    expect(
      await rows.evaluate((table) =>
        [...table.querySelectorAll("td")].some((cell) => cell.scrollWidth > cell.clientWidth),
      ),
    ).toBe(false);

    await page.locator("table.bundles tr", { hasText: "candidate" }).getByText("Activate…").click();
    await page.comesToSee("Compared with third");
    expect(await page.locator("dialog").innerText()).toMatch(
      /Widened[^]*office\/page, for clerk[^]*5 calls[^]*-> 9 calls[^]*Narrowed[^]*office\/look[^]*-> approval/,
    );
    await page.hit("Cancel");

    await other.ok("POST", "/v1/bundles/first/activate");
    await one.sql(
      "INSERT INTO octroi.replicas VALUES (gen_random_uuid(), 'stuck', 1e9, 'first', NULL, now() + '1h')",
    );
    await page.comesToSee("not loaded on 1 replica");
    await page.sees("candidate against first");
    expect(await page.text()).toMatch(
      /not loaded on 1 replica[^]*Newly denied\s+0[^]*Not every call was compared/,
    );
    await one.sql("DELETE FROM octroi.replicas WHERE name = 'stuck'");

    await page.hit("Stop…");
    await other.push(packBundle(regranted("page", {}), { revision: "newer" }), "?mode=shadow");
    await page.hit("Stop");
    await page.sees("the shadow is now newer");
    expect((await one.ok("GET", "/v1/shadow")).revision).toBe("newer");
  });

  test("two people who roll back at once go back one step, and a lost answer is not called a failure", async () => {
    for (const revision of ["good", "bad"]) await stage.one.push(packBundle(policy, { revision }));
    const pages = [await stage.open("policies"), await stage.open("policies", undefined, stage.other)];
    for (const page of pages) await page.hit("Roll back…");
    await pages[0].loseAnswer("**/rollback*");
    await pages[0].hit("Roll back");
    await pages[0].sees("good is active.");
    await pages[1].hit("Roll back");
    await pages[1].sees("has since made good active");
    expect((await stage.one.decide(newClerk()("look"))).revision).toBe("good");
  });
}
