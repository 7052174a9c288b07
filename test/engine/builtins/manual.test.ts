// docs/reference/rego.md is the list of known differences and of refusals. These tests hold it to the truth.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SUPPLIED } from "../../../server/engine/builtins/supplied.js";
import { repository } from "../../support/files.js";
import { capabilitiesFile, compareExpressions } from "./both.js";

const manual = readFileSync(join(repository, "docs/reference/rego.md"), "utf8");

/** The cells of each table row under a heading, leaving out the header rows. */
function rowsUnder(heading) {
  const section = manual.split(/^## /m).find((text) => text.startsWith(heading));
  return section
    .split("\n")
    .filter((line) => line.startsWith("|") && line.includes("`"))
    .map((line) =>
      line
        .split(/(?<!\\)\|/)
        .slice(1)
        .map((cell) => cell.trim().replaceAll("\\|", "|")),
    );
}

const namesIn = (capabilities) => JSON.parse(capabilities).builtins.map(({ name }) => name);
const known = namesIn(execFileSync("opa", ["capabilities", "--current"], { encoding: "utf8" }));

function builtinsIn(cells) {
  const patterns = cells.join(" ").match(/(?<=`)[\w.*]+(?=`)/g);
  return known.filter((name) =>
    patterns.some((pattern) =>
      pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern,
    ),
  );
}

test("it lists exactly the supplied built-ins", () => {
  const cells = rowsUnder("Built-ins that Octroi supplies").map(([, names]) => names.replace(/\(.*/, ""));
  expect(builtinsIn(cells)).toEqual([...SUPPLIED]);
});

test("it lists exactly the built-ins that the capabilities file leaves out", () => {
  const allowed = namesIn(readFileSync(capabilitiesFile, "utf8"));
  const cells = rowsUnder("Built-ins that are refused").map(([names]) => names);
  expect(builtinsIn(cells)).toEqual(known.filter((name) => !allowed.includes(name)));
});

test("each known difference is as it says", async () => {
  const listed = rowsUnder("Known differences").map((cells) => {
    const [expression, opa, engine] = cells.map((cell) => cell.slice(1, -1));
    return { expression, opa, engine };
  });
  expect(listed.length).toBeGreaterThan(0);
  expect(await compareExpressions(listed.map(({ expression }) => expression))).toEqual(listed);
});

test("the corrected built-ins, and the ways round the rest, give OPA's answers", async () => {
  const answers = await compareExpressions([
    'net.cidr_contains("10.0.0.0/8", "::ffff:10.0.0.1")',
    'net.cidr_intersects("10.0.0.0/8", "::ffff:10.0.0.0/120")',
    String.raw`glob.match("**", ["/"], "a\nb")`,
    '[glob.match("a$(b", [], "a$(b"), glob.match("a/**/b", ["/"], "a/b")]',
    'regex.match("(?P<n>a)", "a")',
    String.raw`regex.match("a\\x00b", "a")`,
    '[concat(",", {"a", "b", "c"}), json.marshal({"a": 1, "b": "<"})]',
    '$"{{"a", "b"}} {1.50} {null} {[1, "x"]} {input.none}"',
    "[1.1 + 2.2 == 3.3, (1 / 3) * 3, 1700000000123456789 / 1000000000, 18446744073709551617 + 1, 1e30 * 1]",
    "[floor(-0.5), format_int(2147483648, 10), format_int(1048576, 2), {1, 2} - {1}]",
    '[to_number("+500") > 100, to_number("007") == 7, to_number(".5") == 0.5, to_number("5.") == 5]',
    '[json.is_valid("{} x"), base64.decode(""), object.union_n([])]',
    'strings.replace_n({"ab": "1", "a": "2"}, "ab")',
  ]);
  expect(answers.filter(({ opa, engine }) => opa !== engine || opa === "undefined")).toEqual([]);
});
