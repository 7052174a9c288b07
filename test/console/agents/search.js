export function searchCases(stage) {
  test("each call is listed with the answer that the hook gave", async () => {
    const session = "listed";
    const read = await stage.shell("cat src/a.txt", { session });
    const closed = await stage.shell("cat .env", { session });
    const asked = await stage.shell("npm test", { session });
    expect([read.said, closed.said, asked.said]).toEqual(["allow", closed.record.reasons[0].code, "ask"]);
    const page = await stage.open(`decisions?session=${session}`);
    expect(await page.locator("table.decisions tbody").innerText()).toMatch(/Confirm[^]*Deny[^]*Allow/);
  });
}
