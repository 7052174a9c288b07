import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { createScreener } from "../../server/screen/screener.js";
import { masked, NO_RULES, privateKey, random, screenJson, textResult, TOKENS } from "./support.js";

const MIB = 1024 * 1024;
const digestKey = Buffer.from("digest");
const screener = createScreener({ digestKey });
afterAll(() => screener.close());

async function withLimits(limits, use) {
  const limited = createScreener({ digestKey, ...limits });
  await use(limited).finally(() => limited.close());
}

describe("split", () => {
  const split = (body) => screener.split(Buffer.from(body), "a");

  test("keeps the result as text", async () => {
    expect(await split('\ufeff{ "status": "ok", "result": {"n": 1.0} }')).toEqual({
      envelope: { status: "ok" },
      result: '{"n":1.0}',
    });
    expect(await split('{"text":"a"}')).toEqual({ envelope: { text: true }, result: '"a"' });
    expect(await split('{"text":null}')).toEqual({ envelope: {} });
  });

  test.each([
    ["not valid JSON", '{"result":1}x'],
    ["not valid JSON", `{"result":"${"a".repeat(MIB)}`],
    ["not valid UTF-8", [0x22, 0xff, 0x22]],
    ["must be a JSON object", "[]"],
    ["256 levels", `{"result":${"[".repeat(MIB)}`],
    ["only one", '{"result":1,"text":"a"}'],
    ["must be a string", '{"text":1}'],
    ["64 KiB", `{"executor":"${"a".repeat(MIB)}"}`],
  ])("refuses a body: %s", async (cause, body) => {
    await expect(split(body)).rejects.toMatchObject({
      kind: "invalid",
      message: expect.stringContaining(cause),
    });
  });
});

describe("the worker", () => {
  const large = JSON.stringify(textResult(`${TOKENS.jwt()} ${"word ".repeat(20_000)}`));

  test("gives the same answer, and lets small results pass meanwhile", async () => {
    const finished = [];
    const run = (json) => screener.screen(json, NO_RULES).finally(() => finished.push(json.length));
    expect(await Promise.all([run(large), run("1")])).toEqual([screenJson(large), screenJson("1")]);
    expect(finished).toEqual([1, large.length]);
  });

  test("takes small results too, once they have had their share of the main thread", async () => {
    const sent = [];
    const near = { run: (...job) => (sent.push(job[1][0]), screener.workers.run(...job)) };
    await withLimits({}, async (own) => {
      let now = performance.now();
      // Each reading of the clock is a millisecond later.
      performance.now = () => now++;
      const answers = ["1", "2"].map((json) => own.screen(json, NO_RULES, "a", near));
      now += 100;
      answers.push(own.screen("3", NO_RULES, "a", near));
      delete performance.now;
      expect(await Promise.all(answers)).toEqual(["1", "2", "3"].map((json) => screenJson(json)));
      expect(sent).toEqual(["2"]);
    });
  });

  /** Screens the jobs together, and gives their callers in the order in which they were answered. */
  async function answered(jobs) {
    const order = [];
    await Promise.all(
      jobs.map(([caller, json]) => screener.screen(json, NO_RULES, caller).then(() => order.push(caller))),
    );
    return order.join("");
  }

  test("serves a caller ahead of another's backlog", async () => {
    const order = await answered([...`${"a".repeat(20)}b`].map((caller) => [caller, large]));
    expect(order).toMatch(/^a*ba{10,}$/);
  });

  test("doesn't make a small result wait for large ones", async () => {
    const huge = JSON.stringify("token: a ".repeat(MIB / 8));
    const small = JSON.stringify("word ".repeat(6000));
    expect(
      await answered([
        ["a", huge],
        ["b", huge],
        ["c", small],
      ]),
    ).toMatch(/^c/);
  });

  test("goes on after a job fails", async () => {
    const fatal = screener.screen(large, { ...NO_RULES, patterns: [{ name: "broken", pattern: "(" }] });
    const next = screener.screen(large, NO_RULES);
    await expect(fatal).rejects.toMatchObject({ kind: "unavailable", code: "screening_failed" });
    expect(await next).toEqual(screenJson(large));
  });

  test("refuses a result whose masks would fill its memory", async () => {
    const screening = screener.screen(JSON.stringify("a".repeat(2 * MIB)), { ...NO_RULES, canaries: ["a"] });
    await expect(screening).rejects.toMatchObject({ kind: "too_large" });
  });

  test("takes even a small result if a pattern may be slow, and refuses one that is read too often", async () => {
    const rules = { ...NO_RULES, patterns: [{ name: "greedy", pattern: "a.*b|EMP" }] };
    const finished = [];
    const run = (count) =>
      screener.screen(JSON.stringify("aEMP".repeat(count)), rules).finally(() => finished.push(count));
    expect((await Promise.all([run(400), run(1)]))[0].redactions).toEqual([{ kind: "greedy", count: 400 }]);
    expect(finished).toEqual([1, 400]);
    await expect(run(20_000)).rejects.toMatchObject({
      code: "too_large",
      message: expect.stringContaining("greedy"),
    });
  });

  test("is stopped when it runs out of time", () =>
    withLimits({ jobMs: 1 }, (limited) =>
      expect(limited.screen(JSON.stringify("token: a ".repeat(MIB / 2)), NO_RULES)).rejects.toMatchObject({
        code: "screening_failed",
      }),
    ));
});

