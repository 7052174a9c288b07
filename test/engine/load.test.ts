import fc from "fast-check";
import { loadPolicy } from "../../server/engine/load.js";
import { compile, LIMITS, withPolicy } from "./policies.js";

const RULES = `
echo := input
type := type_name(input)
now := time.now_ns()
described := sprintf("%v", [input])
owner := data.owners[input]
nothing if false
`;

let wasm;
let policy;
const valueOf = async (name, input, nowMs = 0) => (await policy.evaluate(`t/${name}`, input, nowMs)).json;

beforeAll(async () => {
  wasm = await compile(RULES, ["echo", "type", "now", "described", "owner", "nothing"]);
  policy = await loadPolicy({ wasm, data: '{"owners":{"a":"é","b":"\\ud800"}}' }, LIMITS);
});
afterAll(() => policy.close());

describe("evaluating", () => {
  test("lists the entrypoints", () => {
    expect(policy.entrypoints).toEqual(["t/described", "t/echo", "t/nothing", "t/now", "t/owner", "t/type"]);
  });

  test("answers with a value, with none, or with an error", async () => {
    const micros = expect.any(Number);
    expect(await policy.evaluate("t/owner", '"a"', 0)).toEqual({ kind: "value", json: '"é"', micros });
    expect(await policy.evaluate("t/nothing", "{}", 0)).toEqual({ kind: "undefined", micros });
    expect(await policy.evaluate("constructor", "{}", 0)).toEqual({
      kind: "error",
      message: "the policy has no entrypoint constructor",
      micros,
    });
  });

  test.each(["false", "0", '""', "null", "1.0", "1E+2", "9007199254740993", '"a\\u0000b"'])(
    "takes %s as an input, exactly",
    async (input) => expect(await valueOf("echo", input)).toBe(input),
  );

  test("tells no input from the one before", async () => {
    expect(await Promise.all([valueOf("echo", "1"), valueOf("echo", undefined)])).toEqual(["1", undefined]);
  });

  test("gives each call of a batch its own clock", async () => {
    const clocks = [1_900_000_000_123, 1_900_000_000_124];
    expect(await Promise.all(clocks.map((nowMs) => valueOf("now", "{}", nowMs)))).toEqual([
      "1900000000123000000",
      "1900000000124000000",
    ]);
  });

  test("has OPA's sprintf, not opa-wasm's", async () => {
    expect(JSON.parse(await valueOf("described", '{"a":1}'))).toBe('{"a": 1}');
  });

  test.each([
    ['"\\ud800"', "\ufffd"],
    ['"\\uDC00x"', "\ufffdx"],
    ['"\\ud800\\u0041"', "\ufffdA"],
    ['"\\ud800\\ud83d\\ude00"', "\ufffd😀"],
    ['"\\\\ud800"', "\\ud800"],
    ['"\ud800"', "\ufffd"],
  ])("reads the surrogates of %j as OPA does", async (input, text) => {
    expect(JSON.parse(await valueOf("echo", input))).toBe(text);
  });

  test("reads half a surrogate pair in the data too", async () => {
    expect(await valueOf("owner", '"b"')).toBe('"\ufffd"');
  });

  test("carries any JSON value there and back", async () => {
    const texts = fc.sample(fc.json({ stringUnit: "binary" }), { seed: 1, numRuns: 2000 });
    const echoes = await Promise.all(texts.map((text) => valueOf("echo", text)));
    expect(echoes.map((text) => JSON.parse(text))).toEqual(texts.map((text) => JSON.parse(text)));
  });

  test("evaluates a 128 KiB argument 500 times within one megabyte", async () => {
    const input = JSON.stringify("x".repeat(128 * 1024));
    const answers = await withPolicy(wasm, { memoryMb: 1 }, (small) =>
      Promise.all(Array.from({ length: 500 }, () => small.evaluate("t/type", input, 0))),
    );
    expect(new Set(answers.map(({ json }) => json))).toEqual(new Set(['"string"']));
  });
});

describe("loading", () => {
  const load = (source) => loadPolicy({ wasm, data: "{}", ...source }, LIMITS);

  test("refuses built-ins that are not supplied, by name, even on a rare branch", async () => {
    const rules = `
      allow if { input.rare; http.send({"method": "get", "url": input.url}).body }
      allow if { input.rarer; yaml.unmarshal(input.text) }`;
    await expect(load({ wasm: await compile(rules, ["allow"]) })).rejects.toMatchObject({
      kind: "invalid",
      code: "unsupported_builtin",
      message: expect.stringMatching(/http\.send \(it reaches the network.*yaml\.unmarshal \(/),
    });
  });

  test.each([
    ["bytes that are not Wasm", () => Buffer.from("package t")],
    ["half a module", () => wasm.subarray(0, wasm.length >> 1)],
    ["a module that is not a policy", () => Buffer.from("\0asm\x01\0\0\0")],
  ])("refuses %s", async (_, bytes) => {
    await expect(load({ wasm: bytes() })).rejects.toMatchObject({ kind: "invalid", code: "invalid_module" });
  });

  test.each([
    ["is not JSON", "{"],
    ["is nested beyond the stack", `${'{"a":'.repeat(200_000)}1${"}".repeat(200_000)}`],
  ])("refuses data that %s", async (_, data) => {
    await expect(load({ data })).rejects.toMatchObject({ kind: "invalid", code: "invalid_data" });
  });

  test.each(["0", "{}", "[]", "[0]", '""', '{"":0}'])(
    "has room for data as dense as [%s,…]",
    async (item) => {
      const data = `{"owners":[${`${item},`.repeat(2 ** 19)}7]}`;
      const last = await withPolicy(wasm, { data, memoryMb: 1 }, (dense) =>
        dense.evaluate("t/owner", String(2 ** 19), 0),
      );
      expect(last.json).toBe("7");
    },
  );
});

test("closing answers what is queued, and what comes late", async () => {
  const closing = await loadPolicy({ wasm, data: "{}" }, LIMITS);
  const queued = closing.evaluate("t/echo", "1", 0);
  await closing.close();
  expect((await queued).json).toBe("1");
  expect((await closing.evaluate("t/echo", "2", 0)).json).toBe("2");
});
