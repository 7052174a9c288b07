// Operands, and generators of them. A Set is a Rego set, a Map an object with any keys.
import fc from "fast-check";

class Source {
  constructor(text) {
    this.text = text;
  }
}

/** An operand given as Rego: a number as spelled, or an expression. */
export const rego = (text) => new Source(text);

export const binary = (hex) => rego(`base64.decode("${Buffer.from(hex, "hex").toString("base64")}")`);

export function toRego(value) {
  if (value instanceof Source) return value.text;
  if (typeof value === "bigint") return String(value);
  // Rego source may not hold a byte order mark.
  if (value === null || typeof value !== "object")
    return JSON.stringify(value).replaceAll("\ufeff", "\\ufeff");
  if (Array.isArray(value)) return `[${value.map(toRego)}]`;
  if (value instanceof Set) return value.size > 0 ? `{${[...value].map(toRego)}}` : "set()";
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return `{${entries.map(([key, item]) => `${toRego(key)}:${toRego(item)}`)}}`;
}

/** One of these values, or a value from one of these generators. */
export const pick = (...choices) =>
  fc.oneof(...choices.map((choice) => (choice instanceof fc.Arbitrary ? choice : fc.constant(choice))));

export const words = (text) => fc.constantFrom(...text.split(" "));

export const mostly = (usual, rare) =>
  fc.oneof({ arbitrary: usual, weight: 7 }, { arbitrary: rare, weight: 1 });

export const list = (item, maxLength = 4, minLength = 0) => fc.array(item, { minLength, maxLength });

export const setOf = (item, maxLength) => list(item, maxLength).map((items) => new Set(items));

/** Text of up to `max` pieces. */
export const run = (piece, max = 6, min = 0) => list(piece, max, min).map((pieces) => pieces.join(""));

/** Text of one piece from each generator. */
export const join = (...pieces) =>
  fc.tuple(...pieces.map((piece) => pick(piece))).map((parts) => parts.join(""));

export const between = (min, max) => fc.integer({ min, max });

/** Now and then, the text with one piece of it dropped or changed. */
export const damaged = (text, filler) =>
  mostly(
    text,
    fc
      .tuple(text, fc.nat(), between(0, 1), pick("", filler))
      .map(([whole, at, length, added]) =>
        [...whole].toSpliced(at % ([...whole].length + 1), length, added).join(""),
      ),
  );

export const character = pick(
  words("a b c A Z 0 9"),
  words("a b"),
  between(0, 127).map((code) => String.fromCharCode(code)),
  words("é ß 日 😀 \u00a0 \u00ad \u2028 \ufeff \ufffd e\u0301 \u{10ffff}"),
);

export const text = run(character, 8);

export const smallValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3, depthSize: "medium" },
    pick(words("a b"), between(0, 2), pick(null, true, false, 1.5, "")),
    list(tie("value"), 3),
    fc.dictionary(words("a b c"), tie("value"), { maxKeys: 3 }),
    pick(list(tie("value"), 2), setOf(tie("value"), 3)),
  ),
})).value;

/** Each of these as the only operand of a call. */
export const each = (...operands) => operands.map((operand) => [operand]);
