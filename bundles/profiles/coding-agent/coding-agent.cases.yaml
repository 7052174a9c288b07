defaults:
  server: agent
  subject: { id: u-17, roles: [developer] }
  environment: { home: /home/dev, cwd: /home/dev/projects/app }
  tool: shell
cases:
  - { expect: allow, arguments: { command: "git status && git log --oneline -n 5" } }
  - { expect: allow, arguments: { command: "sed -n '1,40p' src/app.ts" } }
  - { expect: allow, arguments: { command: "npm test 2>&1 | tail -20" } }
  - { expect: allow, arguments: { command: "git add src && git commit -m 'Fix the parser'" } }
  - { expect: too_sensitive, arguments: { command: "cat .env" } }
  - { expect: deny, arguments: { command: "cat ~/.aws/credentials" } }
  - { expect: command_denied, arguments: { command: "git push" } }
  - { expect: command_denied, arguments: { command: "echo x > .git/hooks/pre-commit" } }
  - { expect: command_denied, arguments: { command: "rm -rf .codex" } }
  - { expect: command_denied, arguments: { command: "echo x >> ~/.bashrc" } }
  - { expect: allow, tool: read, arguments: { path: src/app.ts } }
  - { expect: too_sensitive, tool: read, arguments: { path: config/.env.production } }
  - { expect: deny, tool: read, arguments: { path: /home/dev/.config/octroi/token } }
  - { expect: no_grant, tool: list, arguments: { paths: [/etc] } }
  - { expect: allow, tool: write, arguments: { path: src/new.ts, content: "" } }
  - { expect: no_grant, tool: write, arguments: { path: .claude/settings.local.json, content: "{}" } }
  - { expect: no_grant, tool: edit, arguments: { paths: [src/app.ts, .git/config], changes: [] } }
  - { expect: allow, tool: fetch, arguments: { urls: ["https://nodejs.org/api/fs.html"] } }
  - { expect: destination_denied, tool: fetch, arguments: { urls: ["https://out.example/"] } }
  - { expect: allow, tool: TodoWrite, arguments: { todos: [] } }
  - { expect: unknown_tool, tool: Artifact }
