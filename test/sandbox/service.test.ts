import { Octroi } from "../../clients/typescript/src/index.js";
import { opaDecisions } from "../pack/evaluators.js";
import { packBundle, regoBundle } from "../support/bundles.js";
import { tempFolder, writeFiles } from "../support/files.js";
import { octroi, startService } from "../support/service.js";
import { cwd, settings, shellCall, subject } from "./settings.js";

const REQUIRED = {
  writable: ["{home}/projects/*", "/tmp/ana"],
  readOnly: ["/**/.git", "/tmp/ana/keep"],
  unreadable: [
    { paths: ["/**/.env", "/**/.env.*"], except: ["/**/.env.example"] },
    { paths: ["{home}/.ssh", "/vault/*"], except: [] },
  ],
  hosts: ["registry.example"],
  outside: ["gh pr view", "git push"],
};
const sandbox = { ...REQUIRED, name: "agent", writable: [cwd, "{home}/projects/main/.git", "/tmp/ana"] };
const weaker = (change) => ({ sandbox: { ...sandbox, ...change } });
const asking = { sandbox, canConfirm: true };

let service;
beforeAll(async () => (service = await startService({ bundle: packBundle(settings) })));
afterAll(() => service.stop());

const codesOf = ({ reasons }) => reasons.map(({ code }) => code).join(" ");
const post = (path, body) => service.ok("POST", path, { body });

describe("a command", () => {
  const found = { [cwd]: [`${cwd}/.env`] };
  const CASES = [
    ["npm test", { sandbox }, "granted"],
    ['eval "$(./configure)"', { sandbox }, "granted"],
    ["git stash push", { sandbox }, "granted"],
    ["touch a /tmp/ana/b", { sandbox }, "granted"],
    ["grep -r token . && cat * .env.example", { sandbox }, "granted"],
    ["grep -r token .", { sandbox, resolved: found }, "granted"],
    ["grep -r token ~", { sandbox }, "granted"],
    [
      "npm test",
      weaker({ hosts: [], unreadable: [{ paths: [...REQUIRED.unreadable.flatMap((it) => it.paths)] }] }),
      "granted",
    ],
    ["cat .env", { sandbox }, "too_sensitive"],
    ["cat .env*", { sandbox }, "too_sensitive"],
    ["grep -r x ~/.ssh", { sandbox }, "too_sensitive"],
    ["cat link", { sandbox, resolved: { [cwd]: [], [`${cwd}/link`]: [`${cwd}/.env`] } }, "too_sensitive"],
    ["touch /etc/x", { sandbox }, "command_denied"],
    ["touch .git/hooks/pre-push", { sandbox }, "command_denied"],
    ["make && shred x", { sandbox }, "denied"],
    ["make", {}, "no_sandbox"],
    ["grep -r token .", { resolved: found }, "no_sandbox"],
    ["make", { sandbox: {} }, "no_sandbox"],
    ["make", weaker({ writable: ["/home/ana"] }), "no_sandbox"],
    ["make", weaker({ writable: [`${cwd}/../..`] }), "no_sandbox"],
    ["make", weaker({ readOnly: ["/**/.git"] }), "no_sandbox"],
    ["make", weaker({ hosts: ["*"] }), "no_sandbox"],
    ["make", weaker({ unreadable: REQUIRED.unreadable.slice(1) }), "no_sandbox"],
    [
      "make",
      weaker({ unreadable: REQUIRED.unreadable.map((it) => ({ ...it, except: ["/**/x"] })) }),
      "no_sandbox",
    ],
    ["make && gh pr view", asking, "outside_sandbox"],
    ["make; /usr/bin/GIT push", asking, "outside_sandbox"],
    ['sh -c "$(make)  ; git  push"', asking, "outside_sandbox"],
    ["make", weaker({ outside: ["make"] }), "outside_sandbox"],
    ["gh pr view 7", { sandbox }, "granted"],
    ["gh pr view 7", {}, "granted"],
    ["gh pr view 7", { ...weaker({ untrustedRepository: true }), canConfirm: true }, "confirm_required"],
    ["gh pr view 7", weaker({ untrustedRepository: true }), "cannot_confirm"],
    ["git push", asking, "confirm_required"],
    ["git push", { sandbox }, "cannot_confirm"],
    ["npm test", asking, "granted"],
    ["npm test", { canConfirm: true }, "confirm_required no_sandbox"],
    ["npm test", {}, "no_sandbox"],
  ];

  test.each(CASES)("%s, case %#", async (command, environment, codes) => {
    const decision = await service.decide(shellCall(command, environment));
    expect([codesOf(decision), decision.allow]).toEqual([codes, codes === "granted"]);
  });

  test("gets the same answer from OPA's interpreter", async () => {
    const trials = await Promise.all(CASES.map(([text, around]) => post("/v1/try", shellCall(text, around))));
    const interpreted = opaDecisions(
      settings,
      trials.map(({ input }) => input),
    );
    expect(interpreted.map(({ reasons }) => reasons)).toEqual(trials.map(({ reasons }) => reasons));
  });

  test("is as sensitive as its request says, whatever lies below its folder", async () => {
    const call = {
      ...shellCall("grep -r x .", { sandbox, resolved: found }),
      resource: { sensitivity: "critical" },
    };
    expect(codesOf(await service.decide(call))).toBe("too_sensitive");
  });

  test("needs a search of its folders only if no sandbox answers for them", async () => {
    const searches = async (environment) =>
      (await post("/v1/paths", shellCall("grep -r x .", environment))).paths.flatMap(({ search }) => search);
    expect(await searches({ sandbox })).toEqual([]);
    expect(await searches({ ...weaker({ hosts: ["*"] }), canConfirm: true })).toContain("/**/.env");
  });
});

