// What no comparison with `opa eval` can show: the clock, the limits and the refusals.
import { whyRefused } from "../../../server/engine/builtins/supplied.js";
import { capabilitiesFile, engineFor } from "./both.js";
import { secret, token } from "./cases/jwt.js";

const OVERSIZED = {
  range: "numbers.range_step(0, 1e12, 1)",
  addresses: 'net.cidr_expand("::/0")',
  padding: 'sprintf(concat("", ["%1000000[1]d" | some _ in numbers.range(1, 400)]), [1])',
  replacement: 'regex.replace(sprintf("%20000d", [1]), " ", sprintf("%20000d", [1]))',
  copies: `json.patch([sprintf("%1000000d", [1])], [{"op": "copy", "from": "", "path": "/-"} | some _ in numbers.range(1, 40)])`,
  indentation: 'json.marshal_with_options(numbers.range(1, 400), {"indent": sprintf("%1000000d", [1])})',
  query: 'urlquery.encode_object({sprintf("%0100000d", [1]): ["a" | some _ in numbers.range(1, 400)]})',
};

const RULES = {
  now: "time.now_ns()",
  verified: 'io.jwt.decode_verify(input.token, {"secret": input.secret})[0]',
  digests: "count([crypto.md5(input) | some _ in numbers.range(1, 300)])",
  ...OVERSIZED,
};

let policy;

beforeAll(async () => {
  const rules = Object.entries(RULES).map(([name, expression]) => `${name} := ${expression}`);
  policy = await engineFor(rules.join("\n"), {
    memoryMb: 16,
    entrypoints: Object.keys(RULES).map((name) => `probe/${name}`),
  });
});

afterAll(() => policy.close());

const evaluate = (rule, input = {}, nowMs = 0) =>
  policy.evaluate(`probe/${rule}`, JSON.stringify(input), nowMs);

test("time.now_ns is the decision's clock, to the last digit", async () => {
  expect((await evaluate("now", {}, 1_700_000_000_123)).json).toBe("1700000000123000000");
  expect((await evaluate("now", {}, 7)).json).toBe("7000000");
});

test("a token is valid from nbf until exp on the decision's clock", async () => {
  const input = { token: token("HS256", { nbf: 1000, exp: 2000 }), secret };
  const answers = await Promise.all(
    [999_999, 1e6, 1_999_999, 2e6].map((ms) => evaluate("verified", input, ms)),
  );
  expect(answers.map(({ json }) => json)).toEqual(["false", "true", "true", "false"]);
});

test("operands don't pile up in the policy's memory", async () => {
  expect(await evaluate("digests", "x".repeat(100_000))).toMatchObject({ json: "300" });
});

test.each(Object.keys(OVERSIZED))(
  "an oversized result fails the evaluation, and no other: %s",
  async (rule) => {
    expect(await evaluate(rule)).toMatchObject({
      kind: "error",
      message: expect.stringContaining("a built-in's result"),
    });
    expect((await evaluate("now")).json).toBe("0");
  },
);

describe.each([
  ["http.send", 'http.send({"method": "GET", "url": input.url})', "network"],
  ["net.lookup_ip_addr", "net.lookup_ip_addr(input.host)", "network"],
  ["rand.intn", 'rand.intn("die", 6)', "random"],
  ["opa.runtime", "opa.runtime()", "environment"],
  ["yaml.unmarshal", "yaml.unmarshal(input.text)", "not supplied"],
])("%s", (name, call, reason) => {
  const rule = `answer := ${call} if input.rare`;

  test("is refused by name when the policy is loaded", async () => {
    expect(whyRefused(name)).toContain(reason);
    await expect(engineFor(rule)).rejects.toMatchObject({
      code: "unsupported_builtin",
      message: expect.stringContaining(`${name} (${whyRefused(name)})`),
    });
  });

  test("is refused by name when it is built with the capabilities file", async () => {
    await expect(engineFor(rule, { flags: ["--capabilities", capabilitiesFile] })).rejects.toThrow(
      `undefined function ${name}`,
    );
  });
});
