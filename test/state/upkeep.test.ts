import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { sweepState } from "../../server/state/sweep.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { sql, startService } from "../support/service.js";
import { codeOf, complete, newClerk, office, redeem } from "./office.js";

const secret = randomUUID();
const deliveries = [];
const hook = createServer(async (request, response) => {
  deliveries.push({ headers: request.headers, body: await text(request) });
  response.writeHead(deliveries.length === 1 ? 500 : 204).end();
});
let service;

beforeAll(async () => {
  await once(hook.listen(0, "127.0.0.1"), "listening");
  service = await startService({
    bundle: packBundle({ ...office, label_window: "200ms" }),
    config: {
      limits: { allow: "200ms", idempotency_key: "200ms" },
      webhook: { url: `http://127.0.0.1:${hook.address().port}/` },
    },
    env: { OCTROI_WEBHOOK_SECRET: `whsec_${btoa(secret)}` },
  });
});
afterAll(async () => {
  await service.stop();
  hook.close();
});

test("the webhook announces an approval, signed, until the receiver accepts it", async () => {
  const { approval } = await service.decide(newClerk()("refund", { id: "1" }));
  await eventually(async () =>
    expect(await service.sql("SELECT announce_at FROM octroi.approvals")).toEqual([{ announce_at: null }]),
  );
  expect(deliveries).toHaveLength(2);
  const { headers, body } = deliveries[1];
  const signature = createHmac("sha256", secret)
    .update(`${approval.id}.${headers["webhook-timestamp"]}.${body}`)
    .digest("base64");
  expect(headers).toMatchObject({ "webhook-id": approval.id, "webhook-signature": `v1,${signature}` });
  expect(JSON.parse(body).approval).toMatchObject({
    id: approval.id,
    action: { name: "refund", arguments: { id: "1" } },
  });
});

test("tickets, labels and finished keys expire, and a key with no outcome does not", async () => {
  const clerk = newClerk();
  const [finished, unknown] = ["a", "b"].map((idempotencyKey) => clerk("remove", {}, { idempotencyKey }));
  await complete(service, await service.decide(finished));
  const { ticket } = await service.decide(unknown);
  for (const name of ["browse", "peek"]) await service.decide(clerk(name));
  await sleep(210);
  expect((await redeem(service, ticket)).body).toMatchObject({ status: 409, code: "ticket_expired" });
  expect(codeOf(await service.decide(clerk("send")))).toBe("granted");
  expect(codeOf(await service.decide(unknown))).toBe("in_progress");
  const again = await service.decide(finished);
  expect([codeOf(again), codeOf(await service.decide(finished))]).toEqual(["granted", "in_progress"]);
  await complete(service, again);
});

test("a sweep removes all expired state, and keeps the key whose outcome is unknown", async () => {
  await service.decide(newClerk()("page"));
  await service.ok("POST", "/v1/blocks", { body: { agent: "a", reason: "test", for: "1h" } });
  const counts = () =>
    Promise.all(
      ["claims", "budgets", "labels", "approvals", "blocks"].map(
        async (table) => (await service.sql(`SELECT FROM octroi.${table}`)).length,
      ),
    );
  // Each label is kept for its tenant, and for calls that name none.
  expect(await counts()).toEqual([3, 1, 4, 1, 1]);
  const query = async (statement, values) =>
    (await sql(service.databaseUrl, statement, values)).map(({ count }) => ({ count: Number(count) }));
  await sweepState({ query }, Date.now() + 3 * 86_400_000);
  expect(await counts()).toEqual([1, 0, 0, 0, 0]);
});

test("a key that has outlasted its decision's row can still be released, by an unbound responder", async () => {
  const call = newClerk()("remove", {}, { idempotencyKey: "k" });
  const { decisionId } = await service.decide(call);
  await service.sql("DELETE FROM octroi.records WHERE id = $1", [decisionId]);
  const release = async (binding) =>
    (
      await service.api("POST", `/v1/decisions/${decisionId}/release`, {
        token: await service.token("responder", binding),
      })
    ).status;
  expect([await release({ tenant: "acme" }), await release(), await release()]).toEqual([404, 200, 404]);
  expect(codeOf(await service.decide(call))).toBe("granted");
});

test("a call that uses no state never touches its tables, and one that does is denied without them", async () => {
  await service.sql(
    ["claims", "budgets", "labels", "approvals"]
      .map((table) => `ALTER TABLE octroi.${table} RENAME TO no_${table}`)
      .join(";"),
  );
  const clerk = newClerk();
  expect(codeOf(await service.decide(clerk("remove", {}, { requestId: "r" })))).toBe("granted");
  for (const name of ["page", "move", "refund", "send", "browse"]) {
    expect((await service.api("POST", "/v1/decide", { body: clerk(name) })).body).toMatchObject({
      status: 503,
      code: "unavailable",
    });
  }
  const { decisions } = await service.ok("POST", "/v1/decide/batch", {
    body: { requests: [clerk("page"), clerk("look")] },
  });
  expect(decisions.map(codeOf)).toEqual(["unavailable", "granted"]);
});
