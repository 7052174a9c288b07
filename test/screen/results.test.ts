import { FIELD, masked, privateKey, random, screen, screenJson, textResult, TOKENS } from "./support.js";

const MASK = "[REDACTED:github_token]";
const encode = (text, encoding) => Buffer.from(text, encoding).toString("base64");

test("one secret is masked in content, structuredContent and an embedded resource, under one cap", () => {
  const token = TOKENS.github_token();
  const { value, json, redactions, truncated } = screen(
    {
      content: [
        { type: "text", text: token },
        { type: "resource", resource: { uri: "file:///a", text: `${token} ${"long ".repeat(10_000)}` } },
      ],
      structuredContent: { found: token },
    },
    { maxBytes: 2000 },
  );
  expect([redactions, truncated]).toEqual([[{ kind: "github_token", count: 3 }], true]);
  expect(Buffer.byteLength(json)).toBeLessThanOrEqual(2000);
  expect(value).toEqual({
    content: [
      { type: "text", text: MASK },
      {
        type: "resource",
        resource: { uri: "file:///a", text: expect.stringMatching(/^\[REDACTED.*\[cut\]$/) },
      },
      { type: "text", text: expect.stringContaining("Truncated") },
    ],
    structuredContent: { found: MASK },
  });
});

test("what a client hands back survives, but only in its place in the protocol", () => {
  const jwt = TOKENS.jwt();
  const result = {
    resultType: "input_required",
    requestState: jwt,
    nextCursor: jwt,
    task: { taskId: jwt, status: "working" },
    _meta: { progressToken: jwt, "io.modelcontextprotocol/related-task": { taskId: jwt } },
  };
  expect(masked(result)).toEqual(result);
  expect(screen({ structuredContent: result }).json).not.toContain(jwt);
  expect(screen(textResult(JSON.stringify(result))).json).not.toContain(jwt);
});

test("numbers keep their spelling, and every member its place", () => {
  const json = '{"b":1.0,"2":12345678901234567890,"__proto__":{"a":-0},"b":1E+400,"t":"[1.50,  2e3]"}';
  expect(screenJson(json).json).toBe(json);
});

test("the digest is keyed, covers the raw result and ignores its layout", () => {
  const digestOf = (json) => screenJson(json).digest;
  expect(digestOf('{ "a": "\\u00e9" }')).toBe(digestOf('{"a":"é"}'));
  expect(digestOf('{"password":"first"}')).not.toBe(digestOf('{"password":"second"}'));
});

describe("bytes", () => {
  const blob = (data) => ({ contents: [{ uri: "file:///a", blob: data }] });

  test.each(["utf8", "utf16le", "latin1"])("a %s text blob is masked", (encoding) => {
    const opening = encoding === "utf16le" ? "\ufeffé" : "é";
    const result = masked(blob(encode(`${opening}\n${privateKey()}\n`, encoding)));
    expect(result).toEqual(blob(encode(`${opening}\n[REDACTED:private_key]\n`, encoding)));
  });

  test("text that stands in place of base64 is masked", () => {
    expect(masked(blob(TOKENS.github_token()))).toEqual(blob(encode(MASK)));
  });

  test("an image passes unchanged", () => {
    const result = { content: [{ type: "image", mimeType: "image/png", data: random(40_000) }] };
    expect(masked(result)).toEqual(result);
  });
});

describe("classified fields", () => {
  const rules = { maskedFields: ["phone"] };
  const rows = (first, second = first) => [{ id: 1, phone: first }, { deep: [{ Phone: second }] }];
  const [raw, safe] = [rows(5550100, { home: ["555", "}"] }), rows(FIELD)];

  test.each([
    ["compact JSON", (data) => JSON.stringify(data)],
    ["pretty JSON", (data) => JSON.stringify(data, null, 2)],
    ["JSON Lines", (data) => data.map((row) => JSON.stringify(row)).join("\r\n")],
    ["JSON in strings", (data) => JSON.stringify({ body: JSON.stringify([JSON.stringify(data)]) })],
    ["JSON in prose", (data) => `A 5" list:\n${JSON.stringify(data, null, 1)}\nThat's all.`],
    ["escaped JSON in prose", (data) => `Got ${JSON.stringify(JSON.stringify(data))}`],
    ["JSON after a byte-order mark", (data) => `\ufeff${JSON.stringify(data)}`],
  ])("are masked in structuredContent and in %s", (_, write) => {
    const result = (data) => ({ ...textResult(write(data)), structuredContent: { data } });
    expect(masked(result(raw), rules)).toEqual(result(safe));
  });

  test.each([
    ['[{"phone": ["555", "556', `[{"phone": "${FIELD}"`],
    ['{"ph\\u006fne": 1}', `{"ph\\u006fne": "${FIELD}"}`],
    ["{'phone': '555', 'a': None}", `{'phone': '${FIELD}', 'a': None}`],
    ['{"label": "phone", "phones": 2}', '{"label": "phone", "phones": 2}'],
  ])("in %s", (text, expected) => expect(masked(text, rules)).toBe(expected));

  const annotations = { priority: 1, audience: ["user"] };
  const messages = {
    "a tool's result": {
      content: [
        { type: "text", text: "a", annotations },
        { type: "image", data: "AAAA", mimeType: "image/png" },
        { type: "resource_link", uri: "file:///a", name: "a", size: 1 },
        { type: "resource", resource: { uri: "file:///a", text: "a" } },
      ],
      isError: false,
      resultType: "complete",
    },
    "a resource": { contents: [{ uri: "file:///a", blob: "AAAA" }] },
    "a prompt": { description: "a", messages: [{ role: "user", content: { type: "text", text: "a" } }] },
    "an error": { code: -32603, message: "a" },
    "a progress report": { progressToken: 1, progress: 1, total: 2, message: "a" },
    "a request for input": {
      inputRequests: {
        ask: {
          method: "elicitation/create",
          params: {
            message: "a",
            requestedSchema: { type: "object", properties: { name: { type: "string" } } },
          },
        },
      },
    },
  };

  test.each(Object.keys(messages))("named like the keys of %s leave it whole", (name) => {
    const maskedFields = Array.from(JSON.stringify(messages[name]).matchAll(/"(\w+)":/g), ([, key]) => key);
    expect(masked(messages[name], { maskedFields })).toEqual(messages[name]);
  });

  test("named like the envelope's keys are masked in data", () => {
    const named = { maskedFields: ["text", "content", "message"] };
    expect(masked({ content: [], structuredContent: textResult("a") }, named)).toEqual({
      content: [],
      structuredContent: { content: FIELD },
    });
    expect(masked({ type: "note", text: "a", content: "b", code: "x", message: "c" }, named)).toEqual({
      type: "note",
      text: FIELD,
      content: FIELD,
      code: "x",
      message: FIELD,
    });
  });
});
