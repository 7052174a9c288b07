import {
  CallToolResultSchema,
  GetPromptResultSchema,
  JSONRPCErrorResponseSchema,
  ReadResourceResultSchema,
} from "@modelcontextprotocol/sdk/types.js";
import fc from "fast-check";
import { cap } from "../../server/screen/cap.js";
import { masked, random, screen, textResult, TOKENS } from "./support.js";

const long = 'é😀\n"\u0001'.repeat(500);
const note = expect.stringContaining("Truncated");

test("a result of exactly the cap is whole", () => {
  const result = textResult(long);
  const maxBytes = Buffer.byteLength(JSON.stringify(result));
  expect(screen(result, { maxBytes })).toMatchObject({ value: result, truncated: false });
  expect(screen(result, { maxBytes: maxBytes - 1 }).truncated).toBe(true);
});

test("a text is cut between characters, and uses the room that there is", () => {
  for (let maxBytes = 400; maxBytes < 420; maxBytes++) {
    const { value, json } = screen(textResult(long), { maxBytes });
    const kept = value.content[0].text.replace(/…\[cut\]$/, "");
    expect(long.startsWith(kept) && kept.isWellFormed()).toBe(true);
    expect(maxBytes - Buffer.byteLength(json)).toBeGreaterThanOrEqual(0);
    expect(maxBytes - Buffer.byteLength(json)).toBeLessThan(24);
  }
});

test("the cut comes after masking, so it never leaves half a secret", () => {
  const { json } = screen(`${TOKENS.github_token()} `.repeat(100), { maxBytes: 300 });
  expect(json).not.toContain("ghp_");
});

test("small members survive beside large ones", () => {
  const rows = Array.from({ length: 1000 }, (_, id) => ({ id }));
  const result = {
    ...textResult(long),
    structuredContent: { rows, total: 1000 },
    isError: true,
    resultType: "complete",
  };
  const value = masked(result, { maxBytes: 1000 });
  expect(value).toMatchObject({ structuredContent: { total: 1000 }, isError: true, resultType: "complete" });
  expect(value.structuredContent.rows.slice(0, 20)).toEqual(rows.slice(0, 20));
});

test("an image that doesn't fit is dropped whole, and what follows is kept", () => {
  const image = { type: "image", mimeType: "image/png", data: random(4000) };
  const caption = { type: "text", text: "a chart" };
  expect(masked({ content: [image, caption] }, { maxBytes: 1000 })).toEqual({
    content: [caption, { type: "text", text: note }],
  });
});

test.each([
  [long, note],
  [[long], [expect.any(String), note]],
  [{ a: long }, { a: expect.any(String), "octroi/truncated": note }],
  [
    { code: 1, message: "failed", data: long },
    { code: 1, message: note, data: expect.any(String) },
  ],
  [{ error: { code: 1, message: long } }, { error: { code: 1, message: note } }],
])("any other value keeps its type and gets the note: %#", (value, expected) => {
  expect(masked(value, { maxBytes: 300 })).toEqual(expected);
});

describe("whatever is cut", () => {
  const text = fc.tuple(fc.string({ unit: "binary" }), fc.nat(60)).map(([unit, count]) => unit.repeat(count));
  const uri = fc.nat(400).map((length) => `file:///${"a".repeat(length)}`);
  const bytes = fc.nat(200).map((length) => "AAAA".repeat(length));
  const data = fc.dictionary(text, fc.oneof(text, fc.jsonValue()), { maxKeys: 4 });
  const contents = fc.oneof(fc.record({ uri, text }), fc.record({ uri, blob: bytes }));
  const typed = (type, members) => fc.record({ type: fc.constant(type), ...members });
  const block = fc.oneof(
    typed("text", { text, annotations: fc.constant({ audience: ["user"] }) }),
    typed("image", { data: bytes, mimeType: fc.constant("image/png") }),
    typed("resource", { resource: contents }),
    typed("resource_link", { uri, name: text }),
  );
  const result = (members) => fc.record({ ...members, _meta: data, resultType: fc.constant("complete") });
  const message = fc.record({ role: fc.constant("user"), content: block });

  test.each([
    ["a tool's result", result({ content: fc.array(block), structuredContent: data }), CallToolResultSchema],
    ["a resource", result({ contents: fc.array(contents) }), ReadResourceResultSchema],
    ["a prompt", result({ description: text, messages: fc.array(message) }), GetPromptResultSchema],
    [
      "an error",
      fc.record({ data, message: text, code: fc.integer() }),
      JSONRPCErrorResponseSchema.shape.error,
    ],
  ])("%s fits and stays valid for the official client", (_, values, schema) => {
    const property = fc.property(values, fc.integer({ min: 256, max: 3000 }), (original, maxBytes) => {
      const { value, json, truncated } = screen(original, { maxBytes });
      expect(Buffer.byteLength(json)).toBeLessThanOrEqual(maxBytes);
      expect(schema.safeParse(value).error).toBeUndefined();
      expect(json.includes("[Truncated")).toBe(truncated);
      expect(value.resultType).toBe(original.resultType);
      expect(typeof value.structuredContent).toBe(typeof original.structuredContent);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("what the cap is sure to cut", () => {
  const rules = { maskedFields: ["phone"], canaries: ["planted"], maxBytes: 2000 };
  const rows = Array.from({ length: 2000 }, (_, id) => ({
    id,
    phone: 5550100,
    note: id < 1999 ? "]}" : "planted",
  }));
  const lines = rows.map((row) => JSON.stringify(row));

  test.each([
    ["a list", { structuredContent: { rows, total: 2000 } }],
    ["an object", { structuredContent: { ...rows } }],
    ["JSON in a text", textResult(JSON.stringify(rows, null, 2))],
    ["JSON Lines", textResult(lines.join("\n"))],
    ["content blocks", { content: lines.map((text) => ({ type: "text", text })) }],
  ])("of %s is searched for canaries only, and the model gets the same", (_, result) => {
    const { json, redactions } = screen(result, rules);
    const whole = screen(result, { ...rules, maxBytes: Infinity }).json;
    const withoutSize = (text) => text.replace(/cut from \d+/, "");
    expect(withoutSize(json)).toBe(withoutSize(cap(whole, rules.maxBytes, JSON.stringify(result)).json));
    const counts = Object.fromEntries(redactions.map(({ kind, count }) => [kind, count]));
    expect(counts.canary).toBe(1);
    expect(counts.field).toBeLessThan(200);
  });
});
