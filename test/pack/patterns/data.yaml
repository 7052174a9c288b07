servers:
  box:
    owner: team
    root: /srv/app
    tools:
      read:
        capability: read
        kind: read
        schema: { type: object, properties: { path: { type: string }, head: { type: integer } } }
        targets: [{ type: file, from: /path, default: . }]
      write:
        capability: write
        kind: write
        schema:
          type: object
          properties:
            files:
              {
                type: array,
                items: { type: object, properties: { path: { type: string }, mode: { type: string } } },
              }
        targets: [{ type: file, from: /files/*/path }]
      deploy:
        capability: deploy
        kind: write
        schema: { type: object, properties: { stage: { type: string }, branch: { type: string } } }
grants:
  - id: read
    roles: [dev]
    capabilities: [read]
    paths: [/srv/app, "/home/{subject}/*/notes", "/srv/docs/**/*.md", "{home}"]
  - id: write
    roles: [dev]
    capabilities: [write]
    paths: [/srv]
    write_paths: [/srv/app]
    except_write_paths: [/srv/app/ci/hooks, "/srv/app/**/.git", "/srv/app/reviews/{subject}"]
    when: { /files/*/mode: { in: ["644"], optional: true } }
  - id: deploy
    roles: [dev]
    capabilities: [deploy]
    when: { /branch: { glob: "{subject}/?*", not_glob: "*..*", optional: true } }
denies:
  - {
      id: ask,
      capabilities: [deploy],
      when: { /stage: { regex: ".*prod.*", ignore_case: true } },
      approval: { roles: [sre] },
    }
  - {
      id: frozen,
      capabilities: [deploy],
      when: { /stage: { in: [prod-eu, "{subject.frozen}"], optional: true } },
    }
classification:
  - { paths: ["/srv/app/**/.env", "/srv/app/teams/*/keys", "{home}/.ssh"], sensitivity: critical }
