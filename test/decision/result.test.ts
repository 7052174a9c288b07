import { regoBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";

let service;
beforeAll(async () => (service = await startService()));
afterAll(() => service.stop());

const ask = (args) => service.decide({ subject: { id: "u-1" }, action: { name: "t", arguments: args } });
const codes = async (args) => {
  const { allow, reasons } = await ask(args);
  return [allow, ...reasons.map(({ code }) => code)];
};

describe.each([[["mcp/authz"]], [["mcp/authz/decision", "mcp/authz/allow"]]])(
  "a decision in %j",
  (entrypoints) => {
    beforeAll(() =>
      service.push(regoBundle("allow := false\ndecision := input.action.arguments.say", { entrypoints })),
    );

    test.each([
      [{ allow: true }, [true, "granted"]],
      [
        { allow: false, reasons: [{ code: "own_code", message: "m" }, "a bare message"] },
        [false, "own_code", "denied"],
      ],
      [{ allow: true, grant: "g", approval: { roles: ["finance"] } }, [false, "approval_required"]],
      [{ allow: true, budget: { calls: 0, per: "1h" } }, [false, "budget_exhausted"]],
      [undefined, [false, "denied"]],
      ...[true, null, {}, { allow: "true" }, { allow: 1 }].map((say) => [say, [false, "policy_error"]]),
      ...[
        { obligations: [] },
        { approval: true },
        { budget: { calls: 1 } },
        { max_sensitivity: "top" },
        { reasons: [{ code: "a\nb" }] },
      ].map((more) => [{ allow: true, ...more }, [false, "policy_error"]]),
    ])("%j gives %j", async (say, expected) => expect(await codes({ say })).toEqual(expected));
  },
);

test("of an allow rule's values, only the boolean true allows", async () => {
  await service.push(regoBundle("allow := input.action.arguments.say", { entrypoints: ["mcp/authz/allow"] }));
  const allowed = await Promise.all(
    [true, false, "true", 1, {}, [true], null, undefined].map(async (say) => (await ask({ say })).allow),
  );
  expect(allowed).toEqual([true, ...Array(7).fill(false)]);
});

test("a policy that fails or runs on is a recorded policy_error, and its neighbours are answered", async () => {
  const rules = `allow := true if input.action.arguments.clash
allow := false if input.action.arguments.clash
allow := true if input.action.arguments.fine
allow := true if replace("ab", input.action.arguments.endless, "-")`;
  await service.push(regoBundle(rules));
  const decisions = await Promise.all(
    [{ clash: true }, { fine: true }, { endless: "" }, { fine: true }].map(ask),
  );
  expect(decisions.map(({ reasons }) => reasons[0].code)).toEqual([
    "policy_error",
    "granted",
    "policy_error",
    "granted",
  ]);
  expect((await service.record(decisions[2].decisionId)).reasons[0].code).toBe("policy_error");
});

test("the policy's clock is the one on record", async () => {
  await service.push(regoBundle('decision := {"allow": true, "reasons": [sprintf("%d", [time.now_ns()])]}'));
  const { decisionId, reasons } = await ask({});
  expect(reasons[0].message).toBe(`${Date.parse((await service.record(decisionId)).time)}000000`);
});

test("metrics count decisions, and their labels stay bounded whatever callers send", async () => {
  await service.push(
    regoBundle('decision := {"allow": false, "reasons": [{"code": input.tool}]}', { revision: "echo" }),
  );
  const requests = Array.from({ length: 1000 }, (_, index) => ({
    subject: { id: "u" },
    action: { name: `t"\\${index}` },
    environment: { server: `s\n${index}` },
  }));
  await service.ok("POST", "/v1/decide/batch", { body: { requests } });
  const metrics = await service.ok("GET", "/metrics");
  const series = metrics.match(/^octroi_decisions_total\{.*/gm);
  const [{ count }] = await service.sql("SELECT count(*)::int FROM octroi.records WHERE type = 'decision'");
  expect(series.length).toBeLessThan(150);
  expect(series.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0)).toBe(count);
  expect(metrics.match(/^octroi_active_revision.*/gm)).toEqual(['octroi_active_revision{revision="echo"} 1']);
});