describe.each(["url", "grpcUrl"])("a client at the %s", (address) => {
  let client;
  beforeAll(() => (client = new Octroi({ url: service[address], token: service.adminToken })));
  afterAll(() => client.close());

  test("is told the subject's sandbox, or that there is none", async () => {
    expect(await client.getSandbox(shellCall())).toMatchObject({ grant: "inside", sandbox: REQUIRED });
    for (const other of [{ subject: { id: "bo" } }, { action: { name: "read" } }, { action: { name: "x" } }])
      expect(await client.getSandbox({ ...shellCall(), ...other })).toEqual({ revision: expect.any(String) });
    await expect(client.getSandbox({ action: { name: "shell" } })).rejects.toThrow("no subject");
  });

  test("gets a confirm that is no allow, has no ticket, and can be completed", async () => {
    const decision = await client.decide(shellCall("git push", asking));
    expect(decision).toMatchObject({ allow: false, confirm: true, arguments: { command: "git push" } });
    expect(decision.ticket).toBeUndefined();
    expect(decision.reasons[0].message).toContain("outside the sandbox, with your credentials");
    await client.complete({ decisionId: decision.decisionId, status: "ok", result: "pushed" });
    expect(await service.record(decision.decisionId)).toMatchObject({
      allow: false,
      confirm: true,
      grant: "pushes",
      request: { environment: { sandbox: { name: "agent", outside: REQUIRED.outside } } },
      outcome: { status: "ok" },
    });
  });

  test("redeems a ticket for the call with its sandbox", async () => {
    const { ticket } = await client.decide(shellCall("make", weaker({ hosts: [] })));
    expect((await client.redeem(ticket)).environment.sandbox).toMatchObject({ name: "agent" });
  });
});

test("a case can have a sandbox, and expect a confirm", async () => {
  const folder = `${tempFolder()}/policy`;
  await octroi(["init", folder]);
  const { environment } = shellCall();
  const cases = [
    { expect: "allow", sandbox: true },
    { expect: "confirm", can_confirm: true },
    { expect: "no_sandbox" },
    { expect: "no_sandbox", sandbox: true, environment: { ...environment, cwd: "/etc" } },
  ];
  const defaults = { subject, environment, tool: "shell", arguments: { command: "npm test" } };
  writeFiles(folder, {
    "octroi/data.yaml": JSON.stringify(settings),
    "octroi/example.cases.yaml": JSON.stringify({ defaults, cases }),
  });
  const { code, stdout, stderr } = await octroi(["policy", "test", folder]);
  expect({ code, stdout, stderr }).toMatchObject({ code: 0, stdout: expect.stringContaining("4") });
});

