import fc from "fast-check";
import { createSchemaCompiler } from "../../server/manifest/arguments/validator.js";
import { admitting } from "./fixtures.js";

const DRAFT_07 = "http://json-schema.org/draft-07/schema#";
const object = (properties, more) => ({ type: "object", properties, ...more });
const text = { type: "string" };
const unknown = (pointer) => expect.stringContaining(`The argument ${pointer} is not known; leave it out.`);

describe("unknown fields", () => {
  const [a, b] = [object({ a: text }), object({ b: text })];
  const tagged = (tag, properties) => object({ tag: { const: tag }, ...properties }, { required: ["tag"] });
  const union = [tagged(1, { a: text }), tagged(2, { b: text })];

  test.each([
    ["an object", a, { a: "" }, { a: "", z: 1 }, "/v/z"],
    ["an object with no properties", { type: ["object", "null"] }, {}, { z: 1 }, "/v/z"],
    ["a list", { items: a }, [{ a: "" }], [{}, { z: 1 }], "/v/1/z"],
    ["a tuple", { prefixItems: [a], items: b }, [{ a: "" }, { b: "" }], [{ b: "" }], "/v/0/b"],
    ["$ref", { $ref: "#/$defs/a%20b" }, { a: "" }, { z: 1 }, "/v/z"],
    ["allOf", { allOf: [a, b] }, { a: "", b: "" }, { a: "", z: 1 }, "/v/z"],
    [
      "allOf, further down",
      { allOf: [object({ o: a }), object({ o: b })] },
      { o: { a: "", b: "" } },
      { o: { z: 1 } },
      "/v/o/z",
    ],
    ["anyOf", { anyOf: union }, { tag: 2, b: "" }, { tag: 2, a: "" }, "/v/a"],
    ["oneOf", { oneOf: union }, { tag: 1, a: "" }, { tag: 1, b: "" }, "/v/b"],
    ["if", { if: tagged(1), then: a, else: b }, { tag: 1, a: "" }, { tag: 1, b: "" }, "/v/b"],
    ["dependentSchemas", { ...a, dependentSchemas: { a: b } }, { a: "", b: "" }, { b: "" }, "/v/b"],
    ["patternProperties", { patternProperties: { "^x": a } }, { x1: { a: "" } }, { y: {} }, "/v/y"],
    ["additionalProperties", { additionalProperties: a }, { any: { a: "" } }, { any: { z: 1 } }, "/v/any/z"],
    ["a closed object", { ...a, additionalProperties: false }, { a: "" }, { "z/": 1 }, "/v/z~1"],
    ["a name that objects inherit", a, {}, { constructor: 1 }, "/v/constructor"],
    [
      "an open object's __proto__",
      { additionalProperties: true },
      { z: { y: 1 } },
      JSON.parse('{"__proto__":{}}'),
      "/v/__proto__",
    ],
  ])("are refused in %s", async (_, v, known, stray, pointer) => {
    const admit = await admitting(object({ v }, { $defs: { "a b": a } }));
    expect(admit({ v: known })).toEqual({ v: known });
    expect(admit({ v: stray })).toEqual(unknown(pointer));
  });

  test("a tool with no schema takes no argument", async () => {
    const admit = await admitting(undefined);
    expect([admit(undefined), admit({ a: 1 })]).toEqual([{}, unknown("/a")]);
  });

  test("a property that may be any value may be any object", async () => {
    const admit = await admitting(object({ v: { description: "Anything" } }));
    expect(admit({ v: { a: [{ b: 1 }] } })).toEqual({ v: { a: [{ b: 1 }] } });
  });

  test("`not` keeps its meaning", async () => {
    const admit = await admitting(object({ a: text, b: text }, { not: object({ a: { const: "x" } }) }));
    expect(admit({ a: "x", b: "" })).toBe('The arguments must not be object {a?: "x"}.');
  });

  test("draft 07 has its own words for tuples and definitions", async () => {
    const v = { items: [{ $ref: "#/definitions/a" }], additionalItems: b };
    const admit = await admitting(object({ v }, { $schema: DRAFT_07, $id: "urn:x", definitions: { a } }));
    expect(admit({ v: [{ a: "" }, { b: "" }] })).toEqual({ v: [{ a: "" }, { b: "" }] });
    expect(admit({ v: [{ a: "" }, { a: "" }] })).toEqual(unknown("/v/1/a"));
  });
});

describe("defaults", () => {
  test("are filled in at every depth and in the branch taken, and the call is left as it was", async () => {
    const retry = object({ times: { default: 3 } });
    const admit = await admitting(
      object(
        {
          mode: { enum: ["a", "b"], default: "a" },
          limits: { ...object({ rows: { default: 10 } }), default: {} },
          steps: { items: { anyOf: [{ $ref: "#/$defs/retry" }, { type: "null" }] } },
        },
        { required: ["mode"], $defs: { retry } },
      ),
    );
    const sent = { steps: [{}, null, { times: 1 }] };
    expect(admit(sent)).toEqual({
      mode: "a",
      limits: { rows: 10 },
      steps: [{ times: 3 }, null, { times: 1 }],
    });
    expect(sent).toEqual({ steps: [{}, null, { times: 1 }] });
  });

  test("one that its own schema refuses is left out", async () => {
    expect((await admitting(object({ a: { type: "string", default: null } })))({})).toEqual({});
  });
});

