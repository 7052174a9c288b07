// A coding agent's policy with a sandbox, commands that are let out of it, and a confirm for the rest.
const shell = {
  capability: "shell.run",
  kind: "write",
  schema: { properties: { command: { type: "string" } } },
  targets: [{ type: "command", from: "/command" }],
};
const read = {
  capability: "files.read",
  kind: "read",
  schema: { properties: { path: { type: "string" } } },
  targets: [{ type: "file", from: "/path" }],
};
const grant = (id, keys) => ({ id, roles: ["developer"], capabilities: ["shell.run"], ...keys });

export const settings = {
  servers: { agent: { owner: "platform", tools: { shell, read } } },
  grants: [
    grant("inside", {
      sandbox: "required",
      commands: ["*"],
      write_paths: ["{home}/projects/*", "/tmp/{subject}", "/srv/{subject.team}"],
      except_write_paths: ["/**/.git", "/tmp/{subject}/keep"],
      hosts: ["registry.example"],
    }),
    grant("gh-reads", { sandbox: "exempt", commands: ["gh pr view ..."], paths: ["/"] }),
    grant("pushes", { sandbox: "exempt", confirm: true, commands: ["git push ..."], paths: ["/"] }),
    grant("unconfined", { confirm: true, commands: ["npm test", "npm publish", "grep"], paths: ["/"] }),
    grant("reads", { capabilities: ["files.read"], paths: ["/"] }),
  ],
  denies: [
    { id: "no-shred", commands: ["shred"] },
    { id: "releases", commands: ["npm publish"], approval: { roles: ["lead"] } },
  ],
  accept: [{ code: "deep_pattern", at: "grants[0].except_write_paths", reason: "a whole project may move" }],
  classification: [
    { paths: ["/**/.env", "/**/.env.*"], except: ["/**/.env.example"], sensitivity: "critical" },
    { paths: ["{home}/.ssh", "/vault/{tenant}"], sensitivity: "confidential" },
    { paths: ["/srv/open"], sensitivity: "public" },
  ],
};

export const subject = { id: "ana", roles: ["developer"] };
export const cwd = "/home/ana/projects/app";

export const shellCall = (command, environment) => ({
  subject,
  action: { name: "shell", arguments: { command } },
  environment: { server: "agent", home: "/home/ana", cwd, ...environment },
});
