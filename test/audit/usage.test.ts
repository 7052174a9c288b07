import { cliPath, startService } from "../support/service.js";
import { call, DAY, decideAll, officeBundle, startShifted } from "./archive.js";

let service, tokens;

const usage = async (args = [], token = service.adminToken) =>
  JSON.parse(
    (
      await service.cli(["audit", "usage", "--json", ...args], {
        program: cliPath,
        env: { OCTROI_TOKEN: token },
      })
    ).stdout,
  );

beforeAll(async () => {
  service = await startService({ bundle: officeBundle() });
  const enforcer = (name, more) =>
    service.ok("POST", "/v1/tokens", { body: { role: "enforcer", name, ...more } });
  tokens = {
    removed: await enforcer("removed", { tenant: "acme" }),
    revoked: await enforcer("revoked"),
    expired: await enforcer("expired", { expires: "1d" }),
    idle: await enforcer("idle", { tenant: "globex" }),
    busy: await enforcer("busy"),
  };
  for (const name of ["removed", "revoked", "expired"]) await service.decide(call(), tokens[name].token);
  await service.ok("DELETE", `/v1/tokens/${tokens.revoked.id}`);
});
afterAll(() => service.stop());

test("a token shows when it was last used", async () => {
  const listed = (await service.ok("GET", "/v1/tokens")).tokens;
  expect(listed.filter((it) => it.lastUsedAt >= it.createdAt).map((it) => it.name)).toEqual([
    "removed",
    "revoked",
    "expired",
  ]);
  expect((await service.cli(["token", "list"])).stdout).toContain(listed[0].lastUsedAt);
});

describe("ten days later", () => {
  beforeAll(async () => {
    await service.stop();
    service = await startShifted(10 * DAY, { databaseUrl: service.databaseUrl });
    await service.token("enforcer", { name: "new" });
    await service.decide(
      call("note", {}, { subject: "u-2", tenant: "globex", server: "mail" }),
      tokens.busy.token,
    );
    // More than a page. A denial names its nearest grant, and a held call its own, and neither is a use.
    await decideAll(service, [
      ...Array(500).fill(call()),
      call("read", { path: "/etc/passwd" }),
      call("pay"),
    ]);
  });

  test("usage lists unused grants first, each server's users, and the enforcers that fell silent", async () => {
    const report = await usage();
    expect(report).toMatchObject({
      decisions: 506,
      truncated: false,
      grants: [
        { grant: "payments", calls: 0 },
        { grant: "notes", calls: 504 },
      ],
      servers: [
        { server: "files", tenant: "acme", subject: "u-1", calls: 503 },
        { server: "mail", tenant: "globex", subject: "u-2", calls: 1 },
      ],
      quiet: [
        { token: tokens.idle.id, calls: 0 },
        { token: tokens.removed.id, calls: 1, lastCall: report.firstCall },
      ],
    });
    expect((await usage(["--quiet", "30d"])).quiet).toEqual([]);
    const { stdout } = await service.cli(["audit", "usage", "--since", "1d"], { program: cliPath });
    expect(stdout).toMatch(/^Decisions read: 503,.*\(1 unused\).*payments +0 .*notes +501 .*removed +acme/s);
  });

  test("a bound reader learns of no other tenant, and of no grant that its rows don't name", async () => {
    expect(await usage([], await service.token("auditor", { tenant: "globex" }))).toMatchObject({
      grants: [{ grant: "notes", calls: 1 }],
      servers: [{ subject: "u-2" }],
      quiet: [{ name: "idle" }],
    });
  });
});
