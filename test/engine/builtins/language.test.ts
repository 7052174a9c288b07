import { compareExpressions } from "./both.js";

const RULES = `
untyped(x) := json.unmarshal(json.marshal(x))
default label(_) := "other"
label(x) := "one" if x == 1
size(x) := "small" if x < 10 else := "large"
positive(xs) if every x in xs { x > 0 }
tree[a][b] := 1 if { some a in ["x", "y"]; some b in ["p"] }
groups[a] contains b if { some a in ["x"]; some b in [2, 1] }
now := time.now_ns()
mocked_clock := value if value := now with time.now_ns as 5
mocked_data := value if value := data.x.y with data.x as {"y": 1}
mocked_input := value if value := input.a.b with input.a.b as 2
negated_error if not time.parse_rfc3339_ns("soon")

# METADATA
# title: Described
described := rego.metadata.rule()
`;

const EXPRESSIONS = String.raw`
[label(1), label(2), size(1), size(10)]
[positive([]), positive({1})]
positive(untyped(1))
[tree, groups, described]
[mocked_clock, mocked_data, mocked_input, negated_error]
[1 == 1.0, 100 == 1e2, count({1, 1.0, 1e0}), {1.5: "a"}[1.50]]
[9007199254740993 + 1, 9223372036854775807 + 1, 1700000000123456789 % 1000000000]
[18446744073709551617 > 18446744073709551616, 9007199254740993 == 9007199254740992.0]
[10 / 4, 0.1 + 0.2 == 0.3, 19.99 * 3 == 59.97, -5 % 3, round(-2.5)]
1 / untyped(0)
[sprintf("%d", [6 / 2]), time.add_date(0, 0, 0, 1.5 * 2), time.date(1700000000 * 1e9)]
sort([1, "a", null, [1], {"a": 1}, {1}, true, false])
sort(["é", "z", "Z", "😀", "\uffff"])
[count("é😀"), count("a\u0000b"), "a\u0000b" == "a\u0000c", "é" == "e\u0301"]
$"{1.50} {null} {["é\n"]} {input.missing}"
glob.match("*foo*", [], "5.0 foo/90")
graph.reachable({"a": ["b"], "b": ["c"]}, ["a"])
[array.flatten([[1, [2]], 3]), union({{1}, {2}}), intersection({{1, 2}, {2}}), numbers.range(3, 1)]
base64.encode(hex.decode(crypto.hmac.sha256("message", base64.decode("/wD+"))))
`
  .trim()
  .split("\n");

test("rules, numbers, order and Unicode mean what they do in OPA", async () => {
  const answers = await compareExpressions(EXPRESSIONS, RULES);
  expect(answers.filter(({ opa, engine }) => opa !== engine)).toEqual([]);
  expect(answers.filter(({ opa }) => opa === "undefined").map(({ expression }) => expression)).toEqual([
    "positive(untyped(1))",
    "1 / untyped(0)",
  ]);
});
