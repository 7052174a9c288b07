import { execFileSync, execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { readConfiguration } from "../../server/cli/serve/configuration.js";
import { regoBundle, testKey } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { programs } from "../support/programs.js";
import { auditKey, createDatabase, octroi, sql, startService } from "../support/service.js";

await programs("curl", "grpcurl");

const call = { subject: { id: "u-1" }, action: { name: "t" } };

describe("settings", () => {
  const read = (text, flags = {}, env = {}) => {
    const folder = tempFolder({ "octroi.yaml": text });
    return readConfiguration({ config: join(folder, "octroi.yaml"), ...flags }, env).then((settings) => ({
      folder,
      settings,
    }));
  };

  test.each(["\n", "\r\n", "\r"])("lines may end in %j", async (end) => {
    const { settings } = await read(["# Ours", "limits:", "  allow: 5s"].join(end));
    expect(settings.limits.allow).toBe(5000);
  });

  test("a flag beats the file, and the file's paths are relative to it", async () => {
    const text =
      "\ufeffhttp: 0.0.0.0:1\r\ngrpc: '[::1]:2'\r\ntrust: key.pem\r\nlimits:\r\n  allow: 5s\r\ntls:\r\n  # cert: later\r\n";
    const { folder, settings } = await read(
      text,
      { http: "localhost:3" },
      { OCTROI_ADMIN_TOKEN: "secret\n", DATABASE_URL: "" },
    );
    expect(settings).toMatchObject({
      http: { host: "localhost", port: 3 },
      grpc: { host: "::1", port: 2 },
      trust: [join(folder, "key.pem")],
      limits: { allow: 5000, evaluation: 250, request_bytes: 1 << 20 },
      admin_token: "secret",
    });
    expect(settings.database_url).toBeUndefined();
  });

  test.each([
    ["limits: { alow: 5s }", '"alow"'],
    ["limits: { allow: 30 }", "/limits/allow: expected a duration"],
    ["http: 8750", "HOST:PORT"],
    ["tls: { cert: a.pem }", "certificate and its key"],
    ["identity: { require_token: true }", "needs an issuer"],
    ["webhook: { url: 'https://hooks.example.com' }", "OCTROI_WEBHOOK_SECRET"],
    ["webhook: { url: 'https://u:p@hooks.example.com', secret: s }", "a user or a password"],
    ["admin_token: ' '", "/admin_token: is empty"],
    ["http: a\nhttp: b", "line 2"],
  ])("%j is refused", (text, cause) => expect(read(text)).rejects.toThrow(cause));
});

describe("a running service", () => {
  let service;
  beforeAll(async () => (service = await startService({ bundle: regoBundle("allow := true") })));
  afterAll(() => service.kill());

  test("works with grpcurl, through reflection", () => {
    const grpcurl = (method, ...flags) =>
      JSON.parse(
        execFileSync("grpcurl", ["-plaintext", ...flags, service.grpcUrl.replace("grpc://", ""), method]),
      );
    const body = JSON.stringify({ ...call, action: { name: "t", arguments: { a: [1] } } });
    const answer = grpcurl(
      "octroi.v1.DecisionService/Decide",
      "-H",
      `authorization: Bearer ${service.adminToken}`,
      "-d",
      body,
    );
    expect(answer).toMatchObject({ allow: true, arguments: { a: [1] } });
    return eventually(() => expect(grpcurl("grpc.health.v1.Health/Check")).toEqual({ status: "SERVING" }));
  });

  test("a start that can't succeed ends with one line that says how to fix it", async () => {
    const newer = await createDatabase();
    await sql(newer, "CREATE SCHEMA octroi; CREATE TABLE octroi.migrations AS SELECT 999 AS version");
    const trusting = ["--trust", testKey().publicFile, "--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0"];
    const cases = [
      [[], service.databaseUrl, "--trust"],
      [[...trusting, "--http", new URL(service.url).host], service.databaseUrl, "already in use.*--http"],
      [[...trusting, "--grpc", new URL(service.grpcUrl).host], service.databaseUrl, "already in use.*--grpc"],
      [trusting, `postgres://u:hunter2@127.0.0.1:${await freePort()}/d`, "ECONNREFUSED.*DATABASE_URL"],
      [trusting, newer, "upgrade Octroi"],
    ];
    for (const [flags, DATABASE_URL, cure] of cases) {
      const { code, stdout, stderr } = await octroi(["serve", ...flags], {
        env: { DATABASE_URL, OCTROI_AUDIT_KEY: auditKey },
        cwd: tempFolder(),
      });
      expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`^octroi: .*${cure}.*\n$`))]);
      expect(stdout + stderr).not.toContain("hunter2");
    }
  });

  test("SIGTERM lets an open request finish, then exits 0", async () => {
    const headers = { authorization: `Bearer ${service.adminToken}`, expect: "100-continue" };
    const pending = request(`${service.url}/v1/decide`, { method: "POST", headers });
    await once(pending, "continue");
    const exited = service.stop();
    await eventually(() => expect(service.output.join()).toContain("draining"));
    const [response] = await once(pending.end(JSON.stringify(call)), "response");
    const { allow, decisionId } = await json(response);
    expect([allow, await exited]).toEqual([true, 0]);
    expect(await service.sql("SELECT allow FROM octroi.records WHERE id = $1", [decisionId])).toEqual([
      { allow: true },
    ]);
  });
});

test("--dev prints a request that works, locks its folder, and keeps all that it had after a kill", async () => {
  const options = {
    store: "pglite",
    dataDir: join(tempFolder(), "it's here"),
    args: ["--dev"],
    env: { OCTROI_ADMIN_TOKEN: "", OCTROI_AUDIT_KEY: "" },
  };
  const first = await startService(options);
  let token, pasted;
  try {
    const curl = await eventually(() => first.output.find((line) => line.includes("curl")).trim());
    pasted = JSON.parse(execSync(curl, { stdio: "pipe" }));
    token = readFileSync(join(first.dataDir, "admin.token"), "utf8");
    expect(pasted.allow).toBe(true);
    expect(first.output.join()).toContain("the record is in PGlite");
    expect(first.output.join()).not.toContain("oct_");
    expect(
      ["admin.token", "dev.pem", "audit.key"].map((name) => statSync(join(first.dataDir, name)).mode & 0o777),
    ).toEqual([0o600, 0o600, 0o600]);
    await expect(startService(options)).rejects.toThrow("another service is using");
    await first.ok("POST", "/v1/bundles", { body: regoBundle("allow := true", { revision: "mine" }), token });
  } finally {
    await first.kill();
  }

  const second = await startService(options);
  try {
    expect(
      (await second.decide(call, readFileSync(join(second.dataDir, "enforcer.token"), "utf8"))).revision,
    ).toBe("mine");
    expect((await second.ok("GET", `/v1/decisions/${pasted.decisionId}`, { token })).allow).toBe(true);
  } finally {
    await second.stop();
  }
});
