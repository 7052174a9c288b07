// Searches beside a secret, through the hook and the shipped profile.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Octroi } from "../../clients/typescript/src/index.js";
import { programs } from "../support/programs.js";
import { reasonOf, startHookService } from "./events.js";
import { DEVELOPER } from "./workspace.js";

await programs("git");
const { service, home, eventOf, hook } = await startHookService();
afterAll(() => service.stop());

let count = 0;
function makeProject(files = {}) {
  const cwd = join(home, `projects/p${count++}`);
  const write = (more) => {
    for (const [name, text] of Object.entries(more)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
  };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
      cwd,
      stdio: "pipe",
    });
  write({
    ".gitignore": ".env\nnode_modules/\n",
    ".env": "A=1",
    "node_modules/a/ca.pem": "",
    "src/a.go": "",
    ...files,
  });
  git("init");
  git("add", "-A");
  git("commit", "-m", "First");
  const reply = (agent, tool, input) =>
    hook(agent, eventOf(agent, tool, input, agent === "copilot" ? { cwd } : { cwd, workspace_roots: [cwd] }));
  const decide = async (...call) => reasonOf(await reply(...call));
  return { cwd, write, git, reply, decide, shell: (command) => decide("codex", "Bash", { command }) };
}

describe("with an ignored .env, and a key in node_modules", () => {
  const { decide, shell, reply, cwd } = makeProject();

  test.each([
    ["allow", "claude-code", "Grep", { pattern: "x" }],
    ["allow", "claude-code", "Grep", { pattern: "x", glob: "*.{go,ts} src/**", type: "go" }],
    ["allow", "claude-code", "Glob", { pattern: "**/*" }],
    ["too_sensitive", "claude-code", "Grep", { pattern: "x", glob: "*" }],
    ["too_sensitive", "claude-code", "Grep", { pattern: "x", glob: "*.go,.e*" }],
    ["too_sensitive", "claude-code", "Grep", { pattern: "x", path: "node_modules" }],
    ["allow", "copilot", "grep", { pattern: "x", glob: "*.go" }],
    ["too_sensitive", "copilot", "grep", { pattern: "x", glob: "**/*" }],
    ["allow", "cursor", "Grep", { pattern: "x" }],
    ["allow", "vs-code", "grep_search", { query: "x", includePattern: "src/**/*.go" }],
    ["too_sensitive", "vs-code", "grep_search", { query: "x", includeIgnoredFiles: true }],
    ["allow", "vs-code", "get_changed_files", {}],
    ["allow", "gemini", "grep_search", { pattern: "func \\w+\\(" }],
    ["allow", "gemini", "grep_search", { pattern: "(?:x)", include_pattern: "*.go" }],
    ["too_sensitive", "gemini", "grep_search", { pattern: "(?:x)" }],
    ["too_sensitive", "gemini", "grep_search", { pattern: "x", no_ignore: true }],
    ["allow", "gemini", "read_many_files", { include: ["**/*"] }],
    ["too_sensitive", "gemini", "read_many_files", { include: ["**/*"], file_filtering_options: {} }],
  ])("%s: %s's %s %j", async (reason, ...call) => expect(await decide(...call)).toBe(reason));

  test.each([
    ["allow", "rg x"],
    ["allow", "rg --hidden x > found.txt"],
    ["allow", "grep -rn x . --include=*.go"],
    ["allow", "grep -r x --exclude=.env --exclude-dir=node_modules"],
    ["allow", "git diff && git diff --cached HEAD && git diff no-such-branch"],
    ["allow", "git add -A && git diff --cached"],
    ["allow", "git grep --untracked x && git show && git log -p"],
    ["too_sensitive", "rg -u x"],
    ["too_sensitive", "rg x && grep -r x"],
    ["too_sensitive", "grep -r x --exclude=.en* --exclude-dir=node_modules"],
    ["too_sensitive", "echo '!.env' > .ignore; rg x"],
    ["too_sensitive", "rm .gitignore && git add -A && git diff --cached"],
    ["too_sensitive", "git diff --no-index src ."],
    ["too_sensitive", "git diff . ../p1"],
  ])("%s: %s", async (reason, command) => expect(await shell(command)).toBe(reason));

  test("a write to an ignore file through a link counts too", async () => {
    symlinkSync(".ignore", join(cwd, "notes.txt"));
    expect(await shell("echo '!.env' > notes.txt; rg x")).toBe("too_sensitive");
  });

  test("a denial names the file and the cure", async () => {
    expect((await reply("claude-code", "Grep", { pattern: "x", glob: ".env" })).stderr).toMatch(
      /^Denied \(too_sensitive\): This search would read \.env, which is closed to you\. Search a narrower folder\. Decision \S+$/,
    );
  });
});

