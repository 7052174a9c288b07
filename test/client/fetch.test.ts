// Every name and address that is fetched here is this file's own server, so a broken check reaches nothing else.
// The other addresses are only strings for the classifier.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { isPublicAddress } from "../../clients/typescript/src/fetch/addresses.js";
import { safeFetch } from "../../clients/typescript/src/fetch/safe-fetch.js";

const blocked = { name: "BlockedDestinationError" };
let server, port, named, literal, connections, requests;

beforeAll(async () => {
  server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, named);
    requests.push({ method: request.method, headers: request.headers, body: await text(request) });
    if (pathname === "/hang") return;
    if (pathname === "/drip") return void response.write("a beginning");
    const location = pathname === "/loop" ? "/loop" : searchParams.get("to");
    const status = Number(searchParams.get("status") ?? (location ? 302 : 200));
    response.writeHead(status, { "set-cookie": ["a=1", "b=2"], ...(location && { location }) }).end("hello");
  });
  await once(server.on("connection", () => connections++).listen(0, "127.0.0.1"), "listening");
  ({ port } = server.address());
  [named, literal] = [`http://localhost:${port}`, `http://127.0.0.1:${port}`];
});
beforeEach(() => void ([connections, requests] = [0, []]));
afterAll(() => {
  server.closeAllConnections();
  server.close();
});

const resolve = async () => ["127.0.0.1"];
const allowAddress = (address) => address === "127.0.0.1";
const fetchOwn = (path, options) => safeFetch(named + path, { resolve, allowAddress, ...options });
const redirect = (to, status = 302) => `/?${new URLSearchParams({ to, status })}`;

describe("the classifier", () => {
  const special = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.8 192.0.2.1
    192.88.99.1 192.168.1.1 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:0:a00:1 64:ff9b::7f00:1 64:ff9b::10.0.0.1 64:ff9b:1::1
    100::1 2001::1 2001:db8::1 2002:7f00:1:: 3fff::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1
    localhost 127.1 0x7f000001`;
  const ordinary = "1.2.3.4 100.128.0.1 172.32.0.1 223.255.255.255 2600::1 2001:200::1 64:ff9b::1.2.3.4";

  test("refuses every class that is not public", () => {
    expect(special.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  });

  test("admits the addresses next to them", () => {
    expect(ordinary.split(" ").filter((address) => !isPublicAddress(address))).toEqual([]);
  });
});

test("returns a standard Response", async () => {
  const response = await fetchOwn("/page", { method: "POST", body: new URLSearchParams({ q: "é" }) });
  expect(response).toBeInstanceOf(Response);
  expect([response.status, response.url, response.redirected]).toEqual([200, `${named}/page`, false]);
  expect(response.headers.getSetCookie()).toEqual(["a=1", "b=2"]);
  expect(await response.text()).toBe("hello");
  expect(requests).toMatchObject([
    { method: "POST", body: "q=%C3%A9", headers: { host: `localhost:${port}` } },
  ]);
  expect((await fetchOwn("/?status=204")).body).toBeNull();
});

test.each(["localhost", "127.0.0.1", "127.1", "0x7f000001", "[::ffff:7f00:1]"])(
  "never connects to loopback spelled %s",
  async (host) => {
    await expect(safeFetch(`http://${host}:${port}/`, { resolve })).rejects.toMatchObject(blocked);
    expect(connections).toBe(0);
  },
);

test.each([[["127.0.0.1", "::ffff:127.0.0.1"]], [[]]])(
  "refuses a name whose addresses are %j",
  async (found) => {
    await expect(fetchOwn("/", { resolve: async () => found })).rejects.toMatchObject(blocked);
    expect(connections).toBe(0);
  },
);

test("resolves once for each connection, and checks again after a redirect", async () => {
  const answers = [["127.0.0.1"], ["::ffff:127.0.0.1"]];
  const rebinding = async () => answers.shift();
  await expect(fetchOwn(redirect("/next"), { resolve: rebinding })).rejects.toMatchObject(blocked);
  expect([connections, answers]).toEqual([1, []]);
});

test("follows a redirect on the same host, with its credentials", async () => {
  const response = await fetchOwn(redirect("/next"), { headers: { authorization: "mine" } });
  expect([response.url, response.redirected, await response.text()]).toEqual([
    `${named}/next`,
    true,
    "hello",
  ]);
  expect(requests[1].headers.authorization).toBe("mine");
});

test("leaves the host only as the callback allows, and without credentials", async () => {
  await expect(fetchOwn(redirect(literal))).rejects.toMatchObject(blocked);
  expect(requests).toHaveLength(1);

  const headers = { authorization: "mine", cookie: "a=1", "x-api-key": "mine", accept: "text/plain" };
  await fetchOwn(redirect(literal), { headers, allowRedirect: async (to) => to.origin === literal });
  expect(Object.keys(requests[2].headers).sort()).toEqual([
    "accept",
    "accept-encoding",
    "connection",
    "host",
  ]);
});

test("a callback can't admit an address, a scheme or credentials", async () => {
  const targets = [`http://[::ffff:7f00:1]:${port}/`, "data:,text", `http://a:b@localhost:${port}/`];
  for (const to of targets) {
    await expect(fetchOwn(redirect(to), { allowRedirect: () => true })).rejects.toMatchObject(blocked);
  }
  expect(connections).toBe(targets.length);
});

test.each([
  [302, "GET", ""],
  [303, "GET", ""],
  [307, "POST", "data"],
])("a POST answered with %i goes on as %s", async (status, method, body) => {
  await fetchOwn(redirect("/next", status), { method: "POST", body: "data" });
  expect(requests[1]).toMatchObject({ method, body });
});

test("limits redirects, or hands them over", async () => {
  await expect(fetchOwn("/loop", { maxRedirects: 2 })).rejects.toThrow("more than 2 redirects");
  expect(requests).toHaveLength(3);
  await expect(fetchOwn("/loop", { redirect: "error" })).rejects.toMatchObject(blocked);
  expect((await fetchOwn("/loop", { redirect: "manual" })).status).toBe(302);
});

test("the time limit covers the resolver, the answer and the body", async () => {
  const timedOut = { name: "TimeoutError" };
  const never = () => new Promise(() => {});
  await expect(fetchOwn("/", { timeoutMs: 50, resolve: never })).rejects.toMatchObject(timedOut);
  await expect(fetchOwn("/hang", { timeoutMs: 50 })).rejects.toMatchObject(timedOut);
  await expect(
    fetchOwn("/drip", { timeoutMs: 500 }).then((response) => response.text()),
  ).rejects.toBeDefined();
});

test("honours the caller's signal", async () => {
  await expect(fetchOwn("/hang", { signal: AbortSignal.abort("enough") })).rejects.toBe("enough");
  expect(requests).toEqual([]);
});
