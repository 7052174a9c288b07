import { codeOf, newClerk } from "../../state/office.js";

export function approvalCases(stage) {
  const approver = (id, tenant) =>
    stage.one.token("approver", { subject: { id, roles: ["finance"] }, tenant });

  test("of two approvers, the slower sees who answered, on the card that they are reading and in the dialog", async () => {
    const { one, other } = stage;
    const call = newClerk({ tenant: "race" })("refund");
    await one.decide(call);
    const slow = await stage.open("approvals", await approver("f-1", "race"));
    const quick = await stage.open("approvals", await approver("f-2", "race"), other);
    await slow.getByText("The whole call").click();
    await slow.hit("Refuse…");
    await quick.hit("Approve…");
    await quick.getByLabel("Note for the record").fill("checked");
    await quick.hit("Approve");
    await quick.sees("Nothing to review");

    await slow.hit("Refuse");
    await slow.sees("f-2 already approved this call");
    await slow.hit("Cancel");
    await slow.comesToSee(/Approved by f-2 at .* Note: checked/);
    expect(await slow.locator(".card h2").innerText()).toMatch(/^Approved/);
    expect(await slow.locator("details[open]").count()).toBe(1);
    expect(codeOf(await one.decide(call))).toBe("granted");
  });

  test("a slow approval can't be cancelled, and one whose answer is lost is reported as made", async () => {
    const call = newClerk({ tenant: "slow" })("refund");
    await stage.one.decide(call);
    const page = await stage.open("approvals", await approver("f-1", "slow"));
    const held = new Promise((resolve) => page.route("**/approve", resolve));
    await page.hit("Approve…");
    await page.hit("Approve");
    const route = await held;
    await page.getByRole("button", { name: "Cancel" }).click({ force: true });
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    expect(await page.locator("dialog[open]").innerText()).toContain("Working…");
    await route.fetch();
    await route.abort();
    await page.sees("The call was approved.");
    expect(codeOf(await stage.other.decide(call))).toBe("granted");
  });

  test("a person's request among a looping agent's can be reached by page and by filter", async () => {
    const loop = newClerk({ tenant: "many", agent: "loop" });
    for (let n = 0; n < 61; n++)
      await stage.one.decide(
        n === 30 ? newClerk({ tenant: "many", id: "u-30" })("refund") : loop("refund", { id: `${n}` }),
      );
    const page = await stage.open("approvals", await approver("f-1", "many"));
    await page.sees("61 requests waiting.");
    await page.getByRole("link", { name: "Newer" }).click();
    await page.sees("u-30");
    await page.getByLabel("Find").fill("U-30 ");
    await page.keyboard.press("Enter");
    await page.sees("1 request waiting, with this filter.");
  });

  test("a request that expired stays expired under a later block, and keeps its answer", async () => {
    const { one } = stage;
    const [clerk, token] = [newClerk({ tenant: "late" }), await approver("f-1", "late")];
    const [lapsed, waiting] = [
      await one.decide(clerk("refund", { id: "1" })),
      await one.decide(clerk("refund", { id: "2" })),
    ];
    await one.ok("POST", `/v1/approvals/${lapsed.approval.id}/approve`, { token, body: { note: "in time" } });
    await one.sql("UPDATE octroi.approvals SET expires_at = created_at WHERE id = $1", [lapsed.approval.id]);
    await one.ok("POST", "/v1/blocks", {
      body: { subject: clerk.subject.id, tenant: "late", reason: "drill" },
    });
    const page = await stage.open("approvals?status=all", token);
    await page.sees(/Approved by f-1 .* Note: in time. Expired at/);
    expect(await page.locator(".card h2 .mark").allInnerTexts()).toEqual(["Ended by a block", "Expired"]);
    const { body } = await one.api("POST", `/v1/approvals/${waiting.approval.id}/approve`, { token });
    expect(body.detail).toBe("this approval was voided when first-admin blocked its subject");
  });
}

export function blockCases(stage) {
  const block = (body) =>
    stage.other.ok("POST", "/v1/blocks", { body: { reason: "about another tenant", ...body } });

  test("a tenant's responder sees a block on every tenant, is told that lifting theirs is not enough, and sees it go", async () => {
    const call = newClerk({ tenant: "own", agent: "twice" })("look");
    const everywhere = await block({ agent: "twice" });
    await block({ agent: "twice", tenant: "own", reason: "ours" });
    await block({ agent: "elsewhere", tenant: "globex" });
    const page = await stage.open("blocks", await stage.one.token("responder", { tenant: "own" }));
    await page.sees("Not yours to lift");
    expect(await page.text()).not.toMatch(/elsewhere|another tenant/);
    await page.hit("Lift…");
    await page.sees("they stay denied");
    await page.loseAnswer("**/v1/blocks/*");
    await page.hit("Lift");
    await page.sees("The block was lifted.");
    expect(codeOf(await stage.other.decide(call))).toBe("blocked");
    await stage.other.ok("DELETE", `/v1/blocks/${everywhere.id}`);
    await page.comesToSee("Nothing is blocked");
    expect(codeOf(await stage.other.decide(call))).toBe("granted");
  });

  test("a typed name blocks what it seems to, once, or the dialog says why not", async () => {
    const call = newClerk({ tenant: "typed", agent: "mailer" })("look");
    await stage.one.decide(call);
    const token = await stage.one.token("responder", { tenant: "typed" });
    const page = await stage.open("blocks", token);
    await page.hit("Add a block…");
    await page.getByLabel("Reason, for the record").fill("drill");
    await page.getByLabel("What to block").selectOption("tool");
    await page.getByLabel("Value").fill("office / look");
    // On a busy machine the search stops before the oldest row.
    await page.sees(/No (call on record|recent call) has this tool/);
    await page.hit("Block");
    await page.sees("leave out the server and the slash");

    await page.getByLabel("What to block").selectOption("agent");
    await page.getByLabel("Value").fill("mailer ");
    await page.route("**/v1/blocks", (route) => route.abort());
    await page.loseAnswer("**/v1/blocks?once=true");
    await page.hit("Block");
    await page.sees("It is not known whether that took effect.");
    await page.hit("Block");
    await page.sees("The block is in force.");
    expect((await stage.other.ok("GET", "/v1/blocks", { token })).blocks).toHaveLength(1);
    expect(codeOf(await stage.other.decide(call))).toBe("blocked");
  });
}
