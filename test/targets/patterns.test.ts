import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { buildClassification } from "../../server/targets/classification.js";
import { buildProtectedPaths } from "../../server/targets/file/protected-paths.js";
import { tempFolder } from "../support/files.js";

const critical = (...paths) => buildClassification([{ paths, sensitivity: "critical" }]);

test.each([
  ["/app/src/*.ts", "internal"],
  ["/app/src/*", "critical"],
  ["/app/src/a*.ts", "internal"],
  ["/app/src/.e*", "critical"],
  ["/app/src/.[D-F]NV", "critical"],
  ["/app/src/?env", "internal"],
  ["/app/src/\\*", "internal"],
  ["/app/s*s/a.ts", "critical"],
  ["/**/a.ts", "critical"],
])("the glob %s is %s", (glob, expected) => {
  const classification = critical("/app/**/.env", "/app/**/*.pem", "/app/secrets");
  expect(classification.ofPath("/", false, { glob })).toBe(expected);
});

test("a glob that could match something public is not public", () => {
  const classification = buildClassification([{ paths: ["/app/a"], sensitivity: "public" }]);
  expect(classification.ofPath("/app", false, { glob: "/app/*" })).toBe("internal");
});

test("a trailing ** names its folder, which raises the folders above it", () => {
  expect(critical("/app/keys/**").ofPath("/app", true)).toBe("critical");
});

const pathOf = (segments) =>
  fc
    .array(fc.constantFrom(...segments), { minLength: 1, maxLength: 3 })
    .map((names) => `/${names.join("/")}`);
const NAMES = ["a", "ab", "ba", ".a"];
const pattern = pathOf([...NAMES, "*", "**", "a*", "*a", ".*", "*b*"]);

test("a pattern matches the paths that its regular expression does", () => {
  const property = fc.property(pattern, pathOf(NAMES), (written, path) => {
    const source = written
      .replaceAll(".", "\\.")
      .replace(/\/\*\*|\*/g, (star) => (star === "*" ? "[^/]*" : "(/.+)?"));
    expect(critical(written).ofPath(path, false) === "critical").toBe(
      new RegExp(`^${source}(/|$)`).test(path),
    );
  });
  fc.assert(property, { seed: 14, numRuns: 2000 });
});

test("a glob is as sensitive and as protected as any path that bash expands it to", () => {
  const below = (folders) => folders.flatMap((folder) => NAMES.map((name) => `${folder}/${name}`));
  const cwd = tempFolder(Object.fromEntries(below(below(below(["."]))).map((path) => [path, ""])));
  const wildcards = ["*", "**", "?", "a?", "[ab]*", "*[!a]", ".[a]", "\\a*", "[[:alpha:]]a"];
  const globs = fc.sample(pathOf([...NAMES, ...wildcards]), { seed: 14, numRuns: 60 });
  const script = ["shopt -s nullglob globstar", ...globs.map((glob) => `echo .${glob}`)].join("\n");
  const expansions = execFileSync("bash", ["-c", script], { cwd, encoding: "utf8" }).split("\n");
  let hits = 0;
  for (const written of fc.sample(pattern, { seed: 14, numRuns: 40 })) {
    const classification = critical(written);
    const protectedPaths = buildProtectedPaths([{ except_write_paths: [written] }]);
    globs.forEach((glob, index) => {
      for (const recursive of [false, true]) {
        const paths = expansions[index].split(" ").filter(Boolean);
        if (!paths.some((path) => classification.ofPath(path.slice(1), recursive) === "critical")) continue;
        hits++;
        const level = classification.ofPath("/", recursive, { glob });
        expect([glob, level, protectedPaths({ path: "/", glob, recursive }, {})]).toEqual([
          glob,
          "critical",
          [written],
        ]);
      }
    });
  }
  expect(hits).toBeGreaterThan(500);
});
