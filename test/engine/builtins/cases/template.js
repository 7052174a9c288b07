import fc from "fast-check";
import { join, list, mostly, pick, rego, run, smallValue, text, words } from "./operands.js";

const fields = {
  s: "a<'é\n",
  e: "",
  n: rego("1.50"),
  z: 0,
  t: true,
  f: false,
  u: null,
  l: ["x", null, 2, { a: "in" }],
  m: { b: 1, a: { k: "v" } },
  el: [],
};

const operand = mostly(
  words(
    '. .s .s .e .n .z .t .f .u .l .l .m .m.a .m.a.k .el .x .x.y .a $ $.s $v 0 1 2 -1 1.5 "a" "b\\n" `r` true',
  ),
  words("nil .u.y .s.y $w unknown print , 1e3"),
);
const name = words("not len index index slice eq eq ne lt le gt ge and or print println html js urlquery");

const { body } = fc.letrec((tie) => ({
  command: pick(
    operand,
    operand,
    join(
      name,
      " ",
      list(tie("term"), 3, 1).map((terms) => terms.join(" ")),
    ),
  ),
  term: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: operand, weight: 5 },
    join("(", tie("command"), words(") ) ).a")),
  ),
  pipeline: join(
    tie("command"),
    pick("", "", "", join(pick(" | ", "|"), name, pick("", join(" ", operand)))),
  ),
  action: join(
    pick("{{", "{{ ", "{{- "),
    mostly(pick(""), pick("$v := ", "$v = ")),
    tie("pipeline"),
    pick("}}", " }}", " -}}"),
  ),
  block: join(
    "{{",
    pick(
      join(pick("if ", "with ", "with $v := "), tie("pipeline")),
      join(pick("range ", "range $v := ", "range $w, $v := "), mostly(words(".l .m .el .x 2"), operand)),
    ),
    "}}",
    tie("body"),
    pick(
      "",
      "",
      join(words("{{else}} {{else}} {{end}}{{else}}"), tie("body")),
      "{{else if .t}}y",
      "{{else with .s}}{{.}}",
    ),
    "{{end}}",
  ),
  body: run(
    fc.oneof(
      { maxDepth: 2, depthIdentifier: "blocks" },
      mostly(
        pick(" a ", "\n", "é", "{{.}}", "{{$v}}", "{{/* note */}}"),
        pick("{{break}}", "{{continue}}", "{{- /* }} */ -}}", "}}"),
      ),
      tie("action"),
      tie("block"),
    ),
    2,
    1,
  ),
}));

export default {
  "strings.render_template": {
    table: [
      ["Hello, {{.name}}!", { name: "Ada" }],
      ['{{printf "%-5s|%v|%03d|%.1f|%q" .n .l 7 2.25 .s}}', fields],
      [
        "{{range $k, $v := .}}{{$k}}={{$v}};{{end}}",
        new Map([
          [10, new Set(["b", "a"])],
          [9, "<no value>"],
        ]),
      ],
      ["{{range .l}}{{if not .}}{{break}}{{end}}{{.}}{{end}}", fields],
      ...[
        "{{",
        "{{}}",
        "{{end}}",
        "{{if .t}}",
        "{{.s |}}",
        "{{(.s}}",
        "{{.s)}}",
        "{{/* a */ }}",
        '{{"}}"}}',
        "{{-1}}",
        '{{.s"a"}}',
        "{{$a:=1}}{{$a}}",
      ].map((source) => [source, fields]),
    ],
    generated: mostly(
      fc.tuple(join("{{$v := .s}}", body), fc.constant(fields)),
      fc.tuple(pick("{{.a}}", "{{js .a}} {{html .a}}"), fc.record({ a: pick(text, smallValue) })),
    ),
  },
};
