// A service with the shipped profile, and events for the hook in the form that each agent sends.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Readable } from "node:stream";
import { runHook } from "../../clients/hook/hook.js";
import { packBundle } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { startService } from "../support/service.js";
import { DEVELOPER, makeWorkspace, profileSettings } from "./workspace.js";

/** Each takes the call in the form that the first three share. */
const FORMS = {
  "claude-code": (call) => ({
    ...call,
    hook_event_name: "PreToolUse",
    tool_use_id: randomUUID(),
    permission_mode: "default",
  }),
  codex: (call) => FORMS["claude-code"](call),
  gemini: (call) => ({ ...call, hook_event_name: "BeforeTool" }),
  copilot: (call) => ({
    sessionId: call.session_id,
    timestamp: Date.now(),
    cwd: call.cwd,
    toolName: call.tool_name,
    toolArgs: call.tool_input,
  }),
  "vs-code": (call) => ({
    ...call,
    hook_event_name: "PreToolUse",
    tool_use_id: randomUUID(),
    timestamp: new Date().toISOString(),
  }),
  cursor: ({ session_id: session, ...call }) => ({
    ...call,
    hook_event_name: "preToolUse",
    tool_use_id: randomUUID(),
    conversation_id: session,
    cursor_version: "3.9.16",
    cwd: "",
    workspace_roots: [call.cwd],
  }),
};

function settingsFor(project) {
  const settings = profileSettings();
  // These tests need no sandbox and ask nobody. Their home lies in the temporary folder, which the profile opens.
  const inHome = (patterns) => patterns?.filter((pattern) => pattern.startsWith("{home}"));
  settings.grants = settings.grants
    .filter(({ sandbox, confirm }) => !sandbox && !confirm)
    .map((grant) => ({ ...grant, paths: inHome(grant.paths), write_paths: inHome(grant.write_paths) }));
  const schema = { type: "object", properties: { id: { type: "string" } } };
  const withFile = { type: "object", properties: { ...schema.properties, file: { type: "string" } } };
  const targets = [{ type: "file", from: "/file", optional: true, recursive: false }];
  const page = { capability: "agent.plan", kind: "read", schema };
  settings.servers.tickets = {
    owner: "support",
    root: project,
    tools: {
      show: { capability: "files.read", kind: "read", schema: withFile, targets },
      purge: { capability: "tickets.purge", kind: "destructive", schema },
    },
  };
  settings.servers["my-wiki"] = {
    owner: "support",
    tools: { "get.page": page, "list-all": page, list_all: page },
  };
  const reviewed = { roles: ["developer"], approval: { roles: ["lead"] } };
  const folder = ["{home}/reviewed"];
  settings.grants.push(
    {
      id: "confirmed",
      roles: ["developer"],
      capabilities: ["shell.run"],
      confirm: true,
      commands: ["uptime"],
      paths: ["{home}/projects"],
    },
    { ...reviewed, id: "purge", capabilities: ["tickets.purge"] },
    { ...reviewed, id: "reviewed", capabilities: ["files.write"], paths: folder, write_paths: folder },
  );
  return settings;
}

/** It also points this process's home folder at the workspace. */
export async function startHookService() {
  const { home, project } = makeWorkspace();
  const service = await startService({ bundle: packBundle(settingsFor(project)) });
  const tokenFile = join(tempFolder({ token: `${await service.token("enforcer", DEVELOPER)}\r\n` }), "token");
  const flags = ["--url", service.url, "--token-file", tokenFile, "--approval-wait", "0s"];
  Object.assign(process.env, { HOME: home, XDG_STATE_HOME: tempFolder(), CLAUDE_CODE_SESSION_ATTENDED: "1" });
  return {
    ...{ service, home, project, tokenFile },
    away: `http://127.0.0.1:${await freePort()}`,
    eventOf: (agent, tool, input, more) => ({
      ...FORMS[agent]({ session_id: randomUUID(), cwd: project, tool_name: tool, tool_input: input }),
      ...more,
    }),
    hook: (agent, event, ...more) =>
      runHook(
        [agent.replace("vs-code", "copilot"), ...flags, ...more],
        Readable.from([JSON.stringify(event)]),
      ),
    async recordsOf(event) {
      const session = event.conversation_id ?? event.session_id ?? event.sessionId;
      const { decisions } = await service.ok("GET", `/v1/decisions?session=${session}`);
      return Promise.all(decisions.map(({ decisionId }) => service.record(decisionId)));
    },
  };
}

export function reasonOf({ code, stderr, stdout }) {
  if (code === 2) return /^Denied \((\w+)\)/.exec(stderr)[1];
  return stdout?.hookSpecificOutput?.permissionDecision ?? (stdout ? stdout.permission : "allow");
}
