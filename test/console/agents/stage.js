// A service with the coding-agent profile, a developer's project, and calls that reach the service through the real hook.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { reasonOf } from "../../hook/events.js";
import { DEVELOPER, makeWorkspace, profileSettings } from "../../hook/workspace.js";
import { packBundle } from "../../support/bundles.js";
import { tempFolder } from "../../support/files.js";
import { octroi, startService } from "../../support/service.js";
import { launch } from "../browser.js";
import { stageOf } from "../cases/stage.js";

/** The shipped profile, without the temporary folders that it opens: the tests' home folder lies in one. */
export function agentSettings() {
  const settings = profileSettings();
  const kept = (patterns) => patterns?.filter((pattern) => !/^(\/private)?\/(tmp|var)/.test(pattern));
  for (const grant of settings.grants)
    Object.assign(grant, { paths: kept(grant.paths), write_paths: kept(grant.write_paths) });
  return settings;
}

export function agentStage() {
  const stage = stageOf();
  let developerToken, isChanged;

  stage.start = async () => {
    const profile = packBundle(agentSettings(), { revision: "profile" });
    [stage.one, stage.browser] = await Promise.all([startService({ bundle: profile }), launch()]);
    developerToken = await stage.one.token("enforcer", DEVELOPER);
    Object.assign(stage, makeWorkspace(), { state: tempFolder() });
  };

  /** Pushes the profile as `change` edits it, with a query such as "?mode=shadow". It lasts until the test ends. */
  stage.push = (change, query = "") => {
    const settings = agentSettings();
    change(settings);
    isChanged = true;
    return stage.one.push(packBundle(settings, { revision: randomUUID().slice(0, 8) }), query);
  };

  /** Makes what an earlier test pushed active again, which saves a build. */
  stage.activate = (revision) => {
    isChanged = true;
    return stage.one.ok("POST", `/v1/bundles/${revision}/activate`);
  };

  stage.reset = async () => {
    await Promise.all(stage.pages.splice(0).map((page) => page.close()));
    if (!isChanged) return;
    isChanged = false;
    await stage.one.api("DELETE", "/v1/shadow");
    await stage.one.ok("POST", "/v1/bundles/profile/activate");
  };

  /**
   * Runs the hook program on one of Claude Code's calls. The tool itself is not run. Resolves to the hook's `reply`, what it
   * `said` ("allow", "ask" or a reason's code), the `event`, and the service's `record` of the call with its `id`.
   */
  stage.hook = async (tool, input, options = {}) => {
    const { session = randomUUID(), cwd = stage.project, token = developerToken, flags = [] } = options;
    const event = {
      hook_event_name: "PreToolUse",
      permission_mode: "default",
      tool_use_id: randomUUID(),
      session_id: session,
      cwd,
      tool_name: tool,
      tool_input: input,
      ...options.event,
    };
    const tokenFile = join(tempFolder({ token }), "token");
    const words = ["--url", stage.one.url, "--token-file", tokenFile, "--approval-wait", "0s", ...flags];
    const reply = await octroi(["hook", "claude-code", ...words], {
      cwd,
      input: JSON.stringify(event),
      env: {
        HOME: stage.home,
        XDG_CONFIG_HOME: "",
        XDG_STATE_HOME: stage.state,
        CLAUDE_CODE_SESSION_ATTENDED: "1",
      },
    });
    const { decisions } = await stage.one.ok("GET", `/v1/decisions?session=${session}&limit=1`);
    const id = decisions[0]?.decisionId;
    const said = reasonOf({ ...reply, stdout: reply.stdout && JSON.parse(reply.stdout) }) ?? "allow";
    return { reply, said, event, id, record: id && (await stage.one.record(id)) };
  };

  stage.shell = (command, options) => stage.hook("Bash", { command }, options);
  return stage;
}