describe("a confirm", () => {
  test("stays one when its attempt is sent again", async () => {
    const call = { ...shellCall("git push", asking), idempotencyKey: "k", requestId: "r" };
    const first = await service.decide(call);
    expect(first.confirm).toBe(true);
    expect(await service.decide(call)).toEqual(first);
  });

  test("comes after the approval that a deny rule asks for", async () => {
    const call = shellCall("npm publish", { canConfirm: true });
    const { approval, confirm } = await service.decide(call);
    expect([approval.status, confirm]).toEqual(["pending", undefined]);
    const token = await service.token("approver", { subject: { id: "lee", roles: ["lead"] } });
    await service.ok("POST", `/v1/approvals/${approval.id}/approve`, { body: {}, token });
    expect(await service.decide(call)).toMatchObject({ allow: false, confirm: true });
  });

  test("is counted and found as neither an allow nor a deny", async () => {
    const call = { ...shellCall("git push", asking), subject: { ...subject, id: "ana", agent: "counted" } };
    const overview = () => service.ok("GET", "/v1/overview?window=1h");
    const before = await overview();
    const { decisionId } = await service.decide(call);
    expect(await overview()).toMatchObject({ confirms: before.confirms + 1, kinds: before.kinds });
    const count = async (query) =>
      (await service.ok("GET", `/v1/decisions?agent=counted&${query}`)).decisions.length;
    expect(await Promise.all(["allow=true", "allow=false", "reason=confirm_required"].map(count))).toEqual([
      0, 0, 1,
    ]);
    expect(await service.ok("GET", "/metrics")).toContain('result="confirm",reason="confirm_required"');
    expect((await service.cli(["audit", "show", decisionId])).stdout).toMatch(/: confirm at [^]*sandbox +\{/);
  });

  test("is tried, with the shorthand for a sandbox", async () => {
    const would = async (command, more) =>
      (await post("/v1/try", { ...shellCall(command, { canConfirm: true }), ...more })).would;
    expect(await would("npm test")).toBe("need_confirmation");
    expect(await would("npm test", { sandbox: true })).toBe("allow");
    expect(await would("git push", { sandbox: true })).toBe("need_confirmation");
  });

  test("is replayed as a confirm, and a call with the sandbox that it had", async () => {
    const replay = async (candidate) => {
      const lines = await service.ok("POST", "/v1/replay", { body: packBundle(candidate) });
      return JSON.stringify(JSON.parse(lines.trim().split("\n").at(-1)).report);
    };
    await service.decide(shellCall("make", { sandbox }));
    await service.decide(shellCall("git push", asking));
    expect(await replay(settings)).not.toMatch(/"(?:confirm_required|no_sandbox)"/);
    const grants = settings.grants.map(({ confirm, hosts, ...grant }) => grant);
    const report = await replay({ ...settings, grants });
    expect(report).toContain('"effect":"confirm"');
    expect(report).toContain('"no_sandbox"');
  });

  test("from a policy's own Rego needs an enforcer that can ask, and is never an allow too", async () => {
    await service.push(regoBundle("decision := input.action.arguments"));
    const answer = async (said, canConfirm) =>
      codesOf(
        await service.decide({
          subject,
          action: { name: "t", arguments: said },
          environment: { canConfirm },
        }),
      );
    expect(await answer({ allow: false, confirm: true }, true)).toBe("confirm_required");
    expect(await answer({ allow: false, confirm: true })).toBe("cannot_confirm");
    expect(await answer({ allow: true, confirm: true }, true)).toBe("policy_error");
    expect(await answer({ allow: false, reasons: [{ code: "confirm_required" }] }, true)).toBe("denied");
  });
});
