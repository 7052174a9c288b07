import fc from "fast-check";
import { between, damaged, join, mostly, pick, rego, run, words } from "./operands.js";

const atom = mostly(
  words("a a b b . é 😀 [ab] [^a] \\d \\w \\s \\pL (a) (b|) (?:a|ab) (?P<x>a)(b)?"),
  words("^ $ \\b \\B \\A \\z (?i) (?m) (?s) (?U) | \\Q.\\E [[:upper:]] \\x{e9} \\p{Greek}"),
);
const pattern = damaged(
  run(join(atom, pick("", "", words("* + ? *? +? {2} {0,2}"))), 3),
  words("( ) [ \\ * (?= \\1"),
)
  // A group's name may stand once only: see the known differences.
  .filter((source) => source.split("(?P<").length <= 2);
const subject = run(pick("a", "a", "b", "b", " ", "\n", words("A 1 é É 😀 . α")), 8);
const glob = damaged(
  run(join(words("a a b . [ab] [b-d] [] \\. é"), pick("", "", "*", "+")), 4),
  words("[ ] - \\ *"),
);

export default {
  "regex.find_n": {
    table: [
      ["a*", "baab", -1],
      ["", "é😀", -1],
      ["a", "aaa", 0],
      ["a", "aaa", rego("2.0")],
      ["(a+)+$", `${"a".repeat(5000)}!`, 1],
    ],
    generated: fc.tuple(pattern, subject, pick(-1, between(-2, 3))),
  },
  "regex.split": {
    table: [
      ["", ""],
      ["a", ""],
      ["", "é😀"],
      ["(,)", "a,b,"],
      ["a*", "baaac"],
      ["(?<!a)b", "b"],
      ["a{1001}", "a"],
    ],
    generated: fc.tuple(pattern, subject),
  },
  "regex.replace": {
    table: [
      ["ab", "", "-"],
      ["ab", "(?<n>a)", "$n${n}$nx$constructor"],
      ["ab", "(a)", "$1x ${1}x $01 $$1 $ ${ $&"],
    ],
    generated: fc.tuple(subject, pattern, run(words("$1 ${1} $2 $0 $x ${x} $$ $ { } - é 1"), 3)),
  },
  "regex.template_match": {
    table: [
      // OPA keeps templates in its cache of patterns, by their text alone: none may stand twice.
      ["plain.", "plain.", "{", "}"],
      ["urn:{[a-z]{2}}.{\\d+}", "urn:ab.12", "{", "}"],
      ["<a)(b>", "ab", "<", ">"],
      ["|a|", "a", "|", "|"],
      ["a", "a", "«", "»"],
      ["a", "a", "", "}"],
    ],
    generated: fc.tuple(
      join(
        "t:",
        damaged(run(pick(words("a . é"), join("<", words("a* .+ b|a \\w ( <b>"), ">")), 3), words("< >")),
      ),
      join("t:", run(words("a a b . é"), 3)),
      fc.constant("<"),
      fc.constant(">"),
    ),
  },
  "regex.globs_match": {
    table: [
      ["a.a.[0-9]+z", ".b.b2359825792*594823z"],
      ["a*b*", "a"],
      ["", ""],
      ["[a-]", "a"],
      ["[b-a]", "a"],
    ],
    generated: fc.tuple(glob, glob),
  },
};
