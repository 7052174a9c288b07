# Settings for tools.cases.yaml.
servers:
  box:
    owner: platform-team
    root: /srv/app
    tools:
      run:
        capability: shell.run
        kind: write
        schema: { type: object, properties: { command: { type: string } }, required: [command] }
        targets: [{ type: command, from: /command }]
      read:
        capability: files.read
        kind: read
        schema:
          { type: object, properties: { path: { type: string }, head: { type: integer } }, required: [path] }
        targets: [{ type: file, from: /path }]
      search:
        capability: files.read
        kind: read
        schema:
          {
            type: object,
            properties: { pattern: { type: string }, path: { type: string } },
            required: [pattern],
          }
        targets: [{ type: file, from: /path, default: . }]
      write_many:
        capability: files.write
        kind: write
        schema:
          type: object
          properties:
            files:
              type: array
              items: { type: object, properties: { path: { type: string }, content: { type: string } } }
          required: [files]
        targets: [{ type: file, from: /files/*/path }]
  mail:
    owner: it-team
    tools:
      send:
        capability: mail.send
        kind: write
        schema:
          type: object
          properties:
            to: { type: array, items: { type: string } }
            bcc: { type: array, items: { type: string } }
            subject: { type: string }
          required: [to]
        targets: [{ type: email, from: /to }, { type: email, from: /bcc, optional: true }]
  shop:
    owner: data-team
    default_schema: shop
    tools:
      query:
        capability: db.read
        kind: read
        schema: { type: object, properties: { sql: { type: string } }, required: [sql] }
        targets: [{ type: sql, from: /sql, dialect: mysql }]
  forge:
    owner: platform-team
    tools:
      push:
        capability: code.push
        kind: write
        schema:
          type: object
          properties: { repo: { type: string }, branch: { type: string }, reviewer: { type: string } }
          required: [repo, branch]

grants:
  - id: everyday-commands
    roles: [developer]
    capabilities: [shell.run]
    commands:
      [
        git status,
        git diff,
        git log,
        git show,
        git add,
        git commit,
        npm test,
        make build,
        "./scripts/lint ...",
        cat,
        head,
        tail,
        ls,
        wc,
        grep,
        rg,
        find,
        sed,
        sort,
        echo,
        mkdir,
        cp,
        rm,
        cd,
        curl,
      ]
    paths: [/srv/app]
    write_paths: [/srv/app/src, /srv/app/test]
    except_write_paths: [/srv/app/src/hooks]
    hosts: [docs.example.com]
  - id: any-command-if-approved
    roles: [oncall]
    capabilities: [shell.run]
    commands: ["*"]
    approval: { roles: [lead] }
  - id: read-code
    roles: [developer]
    capabilities: [files.read]
    paths: [/srv/app, "/home/{subject}/notes", "/srv/teams/*/public"]
  - id: write-code
    roles: [developer]
    capabilities: [files.write]
    paths: [/srv/app/src]
  - id: mail-inside
    roles: [developer]
    capabilities: [mail.send]
    recipients: ["*@acme.example", audit@partner.example]
  - id: read-orders
    roles: [developer]
    capabilities: [db.read]
    tables: [shop.orders, shop.products]
  - id: own-branches
    roles: [developer]
    capabilities: [code.push]
    when:
      /repo: { regex: "acme/[a-z0-9-]+" }
      /branch: { glob: "{subject.login}/*", not_glob: "*..*" }
      /reviewer: { in: [lead-1, lead-2], optional: true }

classification:
  - { paths: ["/srv/app/**/.env", /srv/app/secrets], sensitivity: critical }
