# What agents may do. Anything that is not listed and granted here is denied.
# Every key is described in Octroi's docs/reference/settings.md.

# The allow-list. `octroi manifest draft` writes an entry like this from a running server.
servers:
  files: # @modelcontextprotocol/server-filesystem
    owner: platform-team
    tools:
      read_text_file:
        capability: files.read
        kind: read
        schema:
          type: object
          properties:
            path: { type: string }
            head: { type: integer, minimum: 1 }
            tail: { type: integer, minimum: 1 }
          required: [path]
        # These tools take one file, or show the names in one folder, so what is classified further down does not count.
        targets: [{ type: file, from: /path, recursive: false }]
      list_directory:
        capability: files.read
        kind: read
        schema:
          type: object
          properties:
            path: { type: string }
          required: [path]
        targets: [{ type: file, from: /path, recursive: false }]
      write_file:
        capability: files.write
        kind: write
        schema:
          type: object
          properties:
            path: { type: string }
            content: { type: string }
          required: [path, content]
        targets: [{ type: file, from: /path, recursive: false }]

# A call needs a grant for one of its subject's roles that covers all its targets.
grants:
  - id: read-reports
    roles: [analyst, editor]
    capabilities: [files.read]
    paths: [/srv/reports]
  - id: write-drafts
    roles: [editor]
    capabilities: [files.write]
    paths: [/srv/reports/drafts]

# A deny rule beats every grant.
denies:
  - id: contractors-only-read
    roles: [contractor]
    kinds: [write, destructive]

# What is not classified is internal, and a grant reaches no higher unless its max_sensitivity says so.
classification:
  - paths: [/srv/reports/hr]
    sensitivity: critical
