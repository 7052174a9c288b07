import { randomUUID } from "node:crypto";
import { join } from "node:path";

const PHONE = { width: 375, height: 700 };

/** Every command and edit of a trainee waits for a lead, and a push also for the security team. */
function withTrainees({ grants, denies }) {
  const terms = { roles: ["trainee"], approval: { roles: ["lead"], lasts: "2d" } };
  grants.push(
    { id: "trainee-commands", ...terms, capabilities: ["shell.run"], commands: ["*"] },
    { id: "trainee-edits", ...terms, capabilities: ["files.write"], paths: ["{home}/projects"] },
  );
  denies.push({
    id: "pushes",
    roles: ["trainee"],
    commands: ["git push"],
    approval: { roles: ["security"] },
  });
}

export function approvalCases(stage) {
  let revision;
  beforeEach(async () => {
    if (revision) await stage.activate(revision);
    else ({ revision } = await stage.push(withTrainees));
  });

  /** A trainee and the approvers of a tenant that no other test uses. */
  async function newTeam() {
    const tenant = randomUUID();
    const tokenOf = (role, id, roles) => stage.one.token(role, { tenant, subject: { id, roles } });
    const options = { token: await tokenOf("enforcer", "t-1", ["trainee"]) };
    const lead = await tokenOf("approver", "l-1", ["lead"]);
    const colleague = await tokenOf("approver", "l-2", ["lead"]);
    const answer = (verb, { record }) =>
      stage.one.ok("POST", `/v1/approvals/${record.approval.id}/${verb}`, { token: colleague });
    return { tenant, options, lead, answer, tokenOf };
  }

  /** The text of what lies outside the width of the screen, or in a box inside the dialog that scrolls by itself. */
  const outOfView = (page) =>
    page.locator("dialog *").evaluateAll((elements) =>
      elements
        .filter((it) => {
          const { overflowY } = it.ownerDocument.defaultView.getComputedStyle(it);
          const scrolls = overflowY !== "visible" && it.scrollHeight > it.clientHeight + 1;
          return scrolls || it.getBoundingClientRect().right > 375 || it.matches(".more, .omitted");
        })
        .map((it) => it.textContent),
    );

  test("an edit is a diff with its file and mode, and what was shown is what is allowed", async () => {
    const { options, lead } = await newTeam();
    const file_path = join(stage.project, "src/a.txt");
    const textWith = (line) => `${"same\n".repeat(80)}${line}\n${"same\n".repeat(80)}`;
    const input = { file_path, old_string: textWith("limit = 5"), new_string: textWith("limit = 5000") };
    const edit = (replace_all) => stage.hook("Edit", { ...input, replace_all }, options);
    expect((await edit(true)).said).toBe("approval_required");

    const page = await stage.open("approvals", lead);
    await page.setViewportSize(PHONE);
    await page.hit("Approve…");
    const dialog = page.locator("dialog");
    expect(await dialog.locator(".edit header").innerText()).toBe(`${file_path}\nReplaces every occurrence`);
    expect(await dialog.locator("del, ins").allTextContents()).toEqual(["limit = 5↵", "limit = 5000↵"]);
    expect((await dialog.locator("ins").boundingBox()).y).toBeLessThan(PHONE.height);
    const { stdout } = await stage.one.cli(["approval", "list"], { env: { OCTROI_TOKEN: lead } });
    expect(stdout).toMatch(/a.txt \(Replaces every occurrence\)[^]*- limit = 5\n +\+ limit = 5000\n/);
    await page.hit("Approve");
    await page.sees("The call was approved.");
    expect([(await edit(false)).said, (await edit(true)).said]).toEqual(["approval_required", "allow"]);
  });

  test("a command is its programs, files and hosts, then all of its text, on a phone too, and names every role", async () => {
    const { options, lead, tokenOf } = await newTeam();
    const steps = Array.from({ length: 70 }, (_, n) => `echo "step ${n} of the release"`).join(" &&\n");
    const command = `curl https://example.com/notes && git push && ${steps} && rm -rf migrations`;
    expect((await stage.shell(command, options)).said).toBe("approval_required");

    const partial = await stage.open("approvals", await tokenOf("approver", "s-1", ["security"]));
    await partial.sees("Asked of security, who is also lead");
    await partial.sees("To approve it, you must also be lead.");
    expect((await stage.one.ok("GET", "/v1/approvals", { token: lead })).total).toBe(0);

    const page = await stage.open("approvals", await tokenOf("approver", "b-1", ["lead", "security"]));
    await page.setViewportSize(PHONE);
    await page.hit("Approve…");
    const dialog = page.locator("dialog");
    expect(await dialog.locator(".facts").innerText()).toMatch(
      /^Runs\s+curl\s+git push\s+echo\s+rm\s+Removes\s+\S+\/migrations and all below it[^]*Hosts\s+example.com$/,
    );
    expect(await dialog.locator(".string").first().textContent()).toBe(command.replaceAll("\n", "↵"));
    expect([await dialog.evaluate((it) => it.scrollTop), await outOfView(page)]).toEqual([0, []]);
    await page.hit("Approve");
    await page.sees("The call was approved.");
    expect((await stage.shell(command, options)).said).toBe("allow");
  });

  test("an approver sees the whole grant that they open, and can end it", async () => {
    const { options, lead } = await newTeam();
    const said = async (command) => (await stage.shell(command, options)).said;
    await said("touch one");
    const page = await stage.open("approvals", lead);
    await page.setViewportSize(PHONE);
    await page.hit("Approve…");
    await page.getByLabel("Approve for").selectOption({ label: "The whole grant, for 2 days" });
    await page.sees("This opens the whole grant.");
    expect(await page.locator("dialog").innerText()).toMatch(
      /commands[^]*\*[^]*trainee-commands[^]*agent \/ shell/,
    );
    expect(await outOfView(page)).toEqual([]);
    await page.hit("Approve");
    await page.sees("The call was approved.");
    const answers = await Promise.all(["touch two", "cat .env", "gh auth token", 'eval "$X"'].map(said));
    expect(answers).toEqual(["allow", "too_sensitive", "denied", "approval_required"]);

    await page.go("approvals?status=lasting");
    await page.sees("1 request in force.");
    await page.hit("End…");
    await page.hit("End");
    await page.sees("Ended by l-1");
    expect(await said("touch two")).toBe("approval_required");
  });

  test("cards keep their places, the filter takes a card's title, and a lost answer names the colleague", async () => {
    const { options, lead, answer } = await newTeam();
    const [first, second] = [
      await stage.shell("touch one", options),
      await stage.shell("touch two", options),
    ];
    const page = await stage.open("approvals", lead);
    await page.setViewportSize(PHONE);
    await page.getByLabel("Find").fill("agent / shell");
    await page.keyboard.press("Enter");
    await page.sees("2 requests waiting, with this filter.");
    const places = () => page.locator(".request").evaluateAll((cards) => cards.map((it) => it.offsetTop));
    const before = await places();
    await answer("refuse", first);
    await page.comesToSee("Refused by l-2");
    expect(await places()).toEqual(before);

    await page.hit("Approve…");
    await answer("approve", second);
    await page.loseAnswer("**/approve");
    await page.hit("Approve");
    await page.sees(/no longer waits: approved. l-2 already approved it/);
    expect((await stage.shell("touch two", options)).record.approval.decidedBy).toBe("l-2");
    await page.hit("Cancel");
    await page.hit("Update the list");
    await page.sees("No request matches");
  });

  test("an older, shorter block does not pass for a new one, and a colleague's lifting is named", async () => {
    const { tenant, options } = await newTeam();
    const [token, colleague] = await Promise.all(
      ["r-1", "r-2"].map((name) => stage.one.token("responder", { tenant, name })),
    );
    const older = await stage.one.ok("POST", "/v1/blocks", {
      token,
      body: { subject: "t-1", reason: "leak", for: "15m" },
    });
    const page = await stage.open("blocks", token);
    await page.hit("Add a block…");
    await page.getByLabel("Value").fill("t-1");
    await page.locator("select[name=for]").selectOption("7d");
    await page.getByLabel("Reason, for the record").fill("leak");
    await page.route("**/v1/blocks?once=true", (route) => route.abort());
    await page.hit("Block");
    await page.sees("That has not taken effect so far.");
    await page.hit("Cancel");

    await page.hit("Lift…");
    await stage.one.ok("DELETE", `/v1/blocks/${older.id}`, { token: colleague });
    await page.hit("Lift");
    await page.sees("This block was already lifted by r-2");
    expect((await stage.shell("touch one", options)).said).toBe("approval_required");
  });
}
