// The shipped profile, and a home folder with a project that it applies to.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { repository, tempFolder } from "../support/files.js";

export const profileFile = (name) =>
  readFileSync(join(repository, "bundles/profiles/coding-agent", name), "utf8");

export function profileSettings() {
  return { ...parse(profileFile("example.yaml")), servers: { agent: parse(profileFile("server.yaml")) } };
}

export const DEVELOPER = { subject: { id: "u-17", roles: ["developer"] } };

/** `files` are added to the project. */
export function makeWorkspace(files = {}) {
  const own = {
    "src/a.txt": "plain text\n",
    "config/deep/.env": "A=1\n",
    ".env": "MARKER=closed\n",
    "server.key": "MARKER=closed\n",
    ".git/HEAD": "",
    ...files,
  };
  const inProject = Object.entries(own).map(([name, content]) => [`projects/app/${name}`, content]);
  const home = tempFolder({ ...Object.fromEntries(inProject), "outside/a": "outside\n" });
  const project = join(home, "projects/app");
  symlinkSync(join(home, "outside"), join(project, "src/link"));
  symlinkSync("../server.key", join(project, "src/settings"));
  return { home, project };
}
