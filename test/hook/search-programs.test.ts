// What the hook counts, against what the real programs open, in projects made at random.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { jest } from "@jest/globals";
import fc from "fast-check";
import { reader } from "../../clients/hook/agents/calls.js";
import { finder } from "../../clients/hook/search/find.js";
import { TYPES } from "../../clients/hook/search/ripgrep.js";
import { tempFolder } from "../support/files.js";
import { programs } from "../support/programs.js";

const paths = await programs("rg", "git");
const rg = process.env.OCTROI_TEST_RG ?? paths.rg;
const seed = Number(process.env.OCTROI_TEST_SEED ?? 1);
const numRuns = Number(process.env.OCTROI_TEST_RUNS ?? 25);
Object.assign(process.env, { HOME: tempFolder(), XDG_STATE_HOME: tempFolder() });

const search = ["/**/.env", "/**/*.pem"];
const FOLDERS = ["", "a/", "a/b/", "a/b/a/", ".h/", "B/"];
const FILES = FOLDERS.flatMap((folder) => [".env", "k.pem", "é.pem", "x.go"].map((name) => folder + name));
const PLAIN = [
  ".env",
  "*.pem",
  "k.pem",
  "a",
  "b/",
  ".h",
  "*",
  ".*",
  "*.go",
  "**/k.pem",
  "B",
  "K.PEM",
  "[bk].pem",
];
const ANCHORED = [
  "/.env",
  "/k.pem",
  "a/k.pem",
  "a/**",
  "a/*",
  "b/.env",
  "**/b/*.pem",
  "a/**/.env",
  "/a/b",
  "*/",
];
const ODD = [
  "?.pem",
  "{k,x}.pem",
  "{.env,}",
  "a[!x].env",
  "\\.env",
  "**.pem",
  ".env ",
  ".env\r",
  "./.env",
  "#.env",
  "",
];

const some = (items, maxLength) => fc.array(fc.constantFrom(...items), { maxLength });
const signed = (globs) => globs.flatMap((glob) => [glob, glob, `!${glob}`]);
const run = (cwd, program, ...args) =>
  spawnSync(program, args, { cwd, encoding: "utf8", env: process.env }).stdout;
const git = (cwd, ...args) =>
  run(
    cwd,
    "git",
    "-c",
    "user.name=A",
    "-c",
    "user.email=a@example.com",
    "-c",
    "core.quotePath=false",
    ...args,
  );
const secretsIn = (cwd, text) =>
  text
    .split("\n")
    .filter((name) => /\.env$|\.pem$/.test(name))
    .map((name) => resolve(cwd, name));

function makeProject(ignoreFiles) {
  const texts = ignoreFiles.map(([name, lines]) => [name, lines.join("\n")]);
  return tempFolder(Object.fromEntries([[".git/HEAD", ""], ...FILES.map((name) => [name, "x\n"]), ...texts]));
}

function ignoreFilesOf(lines, names) {
  const name = fc.constantFrom(...names);
  return fc.array(fc.tuple(name, some(signed(lines), 4)), { minLength: 1, maxLength: 3 });
}

/** `isExact` says that the hook has no cause for doubt. */
async function compare(command, root, opened, isExact) {
  const counted = [...new Set(await finder([command])(root, { path: root, search }, true))].sort();
  if (isExact) expect(counted).toEqual([...new Set(opened)].sort());
  else expect(counted).toEqual(expect.arrayContaining(opened));
}

const check = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed, numRuns });
const IGNORE_FILES = [
  ".gitignore",
  ".gitignore",
  "a/.gitignore",
  ".ignore",
  "a/b/.rgignore",
  ".git/info/exclude",
];

test.each([
  [
    "exactly",
    PLAIN.filter((line) => !["a", "b/", ".h", "*", ".*", "B"].includes(line)),
    ["."],
    ["--type=go"],
  ],
  [
    "at least",
    [...PLAIN, ...ANCHORED, ...ODD],
    [".", "a", "./a/b", "a/", "/a", "../a"],
    ["--type=sh", "--iglob=*.PEM", "--no-ignore-parent"],
  ],
])("it counts %s what rg opens", (how, lines, operands, more) => {
  const flags = ["--hidden", "--hidden", "-u", "--no-ignore-vcs", "--no-ignore-dot", ...more];
  const words = fc.tuple(
    some(how === "exactly" ? ["--hidden", ...more] : flags, 3),
    some(
      signed(lines).filter((glob) => glob),
      2,
    ),
  );
  const searches = fc.array(fc.tuple(words, fc.constantFrom(...operands)), { minLength: 4, maxLength: 4 });
  return check(ignoreFilesOf(lines, IGNORE_FILES), searches, async (ignoreFiles, each) => {
    const project = makeProject(ignoreFiles);
    for (const [[given, globs], name] of each) {
      const cwd = name.startsWith("..") ? join(project, "B") : project;
      const operand = name.startsWith("/") ? project + name : name;
      const options = [...given, ...globs.map((glob) => `--glob=${glob}`)];
      const opened = secretsIn(cwd, run(cwd, rg, "--files", ...options, operand));
      await compare(reader("rg", options, [operand], cwd), resolve(cwd, operand), opened, how === "exactly");
    }
  });
});

