// Writes docs/images/console.png. Given a folder, it also puts every page there, in both themes.
import { join } from "node:path";
import { packBundle } from "../support/bundles.js";
import { repository } from "../support/files.js";
import { startPostgres } from "../support/postgres.js";
import { createDatabase, startService } from "../support/service.js";
import { call, launch, settings, signIn } from "./browser.js";

const CALLS = [
  call("analyst", "files", "read_text_file", { path: "/srv/reports/q3.txt" }),
  call("analyst", "warehouse", "query", { sql: "SELECT id FROM orders" }, { id: "u-42" }),
  call("admin", "files", "write_file", { path: "/srv/scratch/a.md", content: "draft" }, { id: "u-8" }),
  call("oncall", "ops", "restart_approved_service", { service: "search" }, { id: "u-3" }),
  call("analyst", "files", "read_text_file", { path: "/srv/reports/hr/pay.csv" }),
  call("analyst", "warehouse", "query", { sql: "DELETE FROM orders" }, { id: "u-42" }),
  call("analyst", "web", "fetch", { url: "https://paste.example.net/" }),
  call("support", "payments", "refund", { order: "A-10\u202e42", cents: 95000 }, { id: "u-23" }),
];

/** Made-up traffic: copies of the real decisions, spread over a working day. */
const A_DAY = `
  SELECT octroi.open_day((now() AT TIME ZONE 'UTC')::date - 1);
  INSERT INTO octroi.records (id, chain, seq, type, server, tool, kind, allow, reason, body, hash)
  SELECT (lpad(to_hex((extract(epoch FROM now()) * 1000)::bigint - n * 6000), 12, '0') || left(md5(r.id || n::text), 20))::uuid,
    md5('made up')::uuid, row_number() OVER (), type, server, tool, kind, allow, reason, body, hash
  FROM octroi.records r, generate_series(1, 14000) n
  WHERE type = 'decision' AND random() < (0.55 + 0.4 * cos(n / 2300.0 - 0.9))
    * CASE kind WHEN 'read' THEN 1 WHEN 'write' THEN 0.3 ELSE 0.05 END * CASE WHEN allow THEN 1 ELSE 0.3 / seq END`;

const [folder] = process.argv.slice(2);
const postgres = await startPostgres();
const browser = await launch();
let service;
try {
  const databaseUrl = await createDatabase(postgres.url);
  service = await startService({ databaseUrl, bundle: packBundle(settings, { revision: "r-41" }) });
  await service.push(packBundle(settings.replace("max: 20000", "max: 30000"), { revision: "r-42" }));
  await service.push(
    packBundle(settings.replace("max: 20000", "max: 100000"), { revision: "r-43" }),
    "?mode=shadow",
  );
  const decisions = [];
  for (const request of CALLS) decisions.push(await service.decide(request));
  await service.ok("POST", "/v1/blocks", { body: { subject: "u-99", reason: "leaked token", for: "4h" } });
  await service.sql(A_DAY);

  const faults = [];
  const page = await signIn(browser, service, service.adminToken, "overview", faults);
  await page.locator(".chart").waitFor();
  await page.screenshot({ path: join(repository, "docs/images/console.png") });
  const pages = ["overview", "decisions", `decisions/${decisions[4].decisionId}`, "session?session=s-u-17"];
  for (const [index, address] of folder
    ? [...pages, "approvals", "blocks", "policies", "tools", "try"].entries()
    : []) {
    await page.goto(`${service.url}/console#/${address}`);
    await page.locator(".loading").first().waitFor({ state: "detached" });
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${index}-${colorScheme}.png`) });
    }
  }
  if (faults.length > 0) throw new Error(faults.join("\n"));
} finally {
  await browser.close();
  await service?.stop();
  postgres.remove();
}
