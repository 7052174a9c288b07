import { randomBytes } from "node:crypto";
import { complete, newClerk } from "./office.js";

export function outcomeCases(replicas) {
  test("a result is screened, and the record keeps what the model was given and no raw secret", async () => {
    const { one, other } = replicas;
    const secret = `ghp_${randomBytes(18).toString("hex")}`;
    const decision = await one.decide(newClerk()("look"));
    const result = {
      structuredContent: { phone: "555-0100", note: `use ${secret} or canary-in-the-office` },
    };
    const { body } = await complete(other, decision, { result, executor: "worker-1" });
    expect(JSON.stringify(body)).not.toMatch(new RegExp(`555-0100|${secret}|canary-in-the-office`));

    const record = await one.record(decision.decisionId);
    expect(record.outcome).toMatchObject({
      status: "ok",
      executor: "worker-1",
      canary: true,
      result: body.result,
      redactions: body.redactions,
    });
    expect(record.outcome.digest).toMatch(/^[0-9a-f]{64}$/);
    expect(JSON.stringify(record)).not.toContain(secret);
    expect((await other.ok("GET", "/metrics")).match(/^octroi_canary_hits_total (\d+)/m)[1]).toBe("1");
  });

  test("the winning grant decides which fields are masked, and the tool's cap applies", async () => {
    const { one } = replicas;
    const manager = newClerk({ roles: ["manager"] });
    const seen = await complete(one, await one.decide(manager("look")), { result: { phone: "555-0100" } });
    expect(seen.body).toEqual({ result: { phone: "555-0100" }, redactions: [], truncated: false });
    const result = { content: [{ type: "text", text: "word ".repeat(1000) }] };
    const { body } = await complete(one, await one.decide(manager("look")), { result });
    expect(body.truncated).toBe(true);
    expect(Buffer.byteLength(JSON.stringify(body.result))).toBeLessThanOrEqual(1024);
  });

  test("a result's numbers keep their spelling, in the answer and in a repeat", async () => {
    const { one } = replicas;
    const post = async (path, body) =>
      (
        await fetch(one.url + path, {
          method: "POST",
          body,
          headers: { authorization: `Bearer ${one.adminToken}` },
        })
      ).text();
    const call = newClerk()("remove", {}, { idempotencyKey: "k" });
    const { decisionId } = await one.decide(call);
    const result = '{"id":9007199254740993,"$&":1.10}';
    expect(
      await post("/v1/complete", `{"decisionId":"${decisionId}","status":"ok","result":${result}}`),
    ).toContain(result);
    expect(await post("/v1/decide", JSON.stringify(call))).toContain(result);
  });

  test("of racing completions one is recorded, and only its own retry is answered again", async () => {
    const { one, other } = replicas;
    const decision = await one.decide(newClerk()("look"));
    const attempts = Array.from({ length: 10 }, (_, index) => ({ requestId: `r-${index}`, result: index }));
    const answers = await Promise.all(
      attempts.map((attempt, index) => complete(index % 2 ? one : other, decision, attempt)),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(9).fill(409)]);
    const winner = answers.findIndex(({ status }) => status === 200);
    expect((await complete(other, decision, attempts[winner])).body).toEqual(answers[winner].body);
    expect((await one.record(decision.decisionId)).outcome.result).toBe(winner);
  });

  test("only the token that got an allow can complete it", async () => {
    const { one } = replicas;
    const [mine, theirs, foreign] = [
      await one.token("enforcer"),
      await one.token("enforcer"),
      await one.token("enforcer", { tenant: "globex" }),
    ];
    const allowed = await one.decide(newClerk()("look"), mine);
    const denied = await one.decide(newClerk()("unlisted"), mine);
    expect((await complete(one, allowed, {}, theirs)).body).toMatchObject({ status: 403, code: "not_yours" });
    expect((await complete(one, allowed, {}, foreign)).body).toMatchObject({
      status: 404,
      code: "unknown_decision",
    });
    expect((await complete(one, denied, {}, mine)).body).toMatchObject({ status: 409, code: "not_allowed" });
    expect((await complete(one, { decisionId: "x\u0000" }, {}, mine)).status).toBe(404);
    expect((await complete(one, allowed, { status: "fine" }, mine)).status).toBe(400);
    expect((await complete(one, allowed, { status: "error" }, mine)).status).toBe(200);
  });

  test("an outcome's requestId does not let another result through unrecorded", async () => {
    const { one } = replicas;
    const decision = await one.decide(newClerk()("look"));
    const send = async (result) => (await complete(one, decision, { requestId: "r", result })).status;
    expect([await send("first"), await send("first"), await send("second")]).toEqual([200, 200, 409]);
  });
}
