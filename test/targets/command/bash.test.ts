// What Octroi allows is run by real shells under strace. For a longer run, set TEST_RUNS and TEST_SEED.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, lstatSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { tempFolder, writeFiles } from "../../support/files.js";
import { programs } from "../../support/programs.js";
import { deciding, shellTools, table } from "./deciding.js";
import { commands, FILES, READ_DIFFERENTLY } from "./generate.js";

const { strace } = await programs("strace", "git", "rg", "zsh");
const numRuns = Number(process.env.TEST_RUNS ?? 250);
const seed = Number(process.env.TEST_SEED ?? 1);

const scratch = realpathSync(tempFolder());
const [template, tree, trace] = ["template", "tree", "trace"].map((name) => join(scratch, name));
/** Deep enough that no generated `..` leaves the tree. */
const APP = "1/2/3/app";
const root = join(tree, APP);
const env = {
  PATH: process.env.PATH,
  HOME: root,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CEILING_DIRECTORIES: tree,
  GIT_EDITOR: ":",
  ...{ GIT_AUTHOR_NAME: "a", GIT_COMMITTER_NAME: "a", EMAIL: "a@example.com" },
};

const { decide, close } = await deciding({
  servers: { box: { owner: "team", root, tools: shellTools } },
  grants: [
    {
      id: "all",
      roles: ["developer"],
      capabilities: ["shell.run"],
      commands: [...Object.keys(table).filter((name) => name !== "id"), "cd"],
      paths: [tree],
      write_paths: [tree],
    },
  ],
});
afterAll(close);

/** Each file holds its own number, in two commits and changed since, so that any output of it can be traced. */
function makeTemplate() {
  const cwd = join(template, APP);
  const git = (...args) => execFileSync("git", args, { cwd, env, stdio: "pipe" });
  for (const version of [1, 2, 3]) {
    writeFiles(cwd, Object.fromEntries(FILES.map((name, index) => [name, `marker${index}v${version}\n`])));
    if (version === 1) git("init", "--template=");
    if (version === 3) return;
    git("add", ".");
    git("commit", "-m", "Change");
  }
}

function resetTree() {
  rmSync(tree, { recursive: true, force: true });
  cpSync(template, tree, { recursive: true });
}

const isGits = (path) => path.includes("/.git/") || path.endsWith("/.git");

/** A folder's times change with what is in it, so only its mode counts. */
function snapshot() {
  const paths = readdirSync(tree, { recursive: true }).map((name) => join(tree, name));
  return new Map(
    paths.map((path) => {
      const stats = lstatSync(path);
      return [path, stats.isDirectory() ? `${stats.mode}` : `${stats.mode} ${stats.ino} ${stats.mtimeMs}`];
    }),
  );
}

const BASH = ["bash", "--norc"];
/** The share of the generated commands that each runs. With POSIXLY_CORRECT, options end at an operand, as on BSD. */
const SHELLS = [
  ["bash", 1, BASH],
  ["zsh", 0.3, ["zsh", "-f", "-o", "extendedglob", "-o", "globdots", "-o", "magicequalsubst"]],
  ["POSIXLY_CORRECT", 0.3, ["-E", "POSIXLY_CORRECT=1", ...BASH]],
];