// Quadratic work on any of these would outlast the test, and a pattern that recursed would throw.
describe("repetitive input", () => {
  const rules = { ...NO_RULES, maskedFields: ["phone"], maxBytes: 1000 };
  const keyOpening = privateKey().split("\n")[0];
  const screenText = (text) => screener.screen(JSON.stringify(text), rules);

  test("of many beginnings is screened", async () => {
    const units = [
      "password=",
      "token:a ",
      'secret="',
      "eyJ-",
      "://a:",
      '"phone":[',
      "\\",
      "%25",
      "[",
      "password: a b\n",
      "tokens:[",
      "mysql ",
      '"--token",',
      "password=${a:-",
      "user identified by '",
      `${"QUFB".repeat(16)}\n`,
      keyOpening,
    ];
    for (const unit of units)
      expect((await screenText(unit.repeat(MIB / 4 / unit.length))).json).toBeTruthy();
  });

  test("of one 16 MiB run is masked", async () => {
    for (const opening of ["ghp_", "PASSWORD=", `${keyOpening}\n`]) {
      expect((await screenText(opening + "a1".repeat(8 * MIB))).json).toMatch(/^"[A-Z=]*\[REDACTED:\w+\]"$/);
    }
  });
});

describe("screenListing", () => {
  const list = async (items, rules = NO_RULES) => (await screener.screenListing(items, rules)).items;

  test("masks secrets and keeps schemas usable", async () => {
    const tool = (token, password) => ({
      name: "login",
      description: `Takes a password: the user's own. Try ${token}.`,
      inputSchema: {
        type: "object",
        properties: {
          password: { type: "string", minLength: 12345, default: password },
          token: { enum: ["a"] },
        },
        required: ["password"],
        dependentRequired: { password: ["user"] },
      },
    });
    expect(await list([tool(TOKENS.jwt(), random(12))])).toEqual([
      tool("[REDACTED:jwt]", "[REDACTED:credential]"),
    ]);
  });

  test("a bundle's pattern leaves the numbers of a schema and of the protocol alone", async () => {
    const rules = { ...NO_RULES, patterns: [{ name: "account", pattern: "\\d{5}" }] };
    const tool = { name: "a", inputSchema: { properties: { n: { maximum: 99999 } } } };
    expect(await list([tool], rules)).toEqual([tool]);
    const error = { code: -32603, message: "failed" };
    expect(masked({ ...error, data: 12345 }, rules)).toEqual({ ...error, data: "[REDACTED:account]" });
  });

  test("relaxes an outputSchema so that masked and cut results pass the official validator", async () => {
    const person = {
      type: "object",
      description: "A person",
      properties: {
        email: { type: "string", format: "email" },
        age: { type: "integer", maximum: 150 },
        type: { oneOf: [{ const: "staff" }, { const: "guest" }] },
        tags: { type: "array", items: { enum: ["a"] }, minItems: 1 },
        home: { $ref: "#/properties/people/items/$defs/place" },
      },
      required: ["email", "age"],
      additionalProperties: false,
    };
    const outputSchema = {
      type: "object",
      properties: { people: { type: "array", minItems: 50, items: { $ref: "#/$defs/person" } } },
      $defs: { person },
    };
    const [tool] = await list([{ name: "people", outputSchema }]);
    const validate = new AjvJsonSchemaValidator().getValidator(tool.outputSchema);
    const people = Array(50).fill({ email: "ada@example.com", age: 36, type: "staff", tags: ["a"] });

    for (const maskedFields of [[], ["email", "age", "type", "tags"], ["people"]]) {
      for (const maxBytes of [256, 333, 1000, MIB]) {
        const result = masked({ content: [], structuredContent: { people } }, { maskedFields, maxBytes });
        expect(validate(result.structuredContent).errorMessage).toBeUndefined();
      }
    }
    expect(validate({ people: [{ age: true }] }).valid).toBe(false);
    expect(tool.outputSchema).toMatchObject({
      type: "object",
      $defs: { person: { description: "A person" } },
    });
  });
});