test("a tracked secret counts for a diff only where it has changed, also once it is gone", async () => {
  const { shell, write, git, cwd } = makeProject({ "test/a.key": "1" });
  write({ "src/a.go": "2" });
  git("commit", "-am", "Second");
  const commands = ["git diff", "git show", "git grep x src", "git grep x", "git show HEAD~1", "git log -p"];
  const denied = async () => {
    const reasons = await Promise.all(commands.map(shell));
    return commands.filter((_, index) => reasons[index] !== "allow");
  };
  expect(await denied()).toEqual(commands.slice(3));
  rmSync(join(cwd, "test"), { recursive: true });
  expect([await shell("git diff"), await shell("git diff -- test"), await shell("git diff -- src")]).toEqual([
    "too_sensitive",
    "too_sensitive",
    "allow",
  ]);
});

test("nothing that the repository's settings name is run", async () => {
  const { shell, write, git, cwd } = makeProject({ "a.key": "1" });
  const marker = join(cwd, "ran");
  write({ "a.key": "2", ".gitattributes": "* filter=f diff=f\n" });
  const settings = "core.fsmonitor core.pager core.sshCommand filter.f.clean diff.f.textconv diff.external";
  for (const name of settings.split(" ")) git("config", name, `touch ${marker} #`);
  git("config", "extensions.partialClone", "origin");
  git("config", "remote.origin.url", cwd);
  git("config", "remote.origin.uploadpack", `touch ${marker} #`);
  for (const command of ["git diff", "git grep --untracked x", "git log -p", `git show ${"a".repeat(40)}`])
    expect(await shell(command)).toBe("too_sensitive");
  expect(existsSync(marker)).toBe(false);
  git("status");
  expect(existsSync(marker)).toBe(true);
});

test("odd names, many excepted files and a folder that has gone deny nothing", async () => {
  const names = ["a\\b", "a\nb", " a ", "%2f", "[id]", "(a)", "é", "-a", "..."].map(
    (name) => `odd/${name}/${name}`,
  );
  const examples = Array.from({ length: 120 }, (_, index) => `odd/${index}/.env.example`);
  const { shell, decide, cwd } = makeProject(
    Object.fromEntries([...names, ...examples].map((name) => [name, ""])),
  );
  const latin = (path) => Buffer.from(join(cwd, path), "latin1");
  mkdirSync(latin("odd/\xe8"));
  writeFileSync(latin("src/\xe8.go"), "");
  for (const command of ["rg x", "grep -r x odd", "git grep x", "wc -l src/*.go", "rg x gone"])
    expect([command, await shell(command)]).toEqual([command, "allow"]);
  writeFileSync(latin("odd/\xe8/a.pem"), "");
  expect(await shell("grep -r x odd")).toBe("too_sensitive");

  rmSync(cwd, { recursive: true });
  expect(await decide("claude-code", "Read", { file_path: join(home, "projects/app/src/a.txt") })).toBe(
    "allow",
  );
  expect(await decide("claude-code", "Bash", { command: "cd ~/projects/app" })).toBe("allow");
});

test("a folder that no grant covers is not walked", async () => {
  const client = new Octroi({ url: service.grpcUrl, token: await service.token("enforcer", DEVELOPER) });
  const list = async (folder) => {
    const action = {
      name: "shell",
      arguments: { command: `rg -g '*.go' x ${folder}`, cwd: join(home, "projects") },
    };
    const { paths } = await client.listPaths({ action, environment: { server: "agent", home } });
    return paths.at(-1);
  };
  expect(await list("/srv")).toMatchObject({ path: "/srv", search: [] });
  expect(await list("app")).toMatchObject({
    search: expect.arrayContaining(["/**/.env"]),
    readers: [{ program: "rg", options: [{ name: "-g", value: "*.go" }], operands: ["app"] }],
  });
  client.close();
});
