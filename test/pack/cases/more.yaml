# Added to data.yaml for the cases beyond everyday.json.
servers:
  vault:
    owner: platform-team
    root: /srv/reports
    tools:
      list:
        capability: files.read
        kind: read
        schema: { properties: { path: { type: string }, sort: { enum: [name, size], default: name } } }
        targets: [{ type: file, from: /path, recursive: false }]
    resources:
      file:///srv: { capability: files.read, kind: read }
      notes://team: { capability: notes.read, kind: read }
      notes://team/drafts: { capability: drafts.read, kind: read }
    prompts:
      summarize: { capability: notes.read, kind: read }
  crm:
    owner: data-team
    default_schema: sales
    tools:
      execute:
        capability: db.write
        kind: write
        schema: { properties: { sql: { type: string } } }
        targets: [{ type: sql, from: /sql }]
  mail:
    owner: platform-team
    tools:
      send: { capability: mail.send, kind: write, schema: { properties: { to: {}, copies: {}, body: {} } } }
      search: { capability: mail.search, kind: read, schema: { properties: { text: { type: string } } } }
      run:
        capability: shell.run
        kind: destructive
        schema:
          properties:
            argv: { type: array, items: { type: string } }
            options: { properties: { sudo: { type: boolean } } }

grants:
  - { id: read-notes, roles: [analyst], capabilities: [notes.read, drafts.read] }
  - { id: browse, roles: [researcher], capabilities: [web.get], hosts: ["*", "http://10.1.2.3:8080"] }
  - { id: sell, roles: [seller], capabilities: [db.write], tables: [sales.*], functions: [similarity] }
  - id: mail-colleagues
    roles: [writer]
    capabilities: [mail.send]
    when: { /to: { glob: "*@example.com", ignore_case: true } }
  - id: search-mail
    roles: [writer]
    capabilities: [mail.search]
    when: { /text: { glob: ["*foo*", "v1.?", "(a+)"] } }
  - id: list-files
    roles: [writer]
    capabilities: [shell.run]
    when: { /argv/0: { in: [ls] }, /options/sudo: { in: [false] } }

denies:
  - { id: no-drafts, capabilities: [drafts.read] }
  - { id: no-bulk-mail, capabilities: [mail.send], when: { /copies: { min: 100 } } }
  - { id: spare-the-board, capabilities: [mail.send], when: { /to: { in: [board@example.com] } } }

classification:
  - {
      paths: [/srv/reports/réservé, "/srv/tenants/{tenant}/keys"],
      tables: [sales.contracts],
      sensitivity: critical,
    }
