// The built-ins that OPA compiles into a module, with their corrections, on operands for which those don't deny.
import fc from "fast-check";
import { between, join, list, pick, run, setOf, smallValue, text, words } from "./operands.js";

const ab = run(words("a b é 😀 ,"), 6);
const part = run(words("a b é ,"), 2, 1);
const european = run(between(0x20, 0x52f).map((code) => String.fromCodePoint(code)));
const integer = pick(between(-1000, 1000), fc.bigInt(-(2n ** 62n), 2n ** 62n));
const small = between(-(10 ** 9), 10 ** 9);
const cents = between(-99999, 99999).map((n) => n / 100);
const object = fc.dictionary(words("a b c"), smallValue);
const paths = list(list(words("a b c 0 1"), 3, 1).map((keys) => keys.join("/")));
const address = pick(
  join("10.", between(0, 1), ".0.", between(0, 255)),
  join("2001:db8::", words("0 1 ff 100")),
  join("::ffff:10.0.0.", between(0, 255)),
  words("::ffff:a00:1 010.0.0.1 10.0.0 ::10.0.0.1 fe80::1%eth0"),
);
const cidr = pick(
  join("10.0.0.", between(0, 255), "/", between(0, 32)),
  join("2001:db8::80/", between(100, 128)),
  join("::ffff:10.0.0.0/", between(96, 128)),
);

/** One evaluation may use at most 100 patterns. */
const few = (patterns, numRuns) =>
  fc.constantFrom(...fc.sample(patterns, { seed: 1, numRuns, unbiased: true }));
const pattern = few(run(join(words("a b . é [ab] \\w (a|b)"), pick("", "", words("* + ? {2}"))), 3, 1), 80);
const glob = run(words("a b / . $ ( * ** ? [ab] [!a] [a-c] {a,b} \\*"), 4).filter(
  (text) => !text.includes("***"),
);
const real = pick(
  integer,
  cents,
  cents,
  between(1, 999).map((n) => n / 1e7),
);
const factor = pick(small, real).filter(Boolean);
const digits = (alphabet) => run(pick(words(alphabet), "\n"), 8);
const json = pick(
  smallValue.map((value) => JSON.stringify(value)),
  words('[1,] 01 1. {}x "a""b" tru'),
);

const operands = {
  plus: [real, real],
  minus: [real, real],
  mul: [factor, factor],
  div: [real, pick(real, between(-3, 3))],
  rem: [integer, between(1, 99)],
  lt: [pick(smallValue, cents, text), pick(smallValue, cents, text)],
  equal: [smallValue, smallValue],
  round: [cents],
  ceil: [pick(cents, cents, -0.5)],
  floor: [pick(cents, cents, -0.5)],
  sum: [pick(list(integer, 2), list(cents), setOf(cents))],
  product: [list(pick(small, cents))],
  max: [list(smallValue)],
  sort: [pick(list(smallValue), setOf(text))],
  count: [pick(text, smallValue)],
  format_int: [pick(integer, cents), pick(2, 8, 10, 16)],
  to_number: [pick(cents.map(String), words("1e3 x 1x - . 1e999 Inf NaN 0x10"))],
  "bits.and": [integer, integer],
  "bits.or": [integer, integer],
  "bits.xor": [integer, integer],
  "bits.rsh": [integer, between(0, 70)],
  concat: [part, pick(list(text), setOf(text))],
  contains: [ab, part],
  startswith: [ab, part],
  endswith: [ab, part],
  indexof: [ab, pick(part, "")],
  substring: [ab, between(-1, 6), between(-1, 6)],
  split: [ab, pick(part, "")],
  replace: [ab, part, ab],
  trim: [ab, part],
  trim_left: [ab, part],
  trim_right: [ab, part],
  trim_prefix: [ab, part],
  trim_suffix: [ab, part],
  trim_space: [text],
  upper: [pick(text, european)],
  lower: [pick(text, european)],
  "strings.reverse": [text],
  "strings.replace_n": [fc.dictionary(part, ab, { maxKeys: 3 }), ab],
  "json.marshal": [pick(smallValue, object, text)],
  "json.is_valid": [json],
  "json.unmarshal": [json],
  "base64.is_valid": [digits("YQ YWFh YQ== = + *")],
  "base64.decode": [pick(digits("YQ YWFh YQ== = + *"), run(words("YWFh +/+/"), 2))],
  "base64url.decode": [pick(digits("YQ YWFh YQ== = - +"), run(words("YWFh -_"), 2))],
  "base64.encode": [text],
  "base64url.encode": [text],
  "array.slice": [list(smallValue), between(-1, 5), between(-1, 5)],
  "object.get": [object, pick(words("a b"), list(pick(words("a b"), 0), 3)), pick("none")],
  "object.union": [object, object],
  "object.union_n": [list(object, 3)],
  "object.remove": [object, list(words("a b"))],
  "object.filter": [object, list(words("a b"))],
  "json.filter": [object, paths],
  "json.remove": [object, paths],
  "regex.match": [pattern, ab],
  "regex.find_all_string_submatch_n": [pattern, ab, between(-1, 2)],
  "glob.match": [glob, pick([], ["/"], null), run(pick(words("a b / . $ ("), words("a b"), "\n"), 4, 1)],
  "net.cidr_contains": [cidr, pick(address, cidr)],
  "net.cidr_intersects": [cidr, cidr],
};

export default Object.fromEntries(
  Object.entries(operands).map(([name, generators]) => [
    name,
    { table: [], generated: fc.tuple(...generators) },
  ]),
);
