import fc from "fast-check";
import { between, list, mostly, pick, rego, setOf, smallValue, text, words } from "./operands.js";

const digit = between(0, 2);
const nested = fc.dictionary(
  words("a b"),
  pick(digit, list(digit, 3), setOf(digit), fc.dictionary(words("a b"), digit)),
);
const document = pick(
  { a: [0, { a: 1 }, [2]], b: { a: null, "c/~": new Set(["a", 1]) } },
  [[], { a: { b: 1 } }],
  smallValue,
);
const key = mostly(words("a a b 0 1"), words("2 - c~1~0 01 -1 +1 "));
const path = pick(
  list(key, 3, 1).map((keys) => `/${keys.join("/")}`),
  list(key, 2, 1).map((keys) => keys.join("/") || "a"),
  list(pick(key, digit, "c/~"), 3, 1),
);
const operation = fc.record({
  op: words("add add remove replace move copy test"),
  path,
  from: path,
  value: pick(1, "a", smallValue),
});

export default {
  "object.subset": {
    table: [
      [[1, 1], new Set([1, 2])],
      [[], new Set()],
      [[1], new Set()],
      [new Set([1]), [1]],
      [{ a: [1] }, { a: new Set([1]) }],
      [{ a: 1 }, { a: rego("1.0") }],
      [[2n ** 64n], [2n ** 64n + 1n]],
    ],
    generated: pick(
      fc.tuple(nested, nested),
      fc.tuple(list(digit, 6), pick(list(digit, 2), setOf(digit))),
      fc.tuple(setOf(smallValue), setOf(smallValue, 1)),
      fc.tuple(smallValue, smallValue),
    ),
  },
  "numbers.range_step": {
    table: [
      [rego("1.0"), rego("1e1"), rego("2.0")],
      [1.5, 3, 1],
      [2n ** 64n, 2n ** 64n + 5n, 2],
      [1, 5, 2n ** 70n],
    ],
    generated: fc.tuple(between(-20, 20), between(-20, 20), between(-1, 7)),
  },
  "json.patch": {
    table: [
      [1, []],
      [{ a: 1 }, [{ op: "replace", path: "", value: [2] }]],
      [{ a: 1 }, [{ op: "move", from: "/a", path: [] }]],
      [{ a: {} }, [{ op: "copy", from: "", path: "/a/b" }]],
      [{ a: {} }, [{ op: "move", from: "/a", path: "/a/b" }]],
      [{ a: new Set([[1]]) }, [{ op: "add", path: ["a", [1], 0], value: 2 }]],
      [{ a: rego("1.50") }, [{ op: "test", path: "/a", value: 1.5 }]],
      [{}, [{ op: "add", path: "/a" }]],
      [{}, [{ op: "rename", path: "/a" }]],
      [{}, [1]],
    ],
    generated: fc.tuple(document, pick(list(operation, 1, 1), list(operation, 3))),
  },
  "json.marshal_with_options": {
    table: [
      [{ "<": "&\u2028", b: rego("1.50") }, {}],
      [
        new Map([
          [10, 1],
          [9, 2],
          [{ a: null }, 3],
        ]),
        { pretty: true },
      ],
      [[1], { indent: 1 }],
      [[1], { width: 1 }],
    ],
    generated: fc.tuple(
      pick(smallValue, list(text)),
      fc.record(
        { pretty: fc.boolean(), indent: pick("", "  "), prefix: pick("", "> ") },
        { requiredKeys: [] },
      ),
    ),
  },
};