test.each([
  [{ type: "integer" }, "10", "must be integer"],
  [{ enum: ["a", 1] }, "secret", 'must be one of ["a",1]'],
  [{ const: false }, "secret", "must be false"],
  [{ format: "email" }, "secret", 'must match format "email"'],
  [{ format: "url" }, "secret", 'must match format "url"'],
  [{ pattern: "^\\u00e9\\d$" }, "secret", 'must match pattern "^\\u00e9\\d$"'],
  [
    { uniqueItems: true },
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
    "must not have duplicate items",
  ],
])("a refusal under %j names the field and not the value", async (v, value, fault) => {
  expect((await admitting(object({ v })))({ v: value })).toBe(`The argument /v ${fault}.`);
});

describe("a refusal says what would be taken", () => {
  const [nothing, required] = [{ type: "null" }, (...names) => ({ required: names })];
  const page = object({ type: { const: "page" }, id: text }, required("type", "id"));
  const link = object({ type: { enum: ["link"] }, url: { ...text, format: "uri" } }, required("type", "url"));
  const parent = { oneOf: [{ $ref: "#/$defs/page" }, link, nothing] };

  // oxfmt-ignore
  test.each([
    [{ anyOf: [text, nothing] }, 7, "/v must be string, or null."],
    [{ anyOf: [{ enum: ["a", "b"] }, { type: "integer", minimum: 1 }] }, "secret", '/v must be one of ["a","b"], or integer (minimum 1).'],
    [{ anyOf: [{ ...text, pattern: "^x" }, nothing] }, "secret", '/v must match pattern "^x", or must be null.'],
    [{ anyOf: [{ anyOf: [text, { type: "array", items: text }] }, false] }, 7, "/v must be string, or array of string."],
    [{ anyOf: [{ type: "array", items: text }, nothing] }, ["secret", 7], "/v/1 must be string."],
    [{ anyOf: [required("a"), required("b")] }, {}, "/v/a is required, or the argument /v/b is required."],
    [parent, "secret", '/v must be object {type: "page", id}, or object {type: "link", url}, or null.'],
    [parent, { id: "secret" }, '/v/type is required. It takes "page" or "link".'],
    [parent, { type: "secret" }, '/v/type must be "page", or "link".'],
    [parent, { type: "link" }, '/v/url is required. It takes string (format "uri").'],
    [parent, { type: "page", id: 7 }, "/v/id must be string."],
    [{ items: { anyOf: [object({ parent }), text] } }, [{ parent: { type: "page" } }], "/v/0/parent/id is required. It takes string."],
    [{ oneOf: [required("a"), required("b")] }, { a: "secret", b: 1 }, "/v must fit only one of these: {a}; {b}."],
    [{ not: { enum: ["secret", 1] } }, 1, '/v must not be "secret" or 1.'],
    [{ not: {} }, "secret", "/v must be left out."],
    [false, "secret", "/v must be left out."],
    [{ contains: { const: 1 } }, ["secret"], "/v must contain at least 1 item(s) of this kind: 1."],
    [{ propertyNames: { maxLength: 1 } }, { ab: "secret" }, "/v/ab must have a name of this kind: (maxLength 1)."],
    [{ if: required("a"), then: required("b") }, { a: "secret" }, "/v/b is required."],
    [{ anyOf: [{ if: required("a"), then: page }] }, { a: "secret" }, '/v/type is required. It takes "page".'],
    [page, { type: "page", id: "", ID: "secret" }, "/v/ID is not known; leave it out. Known fields there: type, id."],
    [{ ...link, additionalProperties: false }, { type: "link", url: "a:b", z: 1 }, "/v/z is not known; leave it out. Known fields there: type, url."],
  ])("under %j, of %j", async (v, value, message) => {
    const admit = await admitting(object({ v }, { $defs: { page } }));
    expect(admit({ v: value })).toBe(`The argument ${message}`);
  });

  test("of a missing argument, and in few words however large the schema", async () => {
    const v = { enum: Array.from({ length: 5000 }, (_, n) => n) };
    const message = (await admitting(object({ v }, required("v"))))({});
    expect(message).toMatch(/^The argument \/v is required. It takes 0 or 1 or .{1000,1500}…$/);
  });
});

