// A worker that is stuck, that is ended, or that is stopped at a call's deadline.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { loadOptions } from "../../server/cli/serve/configuration.js";
import { usableCores } from "../../server/concurrency/pool/cores.js";
import { loadRevision } from "../../server/control/revision.js";
import { evaluateCall } from "../../server/decision/evaluate.js";
import { regoBundle, testKey } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { repository, tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";
import { trust } from "../../server/bundle/keys.js";

const RULES = `allow if input.tool != "endless"

allow if {
  input.tool == "endless"
  digits := numbers.range(1, 1000)
  some _ in digits; some _ in digits; some _ in digits; some last in digits
  last == input.tool
}`;

const call = (name, args) => ({
  subject: { id: "u-1" },
  action: { name, method: "tools/call", arguments: args },
});

let bundle;
beforeAll(
  () => void (bundle = regoBundle(RULES, { settings: { screen: { canaries: ["planted-value-1"] } } })),
);

test("one token's endless calls leave a worker for another, and each is denied when its worker is ended", async () => {
  const service = await startService({
    bundle,
    config: { limits: { evaluation: "50s" } },
    env: { NODE_OPTIONS: `--import=${join(repository, "test/faults/end-workers.js")}` },
  });
  try {
    const token = await service.token("enforcer");
    const answers = [];
    const stuck = service.decide(call("endless"), token).then((answer) => answers.push(answer));
    await eventually(async () =>
      expect((await service.ok("GET", "/metrics")).toString()).toMatch(/decisions_in_flight 1/),
    );
    expect(await service.decide(call("quick"))).toMatchObject({ allow: true });
    expect(answers).toEqual([]);

    process.kill(service.pid, "SIGUSR2");
    await stuck;
    const reason = { code: "policy_error", message: expect.stringContaining("its worker was ended") };
    expect(answers).toMatchObject([{ allow: false, reasons: [reason] }]);
    expect(await service.record(answers[0].decisionId)).toMatchObject({
      allow: false,
      input: { tool: "endless" },
    });
    expect(await service.decide(call("quick"), token)).toMatchObject({ allow: true });
    await eventually(() =>
      expect(service.output.join("\n")).toMatch(/its worker was ended.*a worker was stopped/),
    );
  } finally {
    await service.kill();
  }
});

test("a call that takes too long to check is denied by name", async () => {
  const options = loadOptions([trust(testKey().privateKey)]);
  const revision = await loadRevision(bundle, { ...options, engine: { ...options.engine, callMs: 5 } });
  const slow = call("quick", { texts: Array(2_000_000).fill("a\n") });
  const { effect, reasons } = await evaluateCall(revision, slow, { now: 0, verified: false });
  revision.release();
  expect([effect, reasons]).toEqual([
    "deny",
    [{ code: "too_complex", message: expect.stringContaining("more than 5 ms") }],
  ]);
});

test.each([
  ["a container's quota", { "sys/fs/cgroup/cpu.max": "50000 100000\n" }],
  [
    "the quota of a group above its own",
    {
      "proc/self/cgroup": "0::/a/b\n",
      "sys/fs/cgroup/a/cpu.max": "1000 1000\n",
      "sys/fs/cgroup/a/b/cpu.max": "max 1000\n",
    },
  ],
  [
    "a quota of cgroup v1",
    { "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "1000\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "1000\n" },
  ],
])("the count of cores heeds %s", (_, files) => {
  expect(usableCores(tempFolder(files))).toBe(1);
  expect(usableCores(tempFolder({ "sys/fs/cgroup/cpu.max": "max 1000\n" }))).toBe(availableParallelism());
});
