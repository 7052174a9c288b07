import { readFileSync } from "node:fs";
import { join } from "node:path";
import { opaBundle } from "../support/bundles.js";
import { repository } from "../support/files.js";
import { startService } from "../support/service.js";

const firstPolicy = readFileSync(join(repository, "bundles/examples/first-policy/authz.rego"), "utf8");

function readFile(more = {}) {
  return {
    subject: { id: "u-1", roles: ["analyst"], tenant: "acme" },
    action: { name: "read_file", arguments: { path: "/a" } },
    resource: { sensitivity: "internal" },
    ...more,
  };
}

describe.each(["postgres", "pglite"])("on %s", (store) => {
  let service;
  beforeAll(async () => (service = await startService({ store })));
  afterAll(async () => expect(await service.stop()).toBe(0));

  test("with no bundle, the service is alive but not ready, and denies on the record", async () => {
    expect((await service.api("GET", "/healthz", { token: null })).status).toBe(200);
    expect((await service.api("GET", "/readyz", { token: null })).status).toBe(503);
    const { decisionId, allow, reasons } = await service.decide(readFile());
    expect([allow, reasons[0].code]).toEqual([false, "no_policy"]);
    expect((await service.record(decisionId)).allow).toBe(false);
  });

  describe("with a bundle", () => {
    beforeAll(() => service.push(opaBundle({ "authz.rego": firstPolicy }, { revision: "first" })));

    test("an allow is on record with the caller, the request and the policy's exact input", async () => {
      const traceparent = `00-${"1".repeat(32)}-${"2".repeat(16)}-01`;
      const created = await service.ok("POST", "/v1/tokens", { body: { role: "enforcer", name: "files" } });
      const request = readFile({ environment: { server: "files", session: "s-1" }, requestId: "r-1" });
      const decision = await service.ok("POST", "/v1/decide", {
        body: request,
        token: created.token,
        headers: { traceparent },
      });
      expect(decision).toEqual({
        decisionId: expect.stringMatching(/^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab]/),
        allow: true,
        reasons: [{ code: "granted", message: expect.any(String) }],
        revision: "first",
        arguments: { path: "/a" },
        expiresAt: expect.any(String),
      });

      const record = await service.record(decision.decisionId);
      const action = { ...request.action, method: "tools/call" };
      expect(record).toMatchObject({
        ...decision,
        api: "http",
        caller: { id: created.id, name: "files" },
        traceparent,
      });
      expect(record.request).toEqual({ ...request, action });
      expect(record.input).toEqual({
        subject: { ...request.subject, verified: false },
        action,
        resource: request.resource,
        environment: { ...request.environment, time: record.time },
        tool: "read_file",
        user: { role: "analyst" },
        timestamp: record.time,
      });
      expect(Date.parse(decision.expiresAt) - Date.parse(record.time)).toBe(30_000);
      expect((await service.api("GET", "/readyz", { token: null })).status).toBe(200);
    });

    test("a field that is left out, empty or null is absent from the input", async () => {
      const request = {
        subject: { id: "u-1", roles: [], tenant: "", agent: null },
        action: { name: "read_file" },
        request_id: "r",
      };
      const decision = await service.decide(request);
      const { input, time } = await service.record(decision.decisionId);
      expect(decision.allow).toBe(false);
      expect(input.subject).toEqual({ id: "u-1", verified: false });
      expect(input.environment).toEqual({ time });
      expect(input).not.toHaveProperty("resource");
    });

    test("a burst gets one row for every answer", async () => {
      const requests = Array(1000).fill(readFile({ environment: { session: "burst" } }));
      const batches = await Promise.all(
        [1, 2, 3].map(() => service.ok("POST", "/v1/decide/batch", { body: { requests } })),
      );
      const answered = batches.flatMap(({ decisions }) => decisions.map(({ decisionId }) => decisionId));
      const recorded = [];
      for (let cursor = ""; cursor !== undefined;) {
        const page = await service.ok("GET", `/v1/decisions?session=burst&limit=1000&cursor=${cursor}`);
        recorded.push(...page.decisions.map(({ decisionId }) => decisionId));
        cursor = page.next;
      }
      expect(recorded).toEqual(answered.toSorted().toReversed());
      expect(new Set(recorded).size).toBe(3000);
    });

    test("any text is recorded as sent, can be searched for, and harms no call in its commit", async () => {
      const texts = ["a\u0000b", "\ud800", "\ufffd", "\x1e\x1f", "'; --\\", "é".repeat(20_000), "plain"];
      const requests = texts.map((text) =>
        readFile({
          subject: { id: text, roles: ["analyst"], tenant: text },
          action: { name: "read_file", arguments: { [text]: text } },
        }),
      );
      const { decisions } = await service.ok("POST", "/v1/decide/batch", { body: { requests } });
      for (const [index, { decisionId }] of decisions.entries()) {
        const { request } = await service.record(decisionId);
        expect([request.subject.id, request.action.arguments]).toEqual([
          texts[index],
          { [texts[index]]: texts[index] },
        ]);
      }
      expect(decisions.at(-1).allow).toBe(true);
      for (const index of [0, 2, 3, 4]) {
        const found = await service.ok("GET", `/v1/decisions?subject=${encodeURIComponent(texts[index])}`);
        expect(found.decisions.map(({ decisionId }) => decisionId)).toEqual([decisions[index].decisionId]);
      }
    });

    test("one bad item of a batch is a recorded deny and spoils no other", async () => {
      const large = readFile({ action: { name: "read_file", arguments: { text: "x".repeat(1 << 20) } } });
      const requests = [
        readFile(),
        { colour: "red" },
        7,
        large,
        readFile({ resource: { sensitivity: "critical" } }),
      ];
      const { decisions } = await service.ok("POST", "/v1/decide/batch", { body: { requests } });
      expect(decisions.map(({ reasons }) => reasons[0].code)).toEqual([
        "granted",
        ...Array(3).fill("invalid_request"),
        "denied",
      ]);
      expect((await service.record(decisions[1].decisionId)).reasons[0].message).toContain("colour");
    });

    test("a search filters by each fact, and by time", async () => {
      const subject = { id: "finder", roles: ["analyst"], tenant: "found", agent: "hound" };
      const environment = { server: "lost", session: "hunt" };
      const allowed = await service.decide(readFile({ subject, environment }));
      const denied = await service.decide({ subject, environment, action: { name: "other" } });
      const ids = async (query) =>
        (await service.ok("GET", `/v1/decisions?${query}`)).decisions.map((it) => it.decisionId);
      for (const query of [
        "subject=finder",
        "tenant=found",
        "agent=hound",
        "server=lost",
        "session=hunt&since=1h&tool=",
      ]) {
        expect(await ids(query)).toEqual([denied.decisionId, allowed.decisionId]);
      }
      expect(await ids("subject=finder&allow=true")).toEqual([allowed.decisionId]);
      expect(await ids("subject=finder&reason=denied&tool=other")).toEqual([denied.decisionId]);
      expect(await ids("subject=finder&until=2020-01-01")).toEqual([]);
      expect(await ids("subject=finder&since=2999-01-01T00:00:00+01:00")).toEqual([]);
    });

    test.each([
      ["/v1/decisions?since=yesterday", 400, "yesterday"],
      ["/v1/decisions?since=2026-02-30", 400, "2026-02-30"],
      ["/v1/decisions?subjct=a", 400, "subjct"],
      ["/v1/decisions?cursor=x", 400, "cursor"],
      ["/v1/decisions/not-an-id", 404, "no decision"],
      ["/v1/decisions/%ff", 400, "escape"],
      ["/v1/nothing", 404, "no route"],
    ])("GET %s is a problem document that names the cause", async (path, status, cause) => {
      const answer = await service.api("GET", path);
      expect(answer.headers.get("content-type")).toBe("application/problem+json");
      expect(answer.body).toMatchObject({
        status,
        code: expect.any(String),
        detail: expect.stringContaining(cause),
      });
    });

    test("the log is JSON and holds no token and no argument", () => {
      expect(service.output.map((line) => JSON.parse(line).level)).not.toContain("error");
      expect(service.output.join()).not.toMatch(new RegExp(`${service.adminToken}|oct_|"/a"`));
    });
  });
});
