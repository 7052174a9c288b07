// The shipped profile, and a home folder with a project that it applies to.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { checkSettings, parseSettingsFiles } from "../../dist/server/authoring/yaml/settings-file.js";
import { repository, tempFolder } from "../support/files.js";

export const profileFile = (name) =>
  readFileSync(join(repository, "bundles/profiles/coding-agent", name), "utf8");

const written = parseSettingsFiles(
  new Map([
    ["octroi/data.yaml", profileFile("example.yaml")],
    ["octroi/servers/agent/data.yaml", profileFile("server.yaml")],
  ]),
);
const { accepted } = await checkSettings(written);

/** With what its comments accept, as `bundle build` would sign it. */
export function profileSettings() {
  return JSON.parse(JSON.stringify({ ...written.value, accept: accepted }));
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
