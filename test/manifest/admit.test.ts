import { contextOf, grantsOf } from "../../server/manifest/context.js";
import { listingsOf } from "../../server/manifest/listing.js";
import { pathsOf } from "../../server/decision/worker/paths.js";
import { pinOf } from "../../server/manifest/pin.js";
import { admitting, callOf, oneTool, read } from "./fixtures.js";

const anyValue = { properties: { v: {}, n: { type: "integer" } } };

test.each([
  [["r"], 'The argument /v must be one of ["billing"].'],
  [["other"], "The arguments are not valid."],
  [["former"], "The arguments are not valid."],
  [undefined, "The arguments are not valid."],
])("only a subject with a grant learns of the schema (%j)", async (roles, message) => {
  const grants = [
    { id: "g", roles: ["r"], capabilities: ["c"], expires: "2030-01-17" },
    { id: "ended", roles: ["former"], capabilities: ["c"], expires: "2030-01-16" },
  ];
  const { manifest } = await read(
    oneTool({ schema: { properties: { v: { enum: ["billing"] } } } }, { grants }),
  );
  const call = callOf({ v: "a" }, { subject: { id: "u-1", roles } });
  const { reason } = manifest.admit(call, false, Date.parse("2030-01-16"));
  expect(reason).toEqual({ code: "invalid_arguments", message });
});

test("an enforcer searches a folder only for what is classified on its own server", async () => {
  const classify = (path) => [{ paths: [path], sensitivity: "critical" }];
  const tool = { schema: anyValue, targets: [{ type: "file", from: "/v" }] };
  const { servers } = oneTool(tool);
  servers.pay = { ...servers.s, classification: classify("/**/*.csv") };
  const { manifest } = await read({ servers, classification: classify("/**/.env") });
  const searched = (server) =>
    pathsOf(manifest, callOf({ v: "/a" }, { environment: { server } })).paths[0].search;
  expect(["s", "pay"].map(searched)).toEqual([["/**/.env"], ["/**/.env", "/**/*.csv"]]);
});

describe("targets", () => {
  const file = { type: "file", from: "/v" };

  test.each([
    [{}, "The argument /v is required."],
    [{ v: null }, "The argument /v is required."],
    [{ v: [] }, "The argument /v is required."],
    [{ v: 7 }, "The argument /v must be a string."],
    [{ v: ["/a", "secret"] }, "The argument /v/1 must be an absolute path."],
    [{ v: Array(1001).fill("/a") }, "The argument /v has more than 1000 items."],
  ])("an invalid one is named (%#)", async (args, message) => {
    expect((await admitting(anyValue, { targets: [file] }))(args)).toBe(message);
  });

  test.each([
    [{ from: "/v/*/p" }, [{ p: "/a/." }, { p: ["/b/", "/c"] }], [{ p: "/a" }, { p: ["/b", "/c"] }]],
    [{ from: "/v/*/p" }, [{ p: "/a" }, {}], "The argument /v/1/p is required."],
    [{ from: "/v/*/p", optional: true }, [{}], [{}]],
    [{ from: "/v/*/p", optional: true }, { p: "/a" }, "The argument /v must be a list."],
    [{ from: "/v/*" }, { "*": "/a/." }, { "*": "/a" }],
    [
      { from: "/v/*/*" },
      Array(2).fill(Array(501).fill("/a")),
      "The argument /v/*/* has more than 1000 items.",
    ],
    [
      { from: "/v/*/p", default: "/d/." },
      [{ p: "/a" }, { p: null }, {}],
      [{ p: "/a" }, { p: "/d" }, { p: "/d" }],
    ],
    [{ from: "/v/*/p", default: "/d" }, [], "The argument /v/*/p is required."],
    [{ from: "/v/p", default: "/d" }, undefined, { p: "/d" }],
    [{ from: "/v/p", default: "/d" }, "text", "The argument /v/p is required."],
    [{ default: "/d" }, [], ["/d"]],
  ])("%j reads its argument (%#)", async (target, v, expected) => {
    const admit = await admitting(anyValue, { targets: [{ ...file, ...target }] });
    const outcome = admit(v === undefined ? {} : { v });
    expect(outcome.v ?? outcome).toEqual(expected);
  });

  test("a list of statements may be no longer than one", async () => {
    const admit = await admitting(anyValue, { targets: [{ type: "sql", from: "/v" }] });
    const half = "SELECT 1".padEnd(50_000);
    expect(admit({ v: [half, half] }).v).toHaveLength(2);
    for (const v of [[half, `${half} `], `${half}${half.replace(/\S/g, " ")} `]) {
      expect(admit({ v })).toBe("The argument /v has more than 100000 characters of SQL.");
    }
  });

  test("an optional one may be left out, but not be wrong", async () => {
    const admit = await admitting(anyValue, { targets: [{ ...file, optional: true }] });
    expect([admit({}), admit({ v: "a" })]).toEqual([{}, "The argument /v must be an absolute path."]);
  });

  test("a nested one is normalized in a copy", async () => {
    const admit = await admitting(anyValue, { targets: [{ type: "file", from: "/v/0/path" }] });
    const sent = { v: [{ path: "/a/../b" }, "kept"] };
    expect(admit(sent)).toEqual({ v: [{ path: "/b" }, "kept"] });
    expect(sent.v[0].path).toBe("/a/../b");
  });

  test.each([
    ["/open/a", undefined, "public"],
    ["/open/a", "confidential", "confidential"],
    [["/open/a", "/other"], "public", "internal"],
    ["/open", "public", "critical"],
    ["/open/keys/public/a", undefined, "critical"],
    [undefined, "public", "internal"],
  ])("%j, said to be %s, is %s", async (v, sensitivity, expected) => {
    const classification = [
      { paths: ["/open", "/open/keys/public"], sensitivity: "public" },
      { paths: ["/open/keys/"], sensitivity: "critical" },
    ];
    const { manifest } = await read(
      oneTool({ schema: anyValue, targets: [{ ...file, optional: true }] }, { classification }),
    );
    expect(manifest.admit(callOf(v ? { v } : {}, { resource: { sensitivity } })).sensitivity).toBe(expected);
  });
});