test.each([
  [{ multipleOf: 0.01 }, [19.99, 1234567.89, 0, -0.07], [0.001, 19.995]],
  [{ multipleOf: 10_000_000 }, [20_000_000], [10_000_001]],
  [{ format: "uri" }, ["https://example.com/Été?a[]=1", "urn:a:b"], ["/a", "https://example.com/a\r\nb"]],
  [{ enum: ["a"], nullable: true }, ["a"], [null]],
  [{ type: "array", items: [text], additionalItems: false }, [["a"]], [[1], ["a", "b"]]],
])("%j means what its server means", async (v, valid, invalid) => {
  const admit = await admitting(object({ v }, { required: ["v"] }));
  for (const value of valid) expect(admit({ v: value })).toEqual({ v: value });
  for (const value of invalid) expect(admit({ v: value })).toMatch(/^The argument \/v/);
});

test("null means left out, for an optional argument whose schema refuses it", async () => {
  const inner = { anyOf: [text, object({ a: text })] };
  const properties = {
    a: text,
    b: { ...text, default: "b" },
    c: { type: ["string", "null"] },
    d: inner,
    e: text,
  };
  const admit = await admitting(object(properties, { required: ["e"] }));
  const sent = { a: null, b: null, c: null, d: { a: null }, e: "e" };
  expect(admit(sent)).toEqual({ b: "b", c: null, d: {}, e: "e" });
  expect(sent.a).toBeNull();
  expect(admit({ e: null })).toBe("The argument /e must be string.");
  expect(admit({ e: "e", f: null })).toEqual(unknown("/f"));
});

test("a flat schema, checked property by property, admits what it admits when compiled whole", () => {
  const name = fc.constantFrom("a", "b", "constructor");
  const property = fc.constantFrom(
    true,
    false,
    {},
    text,
    { ...text, default: "" },
    { minimum: 1, default: 0 },
    object({ a: text }),
  );
  const flat = fc.record(
    {
      type: fc.constantFrom("object", "object", "array"),
      properties: fc.dictionary(name, property, { minKeys: 1 }),
      required: fc.uniqueArray(name, { maxLength: 1 }),
      additionalProperties: fc.constantFrom(true, false, text),
    },
    { requiredKeys: ["properties"] },
  );
  const value = fc.constantFrom("", 0, 1, null, { a: "" }, { a: 1 });
  const calls = fc.sample(fc.dictionary(name, value, { maxKeys: 2 }), { seed: 7, numRuns: 60 });
  const compile = createSchemaCompiler();
  const outcomes = (schema) =>
    calls.map((args) => compile(schema)(args)).map((outcome) => typeof outcome === "object" && outcome);
  const schemas = fc.sample(flat, { seed: 7, numRuns: 150 });
  const admitted = schemas.map(outcomes);
  expect(admitted).toEqual(schemas.map((schema) => outcomes({ ...schema, minProperties: 0 })));
  expect(admitted.flat().filter(Boolean).length).toBeGreaterThan(1000);
});

test("draft 04 is read as draft 07, but for what changed", async () => {
  const older = (v) => admitting(object({ v }, { $schema: DRAFT_07.replace("07", "04") }));
  expect((await older({ minimum: 1 }))({ v: 0 })).toBe("The argument /v must be >= 1.");
  await expect(older({ minimum: 1, exclusiveMinimum: true })).rejects.toThrow("exclusiveMinimum: must be");
});

test("formats and notes that Octroi does not know are passed over", async () => {
  const admit = await admitting(object({ v: { type: "string", format: "path", "x-order": 1, title: "V" } }));
  expect(admit({ v: "a" })).toEqual({ v: "a" });
});

// Each would take years, or minutes, with a backtracking or pairwise check.
describe("no schema stalls the service", () => {
  test("a pattern", async () => {
    const admit = await admitting(
      object({ v: { pattern: "^(a+)+$" } }, { patternProperties: { "^(b+)+$": true } }),
    );
    expect(admit({ v: `${"a".repeat(100)}!` })).toMatch("must match pattern");
    expect(admit({ [`${"b".repeat(100)}!`]: 1 })).toMatch("is not known");
  });

  test("uniqueItems", async () => {
    const v = Array.from({ length: 80_000 }, (_, n) => [n]);
    expect((await admitting(object({ v: { uniqueItems: true } })))({ v }).v).toHaveLength(v.length);
  });

  test("a flood of objects", async () => {
    const admit = await admitting(object({ v: { items: object({ a: { default: "a" } }) } }));
    expect(admit({ v: Array(20_000).fill({}) }).v).toHaveLength(20_000);
    expect(admit({ v: Array(300_000).fill({}) })).toMatch("too complex");
  });

  test("references that branch and recur", async () => {
    const branch = (tag) => object({ next: { $ref: "#" }, tag: { const: tag } });
    const admit = await admitting({ anyOf: [branch(1), branch(2)] });
    const nested = (depth) => (depth === 0 ? { tag: 2 } : { next: nested(depth - 1), tag: 2 });
    expect(admit(nested(60))).toMatch("too complex");
    expect(admit(nested(3))).toEqual(nested(3));
  });

  test("a reference to itself", async () => {
    expect((await admitting({ $ref: "#" }))({})).toMatch("too complex");
  });
});
