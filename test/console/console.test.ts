import * as sandboxed from "../sandbox/settings.js";
import { packBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";
import { call, launch, settings, signIn } from "./browser.js";

const read = (who) => call("analyst", "files", "read_text_file", { path: "/srv/reports/a" }, who);
const faults = [];
let service, browser, page;

const open = async (address, token = service.adminToken) =>
  (page = await signIn(browser, service, token, address, faults));
const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
const sees = (text) => page.getByText(text).first().waitFor();

beforeAll(async () => {
  [service, browser] = await Promise.all([
    startService({ bundle: packBundle(settings, { revision: "a/1" }) }),
    launch(),
  ]);
});
afterEach(async () => {
  await page?.close();
  expect(faults.splice(0)).toEqual([]);
});
afterAll(() => Promise.all([service.stop(), browser.close()]));

test("a hostile call of 1 MiB stays text, shows what it hides, and is approved after a question", async () => {
  const order = `<img src=x onerror=alert(1)>\u202e${"a\u200b".repeat(250_000)}`;
  const refund = call("support", "payments", "refund", { order, cents: 95000 });
  await service.decide(refund);
  await open("approvals", await service.token("approver", { subject: { id: "u-2", roles: ["finance"] } }));
  await sees("250,001 hidden characters");
  expect(await page.locator("nav a").allTextContents()).toEqual(["Approvals"]);
  const text = await page.locator("main").textContent();
  expect(text).toContain("<img src=x onerror=alert(1)>U+202E");
  expect(text).not.toMatch(/[\u202e\u200b]/);
  expect(await page.locator("main *").count()).toBeLessThan(1000);
  expect(await page.evaluate("localStorage.length + document.cookie.length")).toBe(0);
  await press("Approve…");
  await sees("Part of the arguments is not shown");
  await press("Approve");
  await sees("Nothing to review");
  expect((await service.decide(refund)).allow).toBe(true);
});

test("a linked list keeps the focus as it grows, and leads to a block that can be lifted", async () => {
  const first = await service.decide(read({ id: "u-5" }));
  await open("decisions?subject=u-5");
  await page.locator("a.opens").focus();
  await service.decide(read({ id: "u-5" }));
  await page.locator("a.opens").nth(1).waitFor();
  await page.keyboard.press("Enter");
  await sees(first.decisionId);
  await press("Block…");
  await page.getByLabel("Reason, for the record").fill("drill");
  await press("Block");
  await sees("The block is in force");
  expect((await service.decide(read({ id: "u-5" }))).reasons[0].code).toBe("blocked");
  await page.getByRole("link", { name: "Blocks" }).click();
  await press("Lift…");
  await press("Lift");
  await sees("Nothing is blocked");
});

test("a publisher rolls back and activates", async () => {
  await service.push(packBundle(settings.replace("20000 }", "9 }"), { revision: "a/2" }));
  await open("policies", await service.token("publisher"));
  await press("Roll back…");
  await press("Roll back");
  await sees("Rolled back to a/1");
  await press("Activate…");
  await press("Activate");
  await sees("a/2 is active");
  expect((await service.decide(read())).revision).toBe("a/2");
});

test("trying a call leaves no record and no approval", async () => {
  const rows = () =>
    service.sql(
      "SELECT id FROM octroi.records WHERE type = 'decision' UNION SELECT id FROM octroi.approvals ORDER BY id",
    );
  const before = await rows();
  await open("try");
  const fields = {
    subject: "u-6",
    roles: "support",
    server: "payments",
    name: "refund",
    arguments: '{"order":"1","cents":99999}',
  };
  for (const [name, value] of Object.entries(fields)) await page.locator(`[name=${name}]`).fill(value);
  await press("Try");
  await sees("finance, within 4 hours");
  expect(await rows()).toEqual(before);
});

test("an enforcer can't try, and a bound reader stays within its tenant", async () => {
  const token = await service.token("auditor", { tenant: "globex" });
  await service.decide(read({ tenant: "globex" }));
  await service.decide(read());
  expect(
    (await service.api("POST", "/v1/try", { body: read(), token: await service.token("enforcer") })).status,
  ).toBe(403);
  expect((await service.ok("POST", "/v1/try", { body: read(), token })).reasons[0].code).toBe("cross_tenant");
  expect((await service.api("GET", "/v1/tools", { token })).status).toBe(403);
  expect((await service.ok("GET", "/v1/overview", { token })).kinds[0]).toEqual({
    kind: "read",
    allowed: 1,
    denied: 0,
  });
});

test("every page fits a narrow window, a failure is explained, and a revoked token is signed out", async () => {
  const { id, token } = await service.ok("POST", "/v1/tokens", { body: { role: "admin" } });
  await open("overview", token);
  await page.setViewportSize({ width: 375, height: 700 });
  for (const name of [
    "overview",
    "decisions",
    "approvals?status=all",
    "blocks",
    "policies",
    "tools",
    "try",
  ]) {
    await page.goto(`${service.url}/console#/${name}`);
    await page.locator("main .card:visible").first().waitFor();
    expect([name, await page.evaluate("document.documentElement.scrollWidth")]).toEqual([name, 375]);
  }
  await page.goto(`${service.url}/console#/decisions?since=soon`);
  await sees('cannot read "soon" as a date');
  await service.ok("DELETE", `/v1/tokens/${id}`);
  await sees("unknown or was revoked");
  expect(await page.evaluate("sessionStorage.length")).toBe(0);
  await page.close();
  expect(faults.splice(0).filter((fault) => !/status of 40[01]/.test(fault))).toEqual([]);
});

test("a busy record is counted exactly", async () => {
  await service.sql(`SELECT octroi.open_day((now() AT TIME ZONE 'UTC')::date - 1);
    INSERT INTO octroi.records (id, chain, seq, type, tenant, kind, allow, body, hash)
    SELECT (lpad(to_hex(${Date.now()} - n * 20), 12, '0') || repeat('0', 20))::uuid, md5('chain')::uuid, 70001 - n,
      'decision', 'busy', 'read', n % 10000 > 0, '{}', '' FROM generate_series(1, 70000) n`);
  const token = await service.token("auditor", { tenant: "busy" });
  const { kinds } = await service.ok("GET", "/v1/overview?window=1h", { token });
  expect(kinds[0].denied).toBe(7);
  expect(kinds[0].allowed).toBe(69_993);
});

test("a confirm is shown as one, and is tried with and without a sandbox", async () => {
  await service.push(packBundle(sandboxed.settings));
  const { decisionId } = await service.decide(sandboxed.shellCall("npm test", { canConfirm: true }));
  await open(`decisions/${decisionId}`);
  await page.locator(".mark", { hasText: "Confirm" }).waitFor();
  await sees("Not reported");
  await page.goto(`${service.url}/console#/try/${decisionId}`);
  await sees("Would ask the person to confirm");
  await press("Edit as a new call");
  await page.locator("[name=sandbox]").selectOption("true");
  await press("Try");
  await sees("Would allow");
});
