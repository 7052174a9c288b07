// One token's backlog, and another token's call that arrives behind it.
import { regoBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";
import { shopCall } from "./policy.js";

const RULES = `allow if {
  size := object.get({"slow": 150, "endless": 5000}, input.tool, 1)
  count([1 | some _ in numbers.range(1, size); some _ in numbers.range(1, size); false]) == 0
}`;

const keyed = () => ({ ...shopCall("quick"), idempotencyKey: "k" });

let service;
beforeAll(
  async () =>
    void (service = await startService({
      bundle: regoBundle(RULES),
      config: { limits: { database: "50s" } },
    })),
);
afterAll(() => service.stop());

test.each([
  ["slow evaluations", 200, () => shopCall("slow")],
  ["evaluations that time out", 12, () => shopCall("endless")],
  ["many subjects' transactions", 1000, keyed],
])("a call overtakes another token's %s", async (_, length, make) => {
  const token = await service.token("enforcer");
  const [{ id: start }] = await service.sql("SELECT id FROM octroi.records ORDER BY id DESC LIMIT 1");
  const backlog = service.ok("POST", "/v1/decide/batch", {
    token,
    body: { requests: Array.from({ length }, make) },
  });
  await eventually(async () =>
    expect(
      await service.sql("SELECT FROM octroi.records WHERE type = 'decision' AND id > $1", [start]),
    ).not.toEqual([]),
  );
  const { allow, decisionId } = await service.decide(keyed());
  const { decisions } = await backlog;
  expect(allow).toBe(true);
  // Ids rise with time.
  const overtaken = decisions.filter((it) => it.decisionId > decisionId);
  expect(overtaken.length).toBeGreaterThan(length / 4);
});
