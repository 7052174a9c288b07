import fc from "fast-check";
import {
  between,
  binary,
  each,
  join,
  list,
  mostly,
  pick,
  rego,
  run,
  setOf,
  smallValue,
  text,
  words,
} from "./operands.js";

const double = fc.double({ noNaN: true, noDefaultInfinity: true });
const printed = pick(
  text,
  between(-300, 300),
  pick(fc.bigInt(-(2n ** 64n), 2n ** 64n), fc.bigInt(-(2n ** 80n), 2n ** 80n), between(0, 0x110000)),
  pick(
    double,
    between(-99999, 99999).map((n) => n / 8),
    between(-99999, 99999).map((n) => n / 1000),
  ),
  pick(smallValue, list(text), words("1.0 1e3 -0.0 0.0 1E21 1e-7 1e999 100000.0 1000000.0 1.50").map(rego)),
);
const directive = join(
  "%",
  run(pick(..."+-#0 "), 3),
  pick("", "", between(1, 14)),
  pick("", "", join(".", between(0, 20))),
  mostly(words("v v d s q x X f e g G E b o O c U"), words("t T F z é %")),
);
const oddFormat = run(words("% % % [1] [2] [9] [0] [ ] [x] * . 3 - d v s é !"), 7);
const ab = run(words("a b é 😀"), 5);
const strings = pick(ab, list(ab), setOf(ab));
const bytes = fc
  .uint8Array({ minLength: 1, maxLength: 6 })
  .map((array) => binary(Buffer.from(array).toString("hex")));
const digest = {
  table: each("", "lorem ipsum", "é", binary("00ff80")),
  generated: fc.tuple(mostly(text, bytes)),
};
const hmac = {
  table: [
    ["", ""],
    ["message", "k".repeat(200)],
    [binary("ff"), binary("fe00")],
  ],
  generated: fc.tuple(text, text),
};
const affixes = {
  table: [
    ["", ""],
    [[], ""],
    ["a", []],
    [["a", 1], "a"],
    [{ a: "a" }, "a"],
  ],
  generated: fc.tuple(strings, strings),
};

export default {
  sprintf: {
    table: [
      ["%v and %v", [{ b: [1, null], a: new Set(["y", "x"]) }, new Map([[[1], new Set()]])]],
      ["%d %s", [1]],
      ["%d", [1, "two", 3.5, 2n ** 70n]],
      ["%.2f %.0f %.0f %.150f", [2.675, 0.5, 2.5, 0.1]],
      ["%[2]s %[1]q %s", ["a", "b"]],
      ["%*d|%-*d|%.*f", [4, 1, -4, 2, 1, 2.25]],
      ["%s %q %x %5.1s", [binary("61ff"), binary("61ff"), binary("61ff"), binary("ff61")]],
      ["100%", []],
      ["%99999999999d", [1]],
      ["%v", new Set([1])],
    ],
    generated: pick(
      fc.tuple(directive, fc.tuple(printed)),
      fc.tuple(directive, fc.tuple(printed)),
      fc.tuple(run(pick(directive, text), 3), list(printed, 3)),
      fc.tuple(oddFormat, list(pick(between(-5, 5), "s", 1.5), 3)),
    ),
  },
  indexof_n: {
    table: [
      ["aaaa", "aa"],
      ["a", ""],
      [binary("ff61"), "a"],
    ],
    generated: fc.tuple(run(ab, 3), run(words("a b 😀"), 2)),
  },
  "strings.count": {
    table: [
      ["aaaa", "aa"],
      ["é😀", ""],
    ],
    generated: fc.tuple(run(ab, 3), run(words("a b é"), 2)),
  },
  "strings.any_prefix_match": affixes,
  "strings.any_suffix_match": affixes,
  "glob.quote_meta": { table: each("*.example.com", "{a,b}[!c-d]?\\"), generated: fc.tuple(text) },
  trace: { table: each("note"), generated: fc.tuple(text) },
  "hex.encode": digest,
  "hex.decode": {
    table: each("", "ff00", "C3A9", "abc", "0x61"),
    generated: fc.tuple(run(words("61 c3 A9 00 22 5c f g"))),
  },
  "base64url.encode_no_pad": digest,
  "crypto.md5": digest,
  "crypto.sha1": digest,
  "crypto.sha256": digest,
  "crypto.hmac.md5": hmac,
  "crypto.hmac.sha1": hmac,
  "crypto.hmac.sha256": hmac,
  "crypto.hmac.sha512": hmac,
  "crypto.hmac.equal": {
    table: [
      ["", ""],
      ["ab", "AB"],
    ],
    generated: fc.tuple(run(words("a é"), 2), run(words("a é"), 2)),
  },
};
