// Questions to git. The agent may have written the repository's settings, so nothing that they name is run.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";

const TIMEOUT_MS = 5000;

/** Only for commands that read the index and objects, and so use no filter, pager or hook. Throws if git fails. */
export function askGit(folder: string, args: string[], input = ""): string {
  return execFileSync("git", ["-c", "core.fsmonitor=", ...args], {
    cwd: folder,
    // A partial clone would fetch a missing object, with the transport that its settings name.
    env: { ...process.env, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" },
    input,
    stdio: "pipe",
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: TIMEOUT_MS,
  });
}

/** Each path in the index of the repository at `top`, with the id of its content. `args` go to `git ls-files`. */
export function trackedFiles(top: string, ...args: string[]): Map<string, string> {
  const entries = askGit(top, ["ls-files", "-z", "--stage", ...args]).matchAll(/\d+ (\w+) \d\t([^\0]+)\0/g);
  return new Map([...entries].map(([, id, path]) => [join(top, path!), id!]));
}

/** Whether a file holds the object with this id. Git's own comparison would run the repository's filters. */
export function hasContent(path: string, id: string): boolean {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const bytes = readFileSync(path);
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}