test.each([
  ["an unknown tool", callOf({}, { action: { name: "other" }, resource: { tenant: "globex" } })],
  ["invalid arguments", callOf({ v: ["acme", "globex"], n: "x" })],
  ["a wrong pin", callOf({ v: "globex" }, { action: { pin: "x" } })],
  ["a tenant of the wrong type", callOf({ v: { name: "acme" } })],
  ["a default", callOf({})],
])("another tenant is reported despite %s", async (_, call) => {
  const schema = { properties: { v: { default: "globex" }, n: { type: "integer" } } };
  const { manifest } = await read(
    oneTool({ schema, pin: pinOf({}), targets: [{ type: "tenant", from: "/v" }] }),
  );
  expect(manifest.admit(call).reason.code).toBe("cross_tenant");
});

describe("pins", () => {
  const tool = { name: "t", description: "Adds.", inputSchema: { type: "object", required: [] } };

  test("follow what a model reads, in any order of keys", () => {
    expect(pinOf({ _meta: {}, ...tool, inputSchema: { required: [], type: "object" } })).toBe(pinOf(tool));
    const changes = [
      { description: "\ud800" },
      { title: "T" },
      { outputSchema: {} },
      { annotations: {} },
      { inputSchema: {} },
    ];
    expect(new Set([{}, ...changes].map((change) => pinOf({ ...tool, ...change }))).size).toBe(6);
  });

  test("admit a reviewed definition, and a caller that can't know it", async () => {
    const pins = [pinOf(tool), pinOf({ ...tool, title: "T" })];
    const { manifest } = await read(oneTool({ pin: pins }));
    const codes = [...pins, undefined, pinOf({})].map(
      (pin) => manifest.admit(callOf({}, { action: { pin } })).reason?.code,
    );
    expect(codes).toEqual([undefined, undefined, undefined, "unknown_tool"]);
  });
});

test("a resource is found by its longest prefix, and named by its normalized URI", async () => {
  const entry = (capability) => ({ capability, kind: "read" });
  const resources = { "file:///": entry("all"), "file:///srv/é": entry("some"), "db://": entry("db") };
  const { manifest } = await read(oneTool({}, { server: { resources } }));
  const admitted = manifest.admit(
    callOf({}, { action: { method: "resources/read", name: "FILE:///a/../srv/%c3%a9//100%25" } }),
  );
  expect(admitted).toMatchObject({ name: "file:///srv/%C3%A9/100%25", entry: { capability: "some" } });
  expect(admitted.targets).toEqual([
    { type: "file", from: "uri", path: "/srv/é/100%", sensitivity: "internal", recursive: true },
  ]);
  const found = ["file:///srv/éa", "db://{table}/schema", "no uri"].map((uri) =>
    manifest.find("s", "resources/read", uri),
  );
  expect(found.map((one) => one?.capability)).toEqual(["all", "db", undefined]);
});

test("observe mode spares all but the enforced roles", async () => {
  const { manifest } = await read(oneTool({}, { server: { mode: "observe", enforce_for: ["pilot"] } }));
  const asked = [
    ["s", []],
    ["s", ["analyst"]],
    ["s", ["analyst", "pilot"]],
    ["other", []],
    [undefined, []],
  ];
  expect(asked.map(([server, roles]) => manifest.observes(server, roles))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});

test("tools with the same grants share one list of them, and a server's own grants stay its own", () => {
  const grant = (id) => ({ id, roles: ["r"], capabilities: ["c"] });
  const tools = { a: { capability: "c", kind: "read" }, b: { capability: "c", kind: "read" } };
  const settings = {
    grants: [grant("top")],
    servers: { one: { tools }, two: { tools, grants: [grant("own")] }, three: { tools } },
  };
  const context = contextOf(settings, listingsOf(settings));
  const lists = [...new Set(context.tools.map((tool) => grantsOf(tool, context)))];
  expect(lists.map((list) => list.map(({ id }) => id))).toEqual([["top"], ["top", "own"]]);
});
