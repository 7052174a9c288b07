import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { regoBundle } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { sharedCluster } from "../support/postgres.js";
import { cleanEnvironment, createDatabase, sql, startService } from "../support/service.js";

const manual = readFileSync(join(repository, "docs/guides/database.md"), "utf8");
const [, commands] = /## Backup and restore[^]*?```sh\n([^]*?)```/.exec(manual);

async function newRole() {
  const name = `role_${randomUUID().replaceAll("-", "")}`;
  await sql(await sharedCluster(), `CREATE ROLE ${name} LOGIN`);
  return name;
}

async function newDatabase(owner, role) {
  const url = new URL(await createDatabase());
  await sql(url.href, `ALTER DATABASE ${url.pathname.slice(1)} OWNER TO ${owner}`);
  const as = (username) => Object.assign(new URL(url), { username }).href;
  return { DATABASE_URL: as(role), DATABASE_OWNER_URL: as(owner) };
}

const start = (env, bundle) => startService({ databaseUrl: env.DATABASE_URL, env, bundle });

test("the manual's backup, restored under another owner, keeps policy, tokens, keys and an intact record", async () => {
  const role = await newRole();
  const [before, after] = [
    await newDatabase(await newRole(), role),
    await newDatabase(await newRole(), role),
  ];
  const call = { subject: { id: "u-1" }, action: { name: "t", arguments: { a: 1 } }, idempotencyKey: "k" };
  const first = await start(before, regoBundle("allow := true"));
  let token, decisionId;
  try {
    token = await first.token("enforcer", { tenant: "acme" });
    ({ decisionId } = await first.decide(call, token));
    await first.ok("POST", "/v1/complete", { body: { decisionId, status: "ok", result: "done" }, token });
  } finally {
    await first.stop();
  }

  const env = { ...cleanEnvironment(), ...before, NEW_OWNER_URL: after.DATABASE_OWNER_URL };
  execFileSync("sh", ["-ec", commands], { env, cwd: tempFolder(), stdio: "pipe" });

  const second = await start(after);
  try {
    expect((await second.decide(call, token)).previous).toEqual({ decisionId, result: "done" });
    const stranger = await second.token("auditor", { tenant: "globex" });
    expect((await second.api("GET", `/v1/decisions/${decisionId}`, { token: stranger })).status).toBe(404);
    const { code, stdout } = await second.cli(["audit", "verify", "--json"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { intact: true, faultCount: 0 }]);
  } finally {
    await second.stop();
  }
});
