# `octroi hook` maps the built-in tools of Claude Code, Codex and Gemini CLI onto these.
description: The built-in tools of coding agents
owner: platform-team
tools:
  shell:
    capability: shell.run
    kind: write
    schema:
      type: object
      properties: { command: { type: string }, cwd: { type: string } }
      required: [command]
    targets: [{ type: command, from: /command, cwd: /cwd }]
  read:
    capability: files.read
    kind: read
    schema: { type: object, properties: { path: { type: string } }, required: [path] }
    targets: [{ type: file, from: /path, recursive: false }]
    result: { max_bytes: 8388608 } # an image or a PDF comes whole
  search:
    description: Reads every file below the folders
    capability: files.read
    kind: read
    schema: &folders
      type: object
      properties: { paths: { type: array, items: { type: string } }, pattern: { type: string } }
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
      properties: { path: { type: string }, content: { type: string } }
      required: [path, content]
    targets: [{ type: file, from: /path, recursive: false }]
  edit:
    description: The changes are pairs of old and new text, or one patch
    capability: files.write
    kind: write
    schema:
      type: object
      properties:
        paths: { type: array, items: { type: string } }
        changes: { type: array, items: { type: string } }
      required: [paths, changes]
    targets: [{ type: file, from: /paths, recursive: false }]
  fetch:
    capability: web.fetch
    kind: read
    schema: { type: object, properties: { urls: { type: array, items: { type: string } } }, required: [urls] }
    targets: [{ type: url, from: /urls }]
    screen_arguments: true
  web_search:
    capability: web.search
    kind: read
    schema: { type: object, properties: { query: { type: string } }, required: [query] }
    screen_arguments: true

  # Tools that touch nothing, by the agents' own names. A tool that is not listed is denied.
  # Claude Code. A subagent's calls go through the hook one by one.
  TodoWrite:
    &planning { capability: agent.plan, kind: read, schema: { type: object, additionalProperties: true } }
  TaskCreate: *planning
  TaskGet: *planning
  TaskList: *planning
  TaskUpdate: *planning
  AskUserQuestion: *planning
  EnterPlanMode: *planning
  ExitPlanMode: *planning
  ToolSearch: *planning
  Agent: *planning
  Task: *planning
  # Codex
  update_plan: *planning
  request_user_input: *planning
  # Gemini CLI
  write_todos: *planning
  update_topic: *planning
  ask_user: *planning
  enter_plan_mode: *planning
  exit_plan_mode: *planning
  complete_task: *planning
