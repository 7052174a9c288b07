defaults:
  server: box
  subject: { id: u-1, roles: [dev], properties: { frozen: none } }
cases:
  # Patterns and placeholders in a grant
  - { expect: allow, tool: read, arguments: { path: "/home/u-1/a/notes/b" } }
  - { expect: no_grant, tool: read, arguments: { path: "/home/u-1/a/b/notes" } }
  - { expect: allow, tool: read, arguments: { path: "/srv/docs/a/b/c.md" } }
  - { expect: no_grant, tool: read, arguments: { path: "/srv/docs/a/b" } }
  - {
      expect: no_grant,
      tool: read,
      arguments: { path: "/home/u-2/a/notes" },
      subject: { id: "*", roles: [dev], properties: { frozen: none } },
    }
  - {
      expect: no_grant,
      tool: read,
      arguments: { path: "/home/u-2/a/notes" },
      subject: { id: "**", roles: [dev], properties: { frozen: none } },
    }
  - {
      expect: no_grant,
      tool: read,
      arguments: { path: "/home/u-2/a/notes" },
      subject: { id: "u-1/../u-2", roles: [dev], properties: { frozen: none } },
    }
  - {
      expect: no_grant,
      tool: read,
      arguments: { path: "/home/u-2/a/notes" },
      subject: { id: "u-2\0", roles: [dev], properties: { frozen: none } },
    }
  - {
      expect: no_grant,
      tool: read,
      arguments: { path: "/home/u-2/a/notes" },
      subject: { id: '\E.*\Q', roles: [dev], properties: { frozen: none } },
    }
  - {
      expect: no_grant,
      tool: read,
      arguments: { path: "/home/u-2/a/notes" },
      subject: { id: "{subject.frozen}", roles: [dev], properties: { frozen: none } },
    }
  - {
      expect: no_grant,
      tool: read,
      arguments: { path: "/etc/a/notes" },
      subject: { id: ../etc, roles: [dev], properties: { frozen: none } },
    }
  - {
      expect: allow,
      tool: read,
      arguments: { path: "/home/*/a/notes" },
      subject: { id: "*", roles: [dev], properties: { frozen: none } },
    }
  # The working folder and the home folder
  - { expect: allow, tool: read, arguments: { path: "~/a" }, environment: { home: /users/u } }
  - { expect: invalid_target, tool: read, arguments: { path: "~/a" } }
  - { expect: invalid_target, tool: read, arguments: { path: "~root/a" }, environment: { home: /users/u } }
  - { expect: too_sensitive, tool: read, arguments: { path: "~/.SSH/id" }, environment: { home: /users/u } }
  - { expect: too_sensitive, tool: read, arguments: { path: "~" }, environment: { home: /users/u } }
  - { expect: no_grant, tool: read, arguments: { path: "/users/u/a" } }
  - { expect: too_sensitive, tool: read, arguments: { path: "/srv/app/u/.ssh/id" } }
  - { expect: no_grant, tool: read, arguments: { path: "passwd" }, environment: { cwd: /etc } }
  - { expect: invalid_target, tool: read, arguments: { path: "a" }, environment: { cwd: src } }
  - {
      expect: no_grant,
      tool: read,
      arguments: { path: "a" },
      environment: { resolved: { /srv/app/a: [/etc/passwd] } },
    }
  - {
      expect: too_sensitive,
      tool: read,
      arguments: { path: "a" },
      environment: { resolved: { /srv/app/a: [/srv/app/.env] } },
    }
  # Classification, defaults and null
  - { expect: too_sensitive, tool: read, arguments: { path: "a/b/.ENV" } }
  - { expect: too_sensitive, tool: read, arguments: { path: ".env/a" } }
  - { expect: allow, tool: read, arguments: { path: "src" } }
  - { expect: too_sensitive, tool: read, arguments: { path: "teams/blue" } }
  - { expect: allow, tool: read, arguments: { path: "teams/blue/docs" } }
  - { expect: too_sensitive, tool: read, arguments: {} }
  - { expect: allow, tool: read, arguments: { path: null, head: null }, environment: { cwd: /srv/app/src } }
  # Writes
  - { expect: allow, tool: write, arguments: { files: [{ path: a }, { path: "ci/build" }] } }
  - { expect: no_grant, tool: write, arguments: { files: [{ path: a }, { path: "/srv/other" }] } }
  - { expect: no_grant, tool: write, arguments: { files: [{ path: a }, { path: "ci/Hooks/a" }] } }
  - { expect: no_grant, tool: write, arguments: { files: [{ path: a }, { path: "ci" }] } }
  - { expect: no_grant, tool: write, arguments: { files: [{ path: a }, { path: "a/.git/config" }] } }
  - { expect: no_grant, tool: write, arguments: { files: [{ path: a }, { path: "reviews/u-1" }] } }
  - { expect: allow, tool: write, arguments: { files: [{ path: a }, { path: "reviews/u-2" }] } }
  - {
      expect: no_grant,
      tool: write,
      arguments: { files: [{ path: a }, { path: "b" }] },
      subject: { id: a/b, roles: [dev], properties: { frozen: none } },
    }
  - { expect: invalid_target, tool: write, arguments: { files: [{ path: a }, {}] } }
  - { expect: invalid_target, tool: write, arguments: { files: [] } }
  - { expect: no_grant, tool: write, arguments: { files: [{ path: a }, { path: b, mode: "755" }] } }
  # Conditions, and a rule that asks
  - { expect: allow, tool: deploy, arguments: { stage: test, branch: u-1/fix } }
  - { expect: no_grant, tool: deploy, arguments: { stage: test, branch: u-1/../main } }
  - { expect: approval, tool: deploy, arguments: { stage: "a\nPROD" } }
  - { expect: approval, tool: deploy, arguments: {} }
  - { expect: no_grant, tool: deploy, arguments: { stage: prod, branch: main } }
  - { expect: denied, tool: deploy, arguments: { stage: prod-eu } }
  - {
      expect: denied,
      tool: deploy,
      arguments: { stage: test },
      subject: { id: u-1, roles: [dev], properties: {} },
    }
