defaults:
  server: agent
  subject: { id: u-17, roles: [developer] }
  environment: { home: /home/dev, cwd: /home/dev/projects/app }
  tool: shell
  sandbox: true
  can_confirm: true
cases:
  # In the sandbox
  - { expect: allow, arguments: { command: "npm test 2>&1 | tail -20" } }
  - { expect: allow, arguments: { command: "CI=1 ./gradlew test > /tmp/out.log" } }
  - { expect: allow, arguments: { command: 'for f in src/*.py; do python3 "$f"; done' } }
  - {
      expect: allow,
      arguments: { command: "git add -A && git commit -m 'Fix the parser' && git stash push" },
    }
  - { expect: allow, arguments: { command: "grep -rn TODO . && cat .env.example" } }
  - { expect: allow, arguments: { command: "echo x > .claude/worktrees/fix/notes.txt" } }
  - { expect: too_sensitive, arguments: { command: "cat .env" } }
  - { expect: too_sensitive, arguments: { command: "cat ~/.aws/credentials" } }
  - { expect: command_denied, arguments: { command: "echo x > .git/hooks/pre-commit" } }
  - { expect: command_denied, arguments: { command: "echo x >> ~/.bashrc" } }
  - { expect: command_denied, arguments: { command: "rm -rf .codex" } }
  - { expect: command_denied, arguments: { command: "mv new .claude" } }
  - { expect: command_denied, arguments: { command: "cp -R new/ .github" } }

  # Let out of it
  - { expect: allow, arguments: { command: "git fetch origin" } }
  - { expect: allow, arguments: { command: "gh pr diff 7 | head -50" } }
  - { expect: allow, arguments: { command: "gh api repos/acme/app/pulls/7/comments --jq '.[].body'" } }
  - { expect: confirm, arguments: { command: "git push -u origin fix" } }
  - { expect: confirm, arguments: { command: "git push --force" } }
  - { expect: confirm, arguments: { command: "git -C /home/dev/projects/app push" } }
  - { expect: confirm, arguments: { command: "gh pr merge 7" } }
  - { expect: confirm, arguments: { command: "gh api repos/acme/app/issues -f title=Bug" } }
  - { expect: confirm, arguments: { command: "gh api https://out.example/" } }
  - { expect: confirm, arguments: { command: "npm test && git fetch" } }
  - { expect: cannot_confirm, can_confirm: false, arguments: { command: "git push" } }
  - { expect: too_sensitive, arguments: { command: "gh pr create --title x --body-file .env" } }
  - { expect: denied, arguments: { command: "gh auth token" } }
  - { expect: denied, arguments: { command: "gh auth status -t" } }
  - { expect: deny, arguments: { command: "gh api user --jq env.GH_TOKEN" } }

  # With no sandbox
  - { expect: allow, sandbox: false, arguments: { command: "git status && sed -n '1,40p' src/app.ts" } }
  - { expect: confirm, sandbox: false, arguments: { command: "npm test" } }
  - { expect: confirm, sandbox: false, arguments: { command: "git commit -m 'Fix the parser'" } }
  - { expect: no_sandbox, sandbox: false, can_confirm: false, arguments: { command: "npm test" } }

  # The agent's own tools
  - { expect: allow, tool: read, arguments: { path: src/app.ts } }
  - { expect: allow, tool: read, arguments: { path: .env.example } }
  - { expect: too_sensitive, tool: read, arguments: { path: config/.env.production } }
  - { expect: deny, tool: read, arguments: { path: /home/dev/.config/octroi/token } }
  - { expect: deny, tool: read, arguments: { path: /home/dev/.config/octroi/upstreams/5e1f.json } }
  - { expect: allow, tool: read, arguments: { path: /home/dev/.claude/skills/review/SKILL.md } }
  - { expect: no_grant, tool: list, arguments: { paths: [/etc] } }
  - { expect: allow, tool: write, arguments: { path: src/new.ts, content: "" } }
  - { expect: allow, tool: write, arguments: { path: /home/dev/.claude/plans/fix.md, content: "" } }
  - { expect: allow, tool: write, arguments: { path: .claude/worktrees/fix/src/new.ts, content: "" } }
  - { expect: allow, tool: write, arguments: { path: .gemini/worktrees/fix/src/new.ts, content: "" } }
  - {
      expect: no_grant,
      tool: write,
      arguments: { path: .gemini/worktrees/fix/.gemini/settings.json, content: "" },
    }
  - { expect: no_grant, tool: write, arguments: { path: /home/dev/.claude/skills/new/SKILL.md, content: "" } }
  - { expect: no_grant, tool: write, arguments: { path: .claude/settings.local.json, content: "{}" } }
  - { expect: no_grant, tool: write, arguments: { path: .cursor/hooks.json, content: "{}" } }
  - { expect: no_grant, tool: write, arguments: { path: .github/hooks/new.json, content: "{}" } }
  - { expect: no_grant, tool: edit, arguments: { paths: [src/app.ts, .git/config], changes: [] } }
  - { expect: allow, tool: fetch, arguments: { urls: ["https://nodejs.org/api/fs.html"] } }
  - { expect: confirm, tool: fetch, arguments: { urls: ["https://out.example/"] } }
  - { expect: destination_denied, tool: fetch, arguments: { urls: ["http://localhost:8080/"] } }
  - { expect: allow, tool: web_search, arguments: { query: "rego every" } }
  - { expect: allow, tool: TodoWrite, arguments: { todos: [] } }
  - { expect: confirm, tool: CronCreate }
  - { expect: unknown_tool, tool: Artifact }
