import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { repository } from "../support/files.js";
import { createDatabase } from "../support/service.js";

test("the demo shows an allow, a deny, their rows, a masked secret and a deny without the service", async () => {
  // The script's own first step, building, is left out: other suites are running from the build.
  const program = 'await (await import("./scripts/demo/show.js")).showDemo(process.argv[1])';
  const args = ["--input-type=module", "--eval", program, await createDatabase()];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: repository });
  const [intro, guarded, rows, proxied, stopped] = stdout.split(/^\d\. /m);

  expect(intro).toContain("PostgreSQL");
  expect(guarded).toMatch(/q3\.txt\s+allow {2}Revenue rose/);
  const [, denialId] = /salaries\.csv\s+deny +Denied \(too_sensitive\).* Decision (\S+)\./.exec(guarded);
  expect(rows).toMatch(/allow {2}u-17 read_text_file q3\.txt \(granted, outcome ok\)/);
  expect(rows).toContain(`${denialId}  deny   u-17 read_text_file hr/salaries.csv (too_sensitive)`);
  expect(proxied).toMatch(/q3\.txt\s+allow {2}Revenue rose/);
  expect(proxied).toMatch(/deploy\.txt\s+allow {2}Reports are published with GITHUB_TOKEN=\[/);
  expect(proxied).toMatch(/forged\.txt\s+deny +Denied \(no_grant\).*\s+forged\.txt does not exist/);
  expect(stopped).toMatch(/q3\.txt\s+deny +Denied \(unavailable\)/);
  expect(stdout).not.toMatch(/ghp_\w{36}|81000/);
});
