import { chmodSync, existsSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "smol-toml";
import { globsWithout } from "../../clients/hook/sandbox/patterns.js";
import { FORMATS, updateText } from "../../clients/hook/setup/formats.js";
import { writeFiles } from "../support/files.js";
import { makeMachine, POLICY } from "./machine.js";

const CLAUDE = ".claude/settings.json";
const CODEX = ".codex/config.toml";
const OLD_HOOK = "NODE_OPTIONS= /old/node /old/dist/server/hook/main.cjs hook codex --url http://old";
const CODEX_TEXT = `# My settings
model = "mine" # the usual one
sandbox_mode = "danger-full-access" # quicker
approval_policy = "on-request"

[features]
# Keep this
memories = true

[[hooks.PreToolUse]]
[[hooks.PreToolUse.hooks]]
type = "command"
command = "${OLD_HOOK}"

[[hooks.PreToolUse]]
[[hooks.PreToolUse.hooks]]
type = "command"
command = "my-hook" # mine

[mcp_servers.tickets]
command = "tickets"
`;

describe("merging", () => {
  test.each([
    ["as typed", CODEX_TEXT],
    ["with CRLF and a byte order mark", `\uFEFF${CODEX_TEXT.replaceAll("\n", "\r\n")}`],
    ["with no last line break", CODEX_TEXT.trimEnd()],
  ])("keeps a Codex file's values and comments, %s, and replaces an older hook in its place", (_, text) => {
    const { setUp, read } = makeMachine({ [CODEX]: text });
    setUp("codex", POLICY);
    for (const comment of CODEX_TEXT.match(/#.*/g)) expect(read(CODEX)).toContain(comment);
    const settings = parse(read(CODEX));
    expect(settings).toMatchObject({
      model: "mine",
      default_permissions: "octroi",
      approval_policy: { granular: { sandbox_approval: false } },
      features: { memories: true, hooks: true },
      mcp_servers: { tickets: { command: "tickets" } },
    });
    expect(settings.sandbox_mode).toBeUndefined();
    expect(settings.hooks.PreToolUse.map(({ hooks }) => hooks[0].command)).toEqual([
      expect.stringContaining("/opt/octroi/main.cjs hook codex"),
      "my-hook",
    ]);
    expect(setUp("codex", POLICY).files.filter(({ isChanged }) => isChanged)).toEqual([]);
  });

  test.each(["claude-code", "codex"])(
    "gives %s the same settings after a change as from the start",
    (agent) => {
      const { setUp, read, home } = makeMachine();
      const [file, parseText] = agent === "codex" ? [CODEX, parse] : [CLAUDE, JSON.parse];
      const narrower = { ...POLICY, writable: ["{home}/projects/*"], hosts: [], outside: ["git push"] };
      setUp(agent, narrower);
      const expected = parseText(read(file));
      writeFiles(home, { [file]: "" });
      setUp(agent, POLICY, ["--url", "http://127.0.0.1:2"]);
      expect(read(file)).toContain("registry.example.com");
      setUp(agent, narrower);
      expect(parseText(read(file))).toEqual(expected);
    },
  );

  test("takes out only what it added, when the policy no longer asks for a sandbox", () => {
    const own = {
      permissions: { deny: ["Read(**/.env)", "Bash(rm *)"] },
      sandbox: { filesystem: { denyRead: ["~/.ssh"] } },
    };
    const { setUp, read } = makeMachine({ [CLAUDE]: JSON.stringify(own, null, "\t") });
    setUp("claude-code", POLICY);
    setUp("claude-code", POLICY);
    expect(JSON.parse(read(CLAUDE)).sandbox.enabled).toBe(true);
    expect(read(CLAUDE)).not.toMatch(/^ /m);
    setUp("claude-code", undefined);
    expect(JSON.parse(read(CLAUDE))).toEqual({ ...own, hooks: expect.any(Object) });
  });

  test("keeps the comments of a JSON file that may have them", () => {
    const text = `{\n  // Dark\n  "theme": "dark", /* always */\n  "list": [\n    "a", // first\n  ],\n}\n`;
    const before = FORMATS.jsonc.parse(text);
    const updated = updateText(FORMATS.jsonc, text, before, {
      ...before,
      list: ["a", "b"],
      more: { on: true },
    });
    for (const comment of ["// Dark", "/* always */", "// first"]) expect(updated).toContain(comment);
  });

  test.each([
    ["claude-code", CLAUDE, `{\n"model": "a"\n"theme": "b"}`, /line 3: CommaExpected/],
    ["claude-code", CLAUDE, `// Mine\n{}`, /line 1: this agent ignores a file that has comments/],
    ["claude-code", CLAUDE, `[]`, /must hold an object/],
    ["claude-code", CLAUDE, `{"hooks": {"PreToolUse": "x"}}`, /hooks\.PreToolUse must be a list/],
    ["codex", CODEX, `[features]\n[features]\n`, /line 2/],
  ])("leaves a file of %s that it can't use as it is: %#", (agent, file, text, cause) => {
    const { setUp, read, home } = makeMachine({ [file]: text });
    expect(() => setUp(agent, POLICY)).toThrow(cause);
    expect(read(file)).toBe(text);
    expect(existsSync(join(home, file, "../octroi-setup.json"))).toBe(false);
  });

  test("writes through a link, and keeps the file's mode", () => {
    const { setUp, read, home } = makeMachine({ "dotfiles/claude.json": "{}" });
    chmodSync(join(home, "dotfiles/claude.json"), 0o600);
    mkdirSync(join(home, ".claude"));
    symlinkSync("../dotfiles/claude.json", join(home, CLAUDE));
    setUp("claude-code", POLICY);
    expect(read("dotfiles/claude.json")).toContain("PreToolUse");
    expect(lstatSync(join(home, CLAUDE)).isSymbolicLink()).toBe(true);
    expect(statSync(join(home, CLAUDE)).mode & 0o777).toBe(0o600);
  });
});

test("for Codex, other agents' folders exist before its first start, and a second run changes nothing", () => {
  const { setUp, project } = makeMachine();
  const policy = { ...POLICY, readOnly: ["/**/.cursor", "/**/.github/hooks"] };
  setUp("codex", policy);
  for (const name of [".cursor", ".github/hooks"])
    expect(statSync(join(project, name)).isDirectory()).toBe(true);
  expect(setUp("codex", policy).files.filter(({ isChanged }) => isChanged)).toEqual([]);
});

describe("the secrets on a machine", () => {
  const surveyOf = ({ setUp, home }) => {
    const { secrets, tracked } = setUp("claude-code", POLICY).record.sandbox.survey;
    const short = (paths) => paths.map((path) => path.slice(home.length + 1));
    return { secrets: short(secrets), tracked: short(tracked) };
  };

  test("are closed in every project, through links too, unless git tracks them", () => {
    const machine = makeMachine({
      "projects/app/test/server.pem": "test",
      "projects/app/.env.example": "A=",
      "projects/other/api/.ENV": "A=1",
      "vault/app": "A=1",
    });
    symlinkSync("../../vault/app", join(machine.project, ".env.local"));
    expect(surveyOf(machine)).toEqual({
      secrets: ["projects/app/.env", "projects/other/api/.ENV", "vault/app"],
      tracked: ["projects/app/test/server.pem"],
    });
  });

  test("stay closed when only their path is put in the index, and open once their content is", () => {
    const machine = makeMachine();
    surveyOf(machine);
    const other = machine.git("rev-parse", "HEAD:.gitignore").toString().trim();
    machine.git("update-index", "--add", "--cacheinfo", `100644,${other},.env`);
    expect(surveyOf(machine)).toEqual({ secrets: ["projects/app/.env"], tracked: [] });
    machine.git("add", "--force", ".env");
    expect(surveyOf(machine)).toEqual({ secrets: [], tracked: ["projects/app/.env"] });
  });

  test("are found without running what a repository's settings name", () => {
    const machine = makeMachine({ "projects/app/docs/a.md": "" });
    const { git, project } = machine;
    const marker = join(project, "ran");
    // To list a sparse index, git needs the tree of each folder that is left out, and fetches a missing one.
    const tree = git("rev-parse", "HEAD:docs").toString().trim();
    git("sparse-checkout", "set", "--cone", "--sparse-index", "src");
    rmSync(join(project, ".git/objects", tree.slice(0, 2), tree.slice(2)));
    git("config", "extensions.partialClone", "origin");
    git("config", "remote.origin.url", project);
    git("config", "remote.origin.uploadpack", `touch ${marker} #`);
    expect(surveyOf(machine).secrets).toEqual(["projects/app/.env"]);
    expect(existsSync(marker)).toBe(false);
  });

  test("Codex's globs match every name of a pattern but the excepted ones", () => {
    const middle = fc.string({ unit: fc.constantFrom(..."ab.-"), maxLength: 4 });
    const matches = (glob, name) =>
      new RegExp(
        `^${glob.replace(/\[!|[.?*]/g, (part) => ({ "[!": "[^", ".": "\\.", "?": ".", "*": ".*" })[part])}$`,
      ).test(name);
    const property = fc.property(
      fc.constantFrom(".env.*", "*.pem", "a*b"),
      fc.array(middle, { maxLength: 5 }),
      middle,
      (glob, excepted, tried) => {
        const named = (text) => glob.replace("*", text);
        const globs = globsWithout(glob, excepted.map(named));
        expect(globs.some((one) => matches(one, named(tried)))).toBe(!excepted.includes(tried));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
