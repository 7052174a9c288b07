import { join } from "node:path";

export function toolCases(stage) {
  const rowOf = (page, name) =>
    page.locator("tr", { has: page.getByText(`agent / ${name}`, { exact: true }) });

  test("Find takes a real path, and says of it what the hook is then told", async () => {
    await stage.push(({ grants }) =>
      grants.push({
        id: "drop",
        roles: ["developer"],
        capabilities: ["files.write"],
        write_paths: [join(stage.home, "out*")],
      }),
    );
    const [open, closed] = ["outside/a", "elsewhere"].map((name) => join(stage.home, name));
    const page = await stage.open(`tools?find=${encodeURIComponent(`${open} files.write`)}`);
    const line = rowOf(page, "write").locator("details", { hasText: "by drop" });
    expect(await line.innerText()).toMatch(/^Allow for developer by drop/);
    await line.locator("summary").click();
    await line.getByText(open).waitFor();
    expect((await stage.hook("Write", { file_path: open, content: "x" })).record.grant).toBe("drop");

    await page.getByLabel("Find").fill(`${closed} files.write`);
    await page.sees("No grant covers a call that reaches it");
    expect((await stage.hook("Write", { file_path: closed, content: "x" })).said).toBe("no_grant");
  });

  test("a deny rule shows only where it can fire, long lists open, and names break between words", async () => {
    await stage.push(({ servers, grants }) => {
      const schema = {
        type: "object",
        properties: { size: { enum: [...Array(30).keys()].map((n) => `size-${n}`) } },
      };
      const capability = "warehouse.inventory.adjust";
      servers.agent.tools.adjust = { capability, kind: "read", schema };
      grants.push(
        ...[...Array(25).keys()].map((n) => ({
          id: `g${n}`,
          roles: [`team-${n}`],
          capabilities: [capability],
        })),
      );
    });
    const page = await stage.open("tools?find=coding-no-credentials");
    await rowOf(page, "shell").getByText("coding-no-credentials").waitFor();
    expect(await page.locator("tbody tr").count()).toBe(1);
    expect((await stage.shell("gh auth token")).said).toBe("denied");

    await page.getByLabel("Find").fill("adjust");
    const row = rowOf(page, "adjust");
    await page.hit("Show more rules", row);
    await row.getByText("team-24").waitFor();
    await row.getByText("must be one of 30 values").click();
    await row.getByText("size-29").waitFor();
    const words = row.locator("[data-label=Capability] code");
    expect(await words.evaluateAll((all) => all.map((word) => word.getClientRects().length))).toEqual([
      1, 1, 1,
    ]);
  });
}