function run(command, shell = BASH) {
  const before = snapshot();
  // Every socket fails, so there is no network.
  const flags = [
    "-f",
    "-z",
    "-y",
    "-o",
    trace,
    "-e",
    "trace=/^open,execve,socket",
    "-e",
    "inject=socket:error=ENETDOWN",
  ];
  const { stdout, stderr, error } = spawnSync(strace, [...flags, ...shell, "-c", command], {
    cwd: root,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 20_000,
  });
  if (error) throw error;
  const after = snapshot();
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  const lines = readFileSync(trace, "utf8");
  const opened = [...lines.matchAll(/open\w*\(.*", (O_\w+).* = \d+<(.*)>$/gm)]
    .map(([, mode, path]) => ({ mode, path }))
    .filter(
      ({ path }) => path.startsWith(`${tree}/`) && (before.get(path) ?? after.get(path))?.includes(" "),
    );
  if (changed.length > 0) resetTree();
  return {
    started: [...lines.matchAll(/execve\("([^"]+)"/g)].slice(1).map(([, path]) => basename(path)),
    read: opened.filter(({ mode }) => mode === "O_RDONLY").map(({ path }) => path),
    shown: [...`${stdout}${stderr}`.matchAll(/marker(\d+)v/g)].map(([, index]) => join(root, FILES[index])),
    written: [...changed, ...opened.filter(({ mode }) => mode !== "O_RDONLY").map(({ path }) => path)],
    made: changed.filter((path) => !before.has(path) && !after.get(path).includes(" ")),
    emptied: changed.filter((path) => !after.has(path) && !before.get(path).includes(" ")),
  };
}

function covers({ path, glob, recursive }, file) {
  const literal = (text) => text.replace(/[^\w/]/g, "\\$&");
  const wildcard = (token) =>
    ({ "*": "[^/]*", "?": "[^/]" })[token] ??
    (/^\[./.test(token) ? token.replace("[!", "[^") : literal(token.at(-1)));
  const pattern = glob?.replace(/\[!?[^\]/]+\]|\\?./gs, wildcard) ?? literal(path);
  return new RegExp(`^${pattern}${recursive ? "(/|$)" : "$"}`, "s").test(file);
}

function unnamed(command, targets, { started, read, shown, written, made, emptied }) {
  const files = targets.filter(({ type }) => type === "file");
  const [reads, writes] = [true, false].map((is) => files.filter(({ access }) => (access === "read") === is));
  const outside = (named) => (path) => !isGits(path) && !named.some((target) => covers(target, path));
  const named = new Set(targets.map(({ program }) => program));
  // The heredoc that counts as a literal is read by cat.
  if (command.includes("$(cat <<")) named.add("cat");
  const usesGit = started.includes("git");
  // `mkdir -p` and git make and drop the folders above what they write.
  const isAbove = (path) =>
    [...made, ...emptied].includes(path) &&
    writes.some((each) => (each.glob ?? each.path).startsWith(`${path}/`));
  return {
    programs: started.filter((program) => !named.has(program)),
    // Git opens any file to see whether it changed, so it answers for what it prints. touch opens what it writes.
    reads: [...(usesGit ? [] : read.filter(outside(writes))), ...shown].filter(outside(reads)),
    writes: written.filter(outside(writes)).filter((path) => !isAbove(path)),
  };
}

const NOTHING = { programs: [], reads: [], writes: [] };

beforeAll(() => {
  makeTemplate();
  resetTree();
});

test("the trace shows what was not named", () => {
  const command = "id; wc -l b.txt; git show HEAD:src/x; rm a.txt";
  expect(unnamed(command, [], run(command))).toEqual({
    programs: ["id", "wc", "git", "rm"],
    reads: [join(root, "src/x")],
    writes: [join(root, "a.txt")],
  });
  expect(unnamed("", [], run("wc -l b.txt")).reads).toEqual([join(root, "b.txt")]);
});

test.each(SHELLS)(
  "under %s, an allowed command starts, reads and writes only what Octroi named",
  async (_, share, shell) => {
    const count = Math.ceil(numRuns * share);
    let allowed = 0;
    const surprises = [];
    for (const command of [...READ_DIFFERENTLY, ...fc.sample(commands(table), { seed, numRuns: count })]) {
      const { allow, targets, message } = await decide(command, { home: root });
      if (message.includes("too complex")) surprises.push({ command, message });
      if (!allow) continue;
      allowed++;
      const found = unnamed(command, targets, run(command, shell));
      if (JSON.stringify(found) !== JSON.stringify(NOTHING)) surprises.push({ command, ...found });
    }
    expect(surprises).toEqual([]);
    expect(allowed).toBeGreaterThan(count / 3);
  },
  numRuns * 1000,
);