test("each type that it knows has every ending that rg gives it", () => {
  const listed = run("/", rg, "--type-list");
  for (const [type, endings] of Object.entries(TYPES))
    for (const glob of new RegExp(`^${type}: (.*)`, "m").exec(listed)[1].split(", "))
      expect(glob.toLowerCase().replace(/\[(.).*?\]/g, "$1")).toMatch(endings);
});

test.each([
  ["exactly", [".env", "*.pem", "k.pem", "*.go", "b"], 1],
  ["at least", [...PLAIN, ...ANCHORED, ...ODD].filter(Boolean), 4],
])("it counts %s what grep -r opens", (how, globs, most) => {
  const project = makeProject([]);
  const all = ["--include", "--exclude", "--exclude-dir"].flatMap((name) =>
    globs.map((glob) => `${name}=${glob}`),
  );
  return check(some(all, most), (options) => {
    const opened = secretsIn(project, run(project, "grep", "-rl", ...options, "x"));
    return compare(reader("grep", options, [], project), project, opened, how === "exactly");
  });
});

test("it counts at least what git prints, and exactly what a plain diff or grep does", () => {
  const changes = fc.tuple(some(FILES, 4), some(FILES, 2), some(FILES, 2));
  const forms = [
    "diff --cached",
    "diff HEAD~1",
    "diff HEAD~1...HEAD a",
    "diff -- :!a",
    "diff HEAD -- *.pem",
    "show",
    "show HEAD~1",
    "log -p",
    "grep --untracked",
    "grep HEAD~1 -- b",
  ];
  const property = fc.asyncProperty(
    ignoreFilesOf(PLAIN, [".gitignore"]),
    changes,
    some(forms, 3),
    fc.constantFrom("", "a"),
    async (ignoreFiles, [committed, edited, removed], chosen, inner) => {
      const project = makeProject(ignoreFiles);
      rmSync(join(project, ".git"), { recursive: true });
      git(project, "init");
      git(project, "add", "-A");
      git(project, "commit", "--allow-empty", "-m", "First");
      for (const name of committed) writeFileSync(join(project, name), "xx\n");
      git(project, "commit", "--allow-empty", "-am", "Second");
      const cwd = join(project, inner);
      for (const form of ["grep", "diff", ...chosen]) {
        if (form === "diff") {
          for (const name of edited) writeFileSync(join(project, name), "xxx\n");
          for (const name of removed) rmSync(join(project, name), { force: true });
        }
        const [subcommand, ...words] = form.split(" ");
        const isOption = (word) => /^-.*\w/.test(word);
        const names =
          subcommand === "grep" ? ["-l", "--full-name", "-e", "x"] : ["--name-only", "--no-renames"];
        const opened = secretsIn(project, git(cwd, subcommand, ...names, ...words).replace(/^HEAD~1:/gm, ""));
        const command = reader(
          `git ${subcommand}`,
          words.filter(isOption),
          words.filter((word) => !isOption(word)),
          cwd,
        );
        await compare(
          command,
          subcommand === "grep" ? cwd : project,
          opened,
          words.length === 0 && form !== "show",
        );
      }
    },
  );
  return fc.assert(property, { seed, numRuns: Math.ceil(numRuns / 4) });
});

test("a listing that was kept still shows what is added later", async () => {
  const project = tempFolder(
    Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`a/b/${index}`, ""])),
  );
  const find = async () =>
    (await finder()(project, { path: project, search }, true)).map((path) => relative(project, path));
  const clock = jest.spyOn(Date, "now").mockReturnValue(Date.now() + 10_000);
  expect(await find()).toEqual([]);
  expect(readdirSync(join(process.env.XDG_STATE_HOME, "octroi/folders"))).toHaveLength(1);
  mkdirSync(join(project, "a/b/c"));
  writeFileSync(join(project, "a/b/c/.env"), "");
  expect(await find()).toEqual(["a/b/c/.env"]);
  clock.mockRestore();
});
