# `octroi hook` maps the built-in tools of coding agents onto these. `options` holds the rest of a call's fields,
# such as `replace_all`, under the agent's own names.
description: The built-in tools of coding agents
owner: platform-team
tools:
  shell:
    capability: shell.run
    kind: write
    schema:
      type: object
      properties:
        command: { type: string }
        cwd: { type: string }
        options: &options { type: object, additionalProperties: true }
      required: [command]
    targets: [{ type: command, from: /command, cwd: /cwd }]
  read:
    capability: files.read
    kind: read
    schema: { type: object, properties: { path: { type: string }, options: *options }, required: [path] }
    targets: [{ type: file, from: /path, recursive: false }]
    result: { max_bytes: 8388608 } # an image or a PDF comes whole
  search:
    description: Reads every file below the folders
    capability: files.read
    kind: read
    schema: &folders
      type: object
      properties:
        paths: { type: array, items: { type: string } }
        pattern: { type: string }
        options: *options
      required: [paths]
    targets: [{ type: file, from: /paths }]
  list:
    description: Reads names only
    capability: files.read
    kind: read
    schema: *folders
    targets: [{ type: file, from: /paths, recursive: false }]
  write:
    capability: files.write
    kind: write
    schema:
      type: object
      properties: { path: { type: string }, content: { type: string }, options: *options }
      required: [path, content]
    targets: [{ type: file, from: /path, recursive: false }]
  edit:
    description: The changes are old and new texts, or one patch
    capability: files.write
    kind: write
    schema:
      type: object
      properties:
        paths: { type: array, items: { type: string } }
        changes: { type: array, items: { type: string } }
        options: *options
      required: [paths, changes]
    targets: [{ type: file, from: /paths, recursive: false }]
  fetch:
    capability: web.fetch
    kind: read
    schema:
      type: object
      properties: { urls: { type: array, items: { type: string } }, options: *options }
      required: [urls]
    targets: [{ type: url, from: /urls }]
    screen_arguments: true
  web_search:
    capability: web.search
    kind: read
    schema: { type: object, properties: { query: { type: string }, options: *options }, required: [query] }
    screen_arguments: true
  remote_agent:
    description: Work or a message for an agent that may be on another machine, where no hook sees its calls
    capability: agent.remote
    kind: write
    schema: { type: object, properties: { options: *options } }
    screen_arguments: true

  # The rest go by the agents' own names. A tool that is not listed is denied.

  # These leave the machine, or can start an agent that does.
  RemoteTrigger:
    &remote {
      capability: agent.remote,
      kind: write,
      schema: { type: object, additionalProperties: true },
      screen_arguments: true,
    }
  Workflow: *remote
  PushNotification: *remote
  store_memory: *remote
  github_repo: *remote

  # These change the machine, but name no file.
  CronCreate:
    { capability: agent.schedule, kind: write, schema: { type: object, additionalProperties: true } }
  EnterWorktree:
    &worktree {
      capability: agent.worktree,
      kind: write,
      schema: { type: object, additionalProperties: true },
    }
  ExitWorktree: *worktree

  # These touch only the agent's own state. A subagent's calls go through the hook one by one.
  # Claude Code
  TodoWrite:
    &planning { capability: agent.plan, kind: read, schema: { type: object, additionalProperties: true } }
  TaskCreate: *planning
  TaskGet: *planning
  TaskList: *planning
  TaskUpdate: *planning
  AskUserQuestion: *planning
  EnterPlanMode: *planning
  ExitPlanMode: *planning
  ReportFindings: *planning
  ToolSearch: *planning
  Skill: *planning
  Agent: *planning
  Task: *planning
  ListAgents: *planning
  SendMessage: *planning
  TaskOutput: *planning
  TaskStop: *planning
  ScheduleWakeup: *planning
  CronList: *planning
  CronDelete: *planning
  ListMcpResourcesTool: *planning
  # Codex
  update_plan: *planning
  create_goal: *planning
  get_goal: *planning
  update_goal: *planning
  request_user_input: *planning
  tool_search: *planning
  list_agent_models: *planning
  spawn_agent: *planning
  multi_agent_v1send_input: *planning
  multi_agent_v1wait_agent: *planning
  multi_agent_v1resume_agent: *planning
  multi_agent_v1close_agent: *planning
  list_mcp_resources: *planning
  list_mcp_resource_templates: *planning
  # Gemini CLI
  write_todos: *planning
  update_topic: *planning
  ask_user: *planning
  enter_plan_mode: *planning
  exit_plan_mode: *planning
  activate_skill: *planning
  get_internal_docs: *planning
  invoke_agent: *planning
  complete_task: *planning
  list_background_processes: *planning
  read_background_output: *planning
  tracker_create_task: *planning
  tracker_update_task: *planning
  tracker_get_task: *planning
  tracker_list_tasks: *planning
  tracker_add_dependency: *planning
  tracker_visualize: *planning
  # Copilot CLI. Its `sql` reaches only the session's own to-do list.
  sql: *planning
  session_store_sql: *planning
  report_intent: *planning
  task_complete: *planning
  skill: *planning
  fetch_copilot_cli_documentation: *planning
  task: *planning
  list_agents: *planning
  read_agent: *planning
  write_agent: *planning
  list_bash: *planning
  read_bash: *planning
  stop_bash: *planning
  # VS Code
  manage_todo_list: *planning
  vscode_askQuestions: *planning
  switch_agent: *planning
  memory: *planning
  runSubagent: *planning
  search_subagent: *planning
  execution_subagent: *planning
  get_terminal_output: *planning
  await_terminal: *planning
  kill_terminal: *planning
  get_task_output: *planning
  get_errors: *planning
  test_failure: *planning
