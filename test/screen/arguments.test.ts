import { join } from "node:path";
import { trust } from "../../server/bundle/keys.js";
import { loadOptions } from "../../server/cli/serve/configuration.js";
import { loadRevision } from "../../server/control/revision.js";
import { evaluateCall } from "../../server/decision/evaluate.js";
import { accepting, packBundle, testKey } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";
import { masked, random, textResult, TOKENS } from "./support.js";

const canary = random(24);
const defaultPassword = random(12);
const base64 = (text) => Buffer.from(text).toString("base64");
const schema = { type: "object", properties: { text: {}, password: {} } };
const tool = (kind, more) => ({ capability: "work", kind, schema, ...more });
const file = {
  schema: { type: "object", properties: { path: { type: "string" }, text: {} } },
  targets: [{ from: "/path", type: "file" }],
};

function bundleWith(mail, revision) {
  const tools = {
    write: tool("write", file),
    write_docs: tool("write", { ...file, allow_masks: true }),
    search: tool("read", file),
    run: tool("write", { targets: [{ type: "command", from: "/text" }] }),
    note: tool("write"),
    post: tool("write", { screen_arguments: true }),
    login: tool("write", { screen_arguments: true, secret_arguments: ["password"] }),
    refund: tool("write", { screen_arguments: true, capability: "refund" }),
    mail: tool("write", mail),
    rotate: tool("write", {
      capability: "ungranted",
      secret_arguments: ["password"],
      schema: { type: "object", properties: { password: { default: defaultPassword } } },
    }),
  };
  const settings = {
    accept: accepting("any_command", "grants[0].commands[0]"),
    screen: { canaries: [canary], patterns: [{ name: "badge", pattern: "EMP-\\d{6}" }] },
    servers: { app: { owner: "ops", root: "/srv", tools }, trial: { owner: "ops", mode: "observe", tools } },
    grants: [
      { id: "work", roles: ["clerk"], capabilities: ["work"], paths: ["/srv"], commands: ["*"] },
      { id: "refund", roles: ["clerk"], capabilities: ["refund"], approval: { roles: ["lead"] } },
    ],
  };
  return packBundle(settings, { revision });
}

const bundle = bundleWith({}, "current");
const call = (name, args, server = "app") => ({
  subject: { id: "ada", roles: ["clerk"] },
  action: { name, method: "tools/call", arguments: args },
  environment: { server },
});
const write = (text, name = "write") => call(name, { path: "/srv/settings.json", text });
const codeOf = ({ reasons }) => reasons[0].code;

describe("a policy test", () => {
  let revision;
  beforeAll(async () => {
    revision = await loadRevision(bundle, loadOptions([trust(testKey().privateKey)]));
  });
  afterAll(() => revision.release());
  const answer = async (request) =>
    codeOf(await evaluateCall(revision, request, { now: Date.now(), verified: false }));

  const read = masked(JSON.stringify({ port: 80, password: random(12) }));
  const [cut, note] = masked(textResult("line\n".repeat(200)), { maxBytes: 400 }).content;

  test.each([
    ["a mask", write(read), "masked_content"],
    ["a mask in a list of edits", write([{ newText: read }]), "masked_content"],
    ["a cut mark", write(cut.text), "masked_content"],
    ["an escaped cut mark", write(cut.text.replace("…", "\\u2026")), "masked_content"],
    ["the note on a cut", write(note.text), "masked_content"],
    ...["", " ", "  "].map((shift) => [
      `a mask in base64, ${shift.length} on`,
      write(base64(shift + read)),
      "masked_content",
    ]),
    ["another program's mask", write("[REDACTED] and [cut]"), "granted"],
    ["a mask with allow_masks", write(read, "write_docs"), "granted"],
    ["a search for a mask", write(read, "search"), "granted"],
    ["a mask that a command writes", call("run", { text: `echo '${read}' > a` }), "masked_content"],
    ["a mask that a command looks for", call("run", { text: `grep -F '${read}' a` }), "granted"],
    ["a mask that goes to no file", call("note", { text: read }), "granted"],
    ["a token", call("post", { text: `see ${TOKENS.github_token()}` }), "secret_in_arguments"],
    [
      "a token in a URL",
      call("post", { text: `https://a.example/?q=${TOKENS.npm_token().replace("_", "%5F")}` }),
      "secret_in_arguments",
    ],
    ["a token as a key", call("post", { text: { [TOKENS.github_token()]: 1 } }), "secret_in_arguments"],
    ["the bundle's pattern", call("post", { text: "EMP-123456" }), "secret_in_arguments"],
    ["a mask where secrets are screened", call("post", { text: read }), "granted"],
    ["a token where arguments aren't screened", call("note", { text: TOKENS.github_token() }), "granted"],
    ["a declared secret", call("login", { password: random(12) }), "granted"],
    [
      "a secret beside a declared one",
      call("login", { password: "p", text: TOKENS.jwt() }),
      "secret_in_arguments",
    ],
    ["a canary", call("note", { text: [`a ${canary}`] }), "secret_in_arguments"],
    ["a canary in base64", call("note", { text: base64(canary) }), "secret_in_arguments"],
    ["a canary in a declared secret", call("login", { password: canary }), "secret_in_arguments"],
  ])("of %s", async (_, request, code) => expect(await answer(request)).toBe(code));
});

