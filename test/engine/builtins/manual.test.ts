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

test("the ways round them give OPA's answers", async () => {
  const answers = await compareExpressions([
    'net.cidr_contains_matches("10.0.0.0/8", "::ffff:10.0.0.1")',
    'glob.match("a[$][(]b[)]", [], "a$(b)")',
    'regex.match("(?P<n>a)", "a")',
    String.raw`regex.match("a\\x00b", "a")`,
    'concat(",", sort({"a", "b", "c"}))',
    'json.marshal_with_options({"a": 1, "b": "<"}, {})',
    'sprintf("%d %b", [2147483648, 1048576])',
  ]);
  expect(answers.filter(({ opa, engine }) => opa !== engine || opa === "undefined")).toEqual([]);
});
