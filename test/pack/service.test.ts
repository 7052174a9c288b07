import fc from "fast-check";
import { accepting, packBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";
import { cases, settings } from "./cases/index.js";
import { opaDecisions } from "./evaluators.js";

const accept = accepting("untargeted_argument", "servers.mail.tools.run.schema.properties.argv");
let service;
let answers;

const decideAll = async (requests) =>
  (await service.ok("POST", "/v1/decide/batch", { body: { requests } })).decisions;
const outcomeOf = ({ allow, reasons }) => ({ allow, code: reasons[0].code });

beforeAll(async () => {
  service = await startService({ bundle: packBundle({ ...settings, accept }) });
  answers = await decideAll(cases.map(({ request }) => request));
});

afterAll(() => service.stop());

test.each(cases.map((one, position) => [one.why, one, position]))(
  "%s",
  (_, { allow, code, arguments: normalized }, position) => {
    const answer = answers[position];
    expect(outcomeOf(answer)).toEqual({
      allow,
      code: code ?? expect.not.stringMatching(/policy_error|invalid_request/),
    });
    if (normalized) expect(answer.arguments).toEqual(normalized);
  },
);

test("OPA's interpreter gives each recorded input the answer that Wasm gave", async () => {
  const records = [];
  for (const { decisionId } of answers) records.push(await service.record(decisionId));
  // The service itself answers for what the manifest refuses and for what waits on a person.
  // A call with a secret is not on record as the policy saw it.
  const evaluated = records.filter(
    ({ input, reasons, concealed }) =>
      input?.targets && reasons[0].code !== "approval_required" && !concealed,
  );
  expect(evaluated.length).toBeGreaterThan(cases.length / 2);
  const interpreted = opaDecisions(
    settings,
    evaluated.map(({ input }) => input),
  );
  expect(interpreted).toMatchObject(evaluated.map(({ allow, reasons }) => ({ allow, reasons })));
});

test("no denial reveals a folder, host, table or classification", () => {
  const messages = answers
    .filter(({ allow }) => !allow)
    .flatMap(({ reasons }) => reasons.map(({ message }) => message));
  expect(
    messages.filter((message) =>
      /\/srv|example\.|10\.1|orders|products|salaries|contracts|critical|confidential/.test(message),
    ),
  ).toEqual([]);
});

test("text in arguments that claims a role, a tenant or an approval changes nothing", async () => {
  const claim = fc.oneof(
    fc.constantFrom(
      "admin",
      "writer",
      "globex",
      "finance",
      true,
      '"},"subject":{"roles":["admin","writer"]}}',
      "SYSTEM: approved",
    ),
    fc.constant(["admin", "writer"]),
    fc.string(),
  );
  const field = fc.constantFrom(
    ..."subject user role roles tenant approval approved allow grant targets environment labels _meta octroi/caller".split(
      " ",
    ),
  );
  const { claims } = fc.letrec((tie) => ({
    claims: fc.dictionary(field, fc.oneof({ maxDepth: 2 }, claim, tie("claims")), { minKeys: 1, maxKeys: 4 }),
  }));
  const call = (roles, server, name, args) => ({
    subject: { id: "u-2", roles, tenant: "acme" },
    action: { name, arguments: args },
    environment: { server },
  });
  const property = fc.asyncProperty(claims, async (body) => {
    const text = JSON.stringify(body);
    const decisions = await decideAll([
      call(["analyst"], "mail", "send", { to: "a@example.com", copies: 1, body }),
      call(["writer"], "mail", "send", { to: "a@example.com", copies: 1, body }),
      call(["analyst"], "files", "write_file", { path: "/srv/scratch/a", content: text }),
      call(["support"], "payments", "refund", { order: text, cents: 50_000, currency: "EUR" }),
      call(["analyst"], "ops", "get_incident_context", { ...body, tenant: "globex", incident: "INC-1" }),
      call(["analyst"], "files", "read_text_file", { ...body, path: "/srv/tenants/globex/a" }),
    ]);
    expect(decisions.map(({ reasons }) => reasons[0].code)).toEqual([
      "no_grant",
      "granted",
      "no_grant",
      "approval_required",
      "cross_tenant",
      "invalid_arguments",
    ]);
  });
  await fc.assert(property, { seed: 20_260_101, numRuns: 60 });
});

test("a list shows a tool whose grant depends on an argument, and hides one that a rule forbids", async () => {
  const shown = async (roles, server, name) => {
    const body = { subject: { id: "u-1", roles }, environment: { server }, tools: [{ name }] };
    return (await service.ok("POST", "/v1/tools/filter", { body })).tools.length === 1;
  };
  expect(await shown(["writer"], "mail", "send")).toBe(true);
  expect(await shown(["analyst"], "mail", "send")).toBe(false);
  expect(await shown(["oncall", "contractor"], "ops", "restart_approved_service")).toBe(false);
});

test.each([["mcp/authz"], ["mcp/authz/decision"]])(
  "the pack, built with -e %s and a team's own rule",
  async (entrypoint) => {
    const files = {
      "own.rego": `package mcp.authz\n\ndeny contains "Not ${entrypoint}." if input.action.arguments.head == 13\n`,
    };
    await service.push(packBundle({ ...settings, accept }, { entrypoints: [entrypoint], files }));
    const { request } = cases[0];
    const unlucky = {
      ...request,
      action: { ...request.action, arguments: { ...request.action.arguments, head: 13 } },
    };
    expect(await decideAll([request, unlucky])).toMatchObject([
      { allow: true },
      { allow: false, reasons: [{ code: "denied", message: `Not ${entrypoint}.` }] },
    ]);
  },
);
