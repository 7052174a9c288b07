// A home folder with a git project, and this process's variables pointed at it alone.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { planSetup, writePlan } from "../../clients/hook/setup/plan.js";
import { tempFolder, writeFiles } from "../support/files.js";

const { PATH, TEST_FOLDER } = process.env;

export const POLICY = {
  writable: ["{home}/projects/*", "{home}/.npm"],
  readOnly: ["/**/.git", "/**/.claude", "/**/.husky"],
  unreadable: [
    { paths: ["/**/.env", "/**/.env.*", "/**/*.pem"], except: ["/**/.env.example"] },
    { paths: ["{home}/.ssh"] },
  ],
  hosts: ["registry.example.com"],
  outside: ["gh pr view", "git push"],
};

export function makeMachine(files = {}) {
  const home = tempFolder({ ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n", ...files });
  const project = writeFiles(join(home, "projects/app"), { ".gitignore": ".env\n", ".env": "A=1\n" });
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { PATH, TEST_FOLDER, HOME: home, XDG_CONFIG_HOME: join(home, ".config") });
  const git = (...words) => execFileSync("git", words, { cwd: project, env: process.env, stdio: "pipe" });
  git("init");
  git("add", "-A");
  git("commit", "-m", "First");
  return {
    home,
    project,
    git,
    read: (name) => readFileSync(join(home, name), "utf8"),
    /** As `hook setup --write` would, for a service that gives `policy`. */
    setUp(agent, policy, flags = ["--url", "http://127.0.0.1:1"]) {
      const words = [process.execPath, "/opt/octroi/main.cjs", "hook", agent, ...flags];
      const plan = planSetup({ agent, words, managed: false, folder: project }, policy);
      writePlan(plan);
      return plan;
    },
  };
}
