// Company sign-in, against a real provider, two replicas and a browser.
import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { request } from "playwright-core";
import { launch } from "../console/browser.js";
import { accepting, packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { repository, tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { cleanEnvironment, cliPath, octroi, startService } from "../support/service.js";
import { startProvider } from "./provider.js";

const RECHECK_MS = 2000;
const files = tempFolder({ "a.txt": "hello" });
const schema = { type: "object", properties: { path: { type: "string" } } };
const policy = {
  servers: {
    files: {
      owner: "ops",
      tools: {
        read_text_file: { capability: "read", kind: "read", schema },
        purge: { capability: "purge", kind: "destructive", schema },
      },
    },
  },
  grants: [
    { id: "read", roles: ["engineering"], capabilities: ["read"] },
    { id: "purge", roles: ["engineering"], capabilities: ["purge"], approval: { roles: ["Finance Team"] } },
  ],
  accept: accepting("untargeted_argument", "servers.files.tools.read_text_file.schema.properties.path"),
};
const people = {};
let provider, config, one, other, browser;

beforeAll(async () => {
  const http = `127.0.0.1:${await freePort()}`;
  provider = await startProvider(`http://${http}/auth/callback`, people);
  const groups = {
    engineering: "enforcer",
    "Finance Team": ["approver"],
    security: ["auditor", "publisher"],
  };
  const claims = { tenant: "org", properties: { login: "nickname" } };
  const signIn = { ...provider.settings, claims, groups, recheck: `${RECHECK_MS}ms` };
  config = { public_url: `http://${http}`, sign_in: signIn };
  one = await startService({ http, config, bundle: packBundle(policy) });
  [other, browser] = await Promise.all([startService({ databaseUrl: one.databaseUrl, config }), launch()]);
});
afterAll(() => Promise.all([one.stop(), other.stop(), browser.close(), provider.stop()]));

function hire(...groups) {
  const id = `u-${Math.random().toString(36).slice(2)}`;
  people[id] = { groups, org: "acme" };
  return id;
}

async function signInAtProvider(page, id) {
  await page.getByLabel("Account").fill(id);
  await page.keyboard.press("Enter");
}

/** Goes through the provider without a browser, and stops before the callback. */
async function reachCallback(id, url = `${one.url}/auth/sign-in`) {
  const agent = await request.newContext();
  url = `${(await agent.get(url)).url()}?account=${id}`;
  while (!url.includes("/auth/callback"))
    url = (await agent.get(url, { maxRedirects: 0 })).headers().location;
  return { agent, url };
}

async function consoleSession(id) {
  const { agent, url } = await reachCallback(id);
  await agent.get(url);
  return (await agent.storageState()).cookies.find(({ name }) => name === "octroi");
}

const inConsole = ({ name, value }, method, path, replica = other) =>
  replica.api(method, path, { token: null, headers: { cookie: `${name}=${value}`, "octroi-console": "1" } });

/** Runs `octroi login`, and `act` on the first line that it prints. */
async function login(home, flags, act) {
  const env = { ...cleanEnvironment(), XDG_CONFIG_HOME: home };
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(
      process.execPath,
      [cliPath, "login", one.url, ...flags],
      { env },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
  await act(await new Promise((resolve) => child.stderr.once("data", resolve)));
  return ended;
}

const loginAs = (id, home, ...flags) =>
  login(home, ["--no-browser", ...flags], async (line) => {
    const { agent, url } = await reachCallback(id, /http\S+/.exec(line)[0]);
    await agent.get(url);
  });
const loginOnDevice = (id, home, role) =>
  login(home, ["--device", "--role", role], async (line) => {
    const [, url, code] = /open (\S+) and enter the code (\S+)/.exec(line);
    const page = await browser.newPage();
    await page.goto(url);
    await page.locator("[name=user_code]").fill(code);
    await page.getByText("Continue").click();
    await page.getByText("Confirm").click();
    await signInAtProvider(page, id);
  });
const savedToken = (home) => JSON.parse(readFileSync(join(home, "octroi/enforcer.json"), "utf8")).token;
const call = (name, more) => ({
  action: { name, arguments: { path: "a" } },
  environment: { server: "files" },
  ...more,
});

test("an approver follows a request's link, signs in, approves, and loses access once disabled", async () => {
  const id = hire("Finance Team");
  const purge = call("purge", { subject: { id: "u-1", roles: ["engineering"], tenant: "acme" } });
  const { approval, reasons } = await one.decide(purge);
  expect(reasons[0].message).toContain(approval.url);
  const page = await browser.newPage();
  await page.goto(approval.url);
  await page.getByRole("link", { name: "Sign in with your company account" }).click();
  await signInAtProvider(page, id);
  await page.getByRole("button", { name: "Approve…" }).click();
  expect(page.url()).toBe(approval.url);
  expect(await page.evaluate("document.cookie")).toBe("");
  expect((await one.decide(purge)).approval.status).toBe("pending");
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await page.getByText("Approved by").waitFor();

  const allowed = await other.decide(purge);
  expect((await one.record(allowed.decisionId)).approval.decidedBy).toBe(id);
  const { acts } = await one.ok("GET", "/v1/acts");
  expect(JSON.stringify(acts.find((act) => JSON.stringify(act).includes("approval.approve")))).toContain(
    `"name":"${id}"`,
  );

  delete people[id];
  await page.getByText("The session has ended").waitFor();
});

test("a person logs in and makes a guarded call as themselves, until they are disabled", async () => {
  const [id, home] = [hire("engineering", "Finance Team"), tempFolder()];
  const page = await browser.newPage();
  const { stdout } = await login(home, ["--no-browser"], async (line) => {
    await page.goto(/http\S+/.exec(line)[0]);
    await signInAtProvider(page, id);
    await page.getByText("You are signed in").waitFor();
  });
  expect(stdout).toContain(`Signed in as ${id} (enforcer)`);
  expect(statSync(join(home, "octroi/enforcer.json")).mode & 0o077).toBe(0);

  const server = join(repository, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
  const args = [cliPath, "proxy", "--server", "files", "--", process.execPath, server, files];
  const client = new Client({ name: "test", version: "1" });
  const env = { XDG_CONFIG_HOME: home };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
  const read = () => client.callTool({ name: "read_text_file", arguments: { path: join(files, "a.txt") } });
  try {
    expect((await read()).content[0].text).toBe("hello");
    const [{ decisionId }] = (await one.ok("GET", `/v1/decisions?subject=${id}`)).decisions;
    expect(await one.record(decisionId)).toMatchObject({
      caller: { name: id },
      input: { subject: { id, roles: ["engineering", "Finance Team"], tenant: "acme", verified: true } },
    });
    delete people[id];
    await sleep(RECHECK_MS);
    expect((await read()).isError).toBe(true);
  } finally {
    await client.close();
  }
});

describe("an enforcer's credential", () => {
  const home = tempFolder();
  const cli = (...args) => octroi(args, { env: { XDG_CONFIG_HOME: home } });
  let id, token;
  beforeAll(async () => {
    id = hire("engineering", "Finance Team", "contractors");
    people[id].nickname = "ann";
    await loginAs(id, home);
    token = savedToken(home);
  });

  test("can't approve, or speak for another person, tenant or set of roles", async () => {
    expect((await other.api("GET", "/v1/approvals", { token })).status).toBe(403);
    const decide = (subject) => other.decide(call("read_text_file", { subject: { id, ...subject } }), token);
    expect((await decide({ id: "u-2" })).reasons[0].code).toBe("unauthenticated");
    expect((await decide({ tenant: "globex" })).reasons[0].code).toBe("cross_tenant");
    expect((await decide({ roles: ["engineering"], properties: { team: "x" }, agent: "a" })).subject).toEqual(
      {
        id,
        roles: people[id].groups,
        tenant: "acme",
        agent: "a",
        properties: { login: "ann" },
      },
    );
  });

  test("is used by a hook, and is not among the tokens that an earlier release would accept", async () => {
    const event = {
      hook_event_name: "PreToolUse",
      session_id: "s",
      cwd: files,
      tool_use_id: "t",
      tool_name: "mcp__files__read_text_file",
      tool_input: { path: "a" },
    };
    const hook = await octroi(["hook", "claude-code"], {
      env: { XDG_CONFIG_HOME: home },
      input: JSON.stringify(event),
    });
    expect(hook).toMatchObject({ code: 0, stdout: "" });
    expect((await one.ok("GET", `/v1/decisions?subject=${id}&session=s`)).decisions).toHaveLength(1);
    expect(await one.sql("SELECT FROM octroi.tokens")).toEqual([]);
  });

  test("is renewed once when many use it at once, on any replica, and follows the person's groups", async () => {
    people[id].groups = ["engineering", "Finance Team"];
    for (let round = 0; round < 2; round++) {
      await sleep(RECHECK_MS);
      const asked = Array.from({ length: 20 }, (_, n) =>
        (n % 2 ? one : other).ok("GET", "/v1/whoami", { token }),
      );
      for (const { subject } of await Promise.all(asked)) expect(subject.roles).toEqual(people[id].groups);
    }
  });

  test("outlives a replica that is stopped while it renews", async () => {
    const stopping = await startService({ databaseUrl: one.databaseUrl, config });
    await sleep(RECHECK_MS);
    await stopping.ok("GET", "/v1/whoami", { token });
    await sleep(RECHECK_MS / 2);
    provider.beforeTokens = () => sleep(1000);
    // This is answered at once, and starts an early renewal.
    await stopping.ok("GET", "/v1/whoami", { token });
    expect(await stopping.stop()).toBe(0);
    provider.beforeTokens = undefined;
    expect(await one.sql("SELECT FROM octroi.sessions WHERE leased_until IS NOT NULL")).toEqual([]);
    await sleep(RECHECK_MS / 2);
    await one.ok("GET", "/v1/whoami", { token });
  });

  test("is unusable while the provider is down, and not ended by that", async () => {
    provider.down = true;
    await sleep(RECHECK_MS);
    const [used, started] = [
      await one.api("GET", "/v1/whoami", { token }),
      await one.api("GET", "/auth/sign-in"),
    ];
    provider.down = false;
    expect(used.body).toMatchObject({ status: 503, code: "provider_unavailable" });
    expect(started).toMatchObject({ status: 503, body: expect.stringContaining("The identity provider") });
    await eventually(() => one.ok("GET", "/v1/whoami", { token }));
    await eventually(async () =>
      expect((await fetch(`${one.url}/auth/sign-in`, { redirect: "manual" })).status).toBe(302),
    );
  });

  test("is joined by other rights only through another sign-in, and logout ends both", async () => {
    await loginOnDevice(id, home, "approver");
    expect((await cli("whoami")).stdout).toMatch(new RegExp(`^${id}, as approver.*\\n${id}, as enforcer`));
    expect(savedToken(home)).toBe(token);
    const elsewhere = await octroi(["whoami"], { env: { XDG_CONFIG_HOME: home, OCTROI_URL: other.url } });
    expect(elsewhere.stderr).toContain("run `octroi login`");

    await one.ok("GET", "/v1/whoami", { token });
    const { sessions } = await one.ok("GET", "/v1/sessions");
    const { createdAt, lastUsedAt } = sessions.find((it) => it.person.id === id && it.role === "enforcer");
    expect(Date.parse(lastUsedAt)).toBeGreaterThan(Date.parse(createdAt));

    await cli("logout");
    expect((await other.api("GET", "/v1/whoami", { token })).status).toBe(401);
    expect((await one.ok("GET", "/v1/sessions")).sessions.map(({ person }) => person.id)).not.toContain(id);
  });
});

test("a console session has each mapped role within its binding, needs the console's header, and an admin can end it", async () => {
  const id = hire("security", "engineering");
  const cookie = await consoleSession(id);
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: "Strict" });
  expect((await inConsole(cookie, "GET", "/v1/whoami")).body.roles).toEqual(["publisher", "auditor"]);
  const { decisionId } = await one.decide(call("purge", { subject: { id: "u-1", tenant: "globex" } }));
  expect((await inConsole(cookie, "GET", `/v1/decisions/${decisionId}`)).status).toBe(404);
  expect((await inConsole(cookie, "GET", "/v1/bundles")).status).toBe(200);
  expect((await inConsole(cookie, "POST", "/v1/decide")).status).toBe(403);
  const crossSite = { token: null, headers: { cookie: `octroi=${cookie.value}` } };
  expect((await one.api("POST", "/v1/bundles/rollback", crossSite)).status).toBe(401);
  expect(JSON.stringify(await one.sql("SELECT * FROM octroi.sessions"))).not.toContain(
    cookie.value.split(".")[1],
  );

  expect((await one.cli(["session", "end", "--subject", id])).code).toBe(0);
  expect((await inConsole(cookie, "GET", "/v1/whoami")).status).toBe(401);
});

describe("at a shared browser", () => {
  let context;
  beforeEach(async () => (context = await browser.newContext()));
  afterEach(() => ((provider.down = false), context.close()));

  const company = (page) => page.getByRole("link", { name: "Sign in with your company account" });
  const signOut = (page) => page.getByRole("button", { name: "Sign out" }).click();
  const hasSession = async (id) =>
    (await one.ok("GET", "/v1/sessions")).sessions.some(({ person }) => person.id === id);
  const isEnded = (id) => eventually(async () => expect(await hasSession(id)).toBe(false));
  async function openTab(address = "") {
    const page = await context.newPage();
    await page.goto(`${one.url}/console/#/${address}`);
    return page;
  }
  async function signInAs(page, id) {
    await company(page).click();
    await signInAtProvider(page, id);
    await page.locator(".account", { hasText: id }).waitFor();
  }

  test("sign-out works while the provider is down, and the next person is asked who they are", async () => {
    const [first, next] = [hire("security"), hire("security")];
    const page = await openTab();
    await signInAs(page, first);
    const home = tempFolder();
    await loginAs(hire("engineering"), home);
    const token = savedToken(home);
    provider.down = true;
    const cookie = (await context.cookies()).find(({ name }) => name === "octroi");
    await eventually(async () => {
      expect((await one.api("GET", "/v1/whoami", { token })).status).toBe(503);
      expect((await inConsole(cookie, "GET", "/v1/whoami", one)).status).toBe(503);
    });
    await page.reload();
    await page.getByText("This could not be loaded").waitFor();
    await signOut(page);
    await isEnded(first);
    expect(await octroi(["logout"], { env: { XDG_CONFIG_HOME: home } })).toMatchObject({
      code: 0,
      stderr: "",
    });
    provider.down = false;
    expect((await one.api("GET", "/v1/whoami", { token })).status).toBe(401);
    await eventually(async () =>
      expect((await fetch(`${one.url}/auth/sign-in`, { redirect: "manual" })).status).toBe(302),
    );
    await page.reload();
    await signInAs(page, next);
  });

  test("a session is not used again after a sign-out that did not reach the service", async () => {
    const id = hire("security");
    const page = await openTab();
    await signInAs(page, id);
    await page.route("**/v1/sign-out", (route) => route.abort(), { times: 1 });
    await signOut(page);
    await page.getByText("the service could not end it").waitFor();
    expect(await hasSession(id)).toBe(true);
    await company(await openTab()).waitFor();
    await isEnded(id);
  });

  test("totals name their tenant, and a background tab drops its rows for another tenant's person", async () => {
    const [first, next] = [hire("security"), hire("security")];
    Object.assign(people[first], { org: "initech" });
    const token = await one.token("enforcer", { subject: { id: "u-initech", roles: [] }, tenant: "initech" });
    const event = { hook_event_name: "PreToolUse", session_id: "s", cwd: files, tool_use_id: "t" };
    await octroi(
      ["hook", "claude-code", "--url", one.url, "--token-file", join(tempFolder({ token }), "token")],
      {
        input: JSON.stringify({ ...event, tool_name: "Bash", tool_input: { command: "ls" } }),
      },
    );
    await one.decide(call("purge", { subject: { id: "u-1", tenant: "globex" } }));
    const hidden = await openTab("overview");
    await signInAs(hidden, first);
    await hidden.getByText("These totals cover only the tenant initech").waitFor();
    expect(await hidden.locator(".figure strong").first().innerText()).toBe("1");
    await hidden.getByRole("link", { name: "Tools" }).waitFor();
    await hidden.goto(`${one.url}/console/#/blocks`);
    await hidden.getByText("As publisher and auditor, you may not see Blocks").waitFor();
    await hidden.getByRole("link", { name: "Decisions" }).click();
    await hidden.getByText("u-initech").first().waitFor();
    await hidden.evaluate(`Object.defineProperty(document, "hidden", { value: true })`);

    const page = await context.newPage();
    await page.goto(`${one.url}/auth/sign-in?afresh=true`);
    await signInAtProvider(page, next);
    await hidden.locator(".account", { hasText: next }).waitFor();
    expect(await hidden.locator("body").innerText()).not.toContain("initech");
    await signOut(page);
    await company(hidden).waitFor();
  });

  test("signing out of a token ends the company sign-in too", async () => {
    const id = hire("security");
    const page = await openTab();
    await page.getByLabel("Token").fill(one.adminToken);
    await page.keyboard.press("Enter");
    await signInAs(await openTab(), id);
    await signOut(page);
    await isEnded(id);
    await page.reload();
    await company(page).waitFor();
  });

  test("a refused person reads why, as text, and someone else can sign in", async () => {
    const [refused, next] = ["<i>sam</i>", hire("security")];
    people[refused] = { groups: ["sales"], org: "acme" };
    const page = await openTab();
    await company(page).click();
    await signInAtProvider(page, refused);
    await page.getByText(`None of the groups of ${refused}`).waitFor();
    await page.getByRole("link", { name: "Sign in again" }).click();
    await signInAtProvider(page, next);
    await page.locator(".account", { hasText: next }).waitFor();
  });
});

describe("a sign-in is refused", () => {
  const outcome = async (response) =>
    `${(await response).status()} ${(await (await response).text()).replaceAll("\n", "")}`;

  test.each([
    [{ groups: ["sales", "constructor"], org: "acme" }, "None of the groups"],
    [{ groups: ["security"] }, "no claim org"],
  ])("for a person with %j", async (claims, cause) => {
    const id = hire();
    people[id] = claims;
    const { agent, url } = await reachCallback(id);
    expect(await outcome(agent.get(url))).toMatch(new RegExp(`^403 .*${cause}`));
  });

  test("on the command line too, which asks for a fresh sign-in for other rights", async () => {
    const { code, stderr } = await login(tempFolder(), ["--no-browser", "--role", "admin"], async (line) => {
      const [start] = /http\S+/.exec(line);
      expect((await fetch(start, { redirect: "manual" })).headers.get("location")).toContain("prompt=login");
      const { agent, url } = await reachCallback(hire("security"), start);
      await agent.get(url);
    });
    expect([code, stderr]).toEqual([1, expect.stringContaining("has the role admin")]);
  });

  test("for other rights than an enforcer's, if the provider reuses an earlier sign-in", async () => {
    const id = hire("security", "engineering");
    people[id].signedInAt = Math.floor(Date.now() / 1000) - 60;
    const [enforcer, ...refused] = await Promise.all([
      loginAs(id, tempFolder()),
      loginAs(id, tempFolder(), "--role", "publisher"),
      loginOnDevice(id, tempFolder(), "publisher"),
    ]);
    expect(enforcer.code).toBe(0);
    for (const { stderr } of refused) expect(stderr).toContain("the provider reused an earlier one");
  });

  test("with a wrong state, in another browser, or with a code that was used", async () => {
    const { agent, url } = await reachCallback(hire("security"));
    const copy = await request.newContext({ storageState: await agent.storageState() });
    expect(await outcome(agent.get(url.replace("state=", "state=x")))).toMatch(
      /^400 .*no sign-in with that state/,
    );
    expect(await outcome((await request.newContext()).get(url))).toMatch(/^400 /);
    expect((await agent.get(url)).url()).toBe(`${one.url}/console/`);
    expect(await outcome(agent.get(url))).toMatch(/^400 .*already used/);
    expect(await outcome(copy.get(url))).toMatch(/^403 .*invalid_grant/);
  });

  test("when a command's code is redeemed by another program, or twice", async () => {
    const [verifier, challenge] = ["a", "ypeBEsobvcr6wjGzmiPcTaeG7_gUfE5yuYB3ha_uSLs"];
    const start = `${one.url}/auth/sign-in?port=1024&state=${challenge}&challenge=${challenge}`;
    const { agent, url } = await reachCallback(hire("engineering"), start);
    const code = new URL((await agent.get(url, { maxRedirects: 0 })).headers().location).searchParams.get(
      "code",
    );
    const redeem = async (verifier) =>
      (await other.api("POST", "/auth/code", { body: { code, verifier } })).status;
    expect([await redeem("b"), await redeem(verifier), await redeem(verifier)]).toEqual([400, 200, 400]);
  });

  test.each(["https://out.example/", "//out.example", "/\\out.example", "#/a\r\nset-cookie: a=b"])(
    "with the return address %j",
    async (page) => {
      const answer = await fetch(`${one.url}/auth/sign-in?${new URLSearchParams({ page })}`, {
        redirect: "manual",
      });
      expect([answer.status, await answer.text()]).toEqual([
        400,
        expect.stringContaining("a page of this console"),
      ]);
    },
  );
});
