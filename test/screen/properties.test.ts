import fc from "fast-check";
import { skipSpace, valueEnd } from "../../server/json/text.js";
import { eachMatchInWords } from "../../server/screen/secrets/span.js";
import { screen, screenJson, TOKENS } from "./support.js";

const check = (...property) => fc.assert(fc.property(...property), { seed: 7, numRuns: 400 });

/** Ways to put a value inside another, to be applied in turn. */
const wrappers = fc.array(
  fc.oneof(
    fc.tuple(fc.string(), fc.jsonValue()).map(([key, other]) => (value) => ({ [`k${key}`]: value, other })),
    fc.jsonValue().map((other) => (value) => [other, value]),
    fc.constantFrom(0, 2).map((indent) => (value) => JSON.stringify(value, null, indent)),
    fc.constant((value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] })),
    fc.constant((value) => ({ code: 1, message: "failed", data: value })),
  ),
  { maxLength: 6 },
);
const wrap = (value, steps) => steps.reduce((inner, step) => step(inner), value);

test("a token is masked wherever it is put", () => {
  check(fc.constantFrom(...Object.values(TOKENS)), wrappers, (make, steps) => {
    const token = make();
    expect(screen(wrap(`a\n${token}\nb`, steps)).json).not.toContain(token.slice(-12));
  });
});

test("a classified field is masked wherever it is put, and nothing else changes", () => {
  check(fc.jsonValue(), wrappers, (value, steps) => {
    const expected = JSON.stringify(wrap({ salary: "[REDACTED:field]" }, steps));
    expect(screen(wrap({ salary: value }, steps), { maskedFields: ["salary"] }).json).toBe(expected);
  });
});

test("a value without secrets is unchanged, however it is laid out", () => {
  check(fc.jsonValue({ stringUnit: "binary" }), fc.nat(3), (value, indent) => {
    expect(screenJson(JSON.stringify(value, null, indent)).json).toBe(JSON.stringify(value));
  });
});

test("any value fits its cap", () => {
  check(
    fc.jsonValue({ stringUnit: "binary" }),
    wrappers,
    fc.integer({ min: 256, max: 600 }),
    (value, steps, maxBytes) => {
      const { json } = screen(wrap([value, value, value], steps), { maxBytes });
      expect(Buffer.byteLength(json)).toBeLessThanOrEqual(maxBytes);
    },
  );
});

test("the reader accepts exactly what JSON.parse does", () => {
  const edits = fc.constantFrom("", ...'"\\,:[]{}0-.e \n\u0001u');
  check(fc.json(), fc.nat(), fc.nat(1), edits, (json, place, removed, added) => {
    const text = json.slice(0, place % json.length) + added + json.slice((place % json.length) + removed);
    const end = valueEnd(text, skipSpace(text, 0));
    const parse = expect(() => JSON.parse(text));
    (end >= 0 && skipSpace(text, end) === text.length ? parse.not : parse).toThrow();
  });
});

test("stepping from one long word to the next finds what a search of the whole text does", () => {
  const pattern = /(?<![ab])a[ab-]{3}b*/g;
  const texts = fc.string({ unit: fc.constantFrom(..."aaaabb-. \n"), maxLength: 60, size: "max" });
  check(texts, (words) => {
    // A short text is searched whole.
    const text = " ".repeat(256) + words;
    const found = [];
    eachMatchInWords(pattern, 4, text, (match) => void found.push([match.index, match[0]]));
    expect(found).toEqual(Array.from(text.matchAll(pattern), (match) => [match.index, match[0]]));
  });
});