describe("the service", () => {
  const candidate = bundleWith({ screen_arguments: true }, "candidate");
  const token = TOKENS.github_token();
  let service;
  beforeAll(async () => {
    service = await startService({ bundle });
    await service.push(candidate, "?mode=shadow");
  });
  afterAll(() => service.stop());
  const get = async (path) => (await service.api("GET", path, { token: service.adminToken })).body;

  test.each([
    ["a screened tool", call("post", { text: `use ${token}` }), "secret_in_arguments"],
    ["a large call", call("post", { text: `${"word ".repeat(8000)}${token}` }), "secret_in_arguments"],
    ["a call that needs approval", call("refund", { text: token }), "secret_in_arguments"],
    ["invalid arguments", call("post", { [token]: 1 }), "secret_in_arguments"],
    ["an unlisted tool", call("unlisted", { text: canary }), "secret_in_arguments"],
    ["a refused subject", { ...call("post", { text: token }), subjectToken: "bad" }, "unauthenticated"],
  ])("records %s masked", async (_, request, code) => {
    const decision = await service.decide(request);
    expect([codeOf(decision), decision.approval]).toEqual([code, undefined]);
    const kept = JSON.stringify([decision, await get(`/v1/decisions/${decision.decisionId}`)]);
    expect(kept).toContain("[REDACTED:");
    expect(kept.includes('"canary":true')).toBe(JSON.stringify(request).includes(canary));
    expect(kept).not.toMatch(new RegExp(`${token}|${canary}`));
  });

  test("conceals a secret that a default fills in, in an observed call that would be denied", async () => {
    const { decisionId, reasons } = await service.decide(call("rotate", {}, "trial"));
    expect(reasons.map(({ code }) => code)).toEqual(["observed", "no_grant"]);
    const record = await service.record(decisionId);
    expect(record.input.action.arguments.password).toMatch(/^hmac-sha256:/);
    expect(JSON.stringify(record)).not.toContain(defaultPassword);
  });

  test("lets an observed call run with its secret, and records it concealed", async () => {
    const { decisionId, reasons, ticket } = await service.decide(
      call("rotate", { password: token }, "trial"),
    );
    expect(reasons.map(({ code }) => code)).toEqual(["observed", "no_grant"]);
    const recorded = JSON.stringify(await get(`/v1/decisions/${decisionId}`));
    expect(recorded).toContain("hmac-sha256:");
    expect(recorded).not.toContain(token);
    const { body } = await service.api("POST", "/v1/redeem", { body: { ticket } });
    expect(body.action.arguments).toEqual({ password: token });
  });

  test("answers a trial as it answers the call", async () => {
    for (const [request, code] of [
      [write(masked(token)), "masked_content"],
      [call("post", { text: token }), "secret_in_arguments"],
    ]) {
      const { body } = await service.api("POST", "/v1/try", { body: request, token: service.adminToken });
      expect([codeOf(body), codeOf(await service.decide(request))]).toEqual([code, code]);
    }
  });

  test("shows in a shadow and a replay what screen_arguments would deny", async () => {
    expect((await service.decide(call("mail", { text: TOKENS.jwt() }))).allow).toBe(true);
    await eventually(async () =>
      expect(JSON.stringify(await get("/v1/shadow"))).toContain("secret_in_arguments"),
    );
    const path = join(tempFolder({ "b.tar.gz": candidate }), "b.tar.gz");
    const report = JSON.parse((await service.cli(["bundle", "replay", path, "--json"])).stdout);
    expect(JSON.stringify(report.newlyDenied)).toContain("secret_in_arguments");
    expect(report.newlyAllowed.count).toBe(0);
  });
});
