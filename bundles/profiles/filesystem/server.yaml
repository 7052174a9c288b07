# @modelcontextprotocol/server-filesystem 2026.8.31, read from its listing and its source.
# Left out: read_file (deprecated), and list_allowed_directories, which names folders beyond a subject's grants.
owner: platform-team
tools:
  read_text_file:
    capability: filesystem.read
    kind: read
    pin: sha256:a907a878b1659a1d0b23f6aff28f354ce7265fc5bcdb80e46fc675e73b464acf
    schema:
      type: object
      properties:
        path: { type: string }
        head: { type: integer, minimum: 1 }
        tail: { type: integer, minimum: 1 }
      required: [path]
    # Only move_file acts on what is inside a folder. The other tools take one file, or show names alone.
    targets: &path [{ type: file, from: /path, recursive: false }]
  read_media_file:
    # Its own capability: it returns any file as base64, past the masking of text.
    capability: filesystem.read_media
    kind: read
    pin: sha256:9577705558f0fddbaceac42a8ca633eab5708dad3a71148872b980b3b04a89a3
    result: { max_bytes: 8388608 } # An image comes whole.
    schema: &only_path
      type: object
      properties:
        path: { type: string }
      required: [path]
    targets: *path
  read_multiple_files:
    capability: filesystem.read
    kind: read
    pin: sha256:702c13ffb544a144c08456046a825f095af14d86253e3b175703f8f7ce35a268
    schema:
      type: object
      properties:
        paths: { type: array, items: { type: string }, minItems: 1, maxItems: 100 }
      required: [paths]
    targets: [{ type: file, from: /paths, recursive: false }]
  get_file_info:
    capability: filesystem.read
    kind: read
    pin: sha256:8689f8780910b9894360b37529b319dcdaed9f47066325cae314bb55f2056ff5
    schema: *only_path
    targets: *path
  list_directory:
    capability: filesystem.read
    kind: read
    pin: sha256:eea65d6b763205ac4f8fefd64df128a100ca085e67ee9f17735092c9ed0a0b47
    schema: *only_path
    targets: *path
  list_directory_with_sizes:
    capability: filesystem.read
    kind: read
    pin: sha256:778e5f8d26f3fed1de036ce811d84defa8c343d33a11d17395e0219a0de898b6
    schema:
      type: object
      properties:
        path: { type: string }
        sortBy: { enum: [name, size], default: name }
      required: [path]
    targets: *path
  directory_tree:
    # This and search_files show the names in every folder below, also in classified ones.
    capability: filesystem.search
    kind: read
    pin: sha256:155003180aba215ba0a45494e02e06ddd2fe55793314fc56cf8356f0bd5716ea
    schema:
      type: object
      properties:
        path: { type: string }
        excludePatterns: &globs { type: array, items: { type: string, maxLength: 200 }, maxItems: 50 }
      required: [path]
    targets: *path
  search_files:
    capability: filesystem.search
    kind: read
    pin: sha256:bf42b817410f76ffd2c3a482482e0187592c9df6cf6140cb6c72fcd6ecb4b2fc
    schema:
      type: object
      properties:
        path: { type: string }
        pattern: { type: string, maxLength: 200 }
        excludePatterns: *globs
      required: [path, pattern]
    targets: *path
  create_directory:
    capability: filesystem.write
    kind: write
    pin: sha256:5aba8f7ea86c29a7d91695db29f178f88a40baa2c0e821ba5c6741300bbd3ab3
    schema: *only_path
    targets: *path
  write_file:
    capability: filesystem.write
    kind: write
    pin: sha256:6d6a223b02932ce8f1b0bf147c7bde26dd750e394ce7359fada28d84ae7ad22e
    schema:
      type: object
      properties:
        path: { type: string }
        content: { type: string }
      required: [path, content]
    targets: *path
  edit_file:
    # It answers with a diff, so whoever may edit a file can read it.
    capability: filesystem.write
    kind: write
    dedupe: 60s
    pin: sha256:8bcc0386928f2451c2f94870b90ba2684a2639f4361bdcc3dfa05ffff7bab37e
    schema:
      type: object
      properties:
        path: { type: string }
        edits:
          type: array
          items:
            type: object
            properties:
              oldText: { type: string }
              newText: { type: string }
            required: [oldText, newText]
        dryRun: { type: boolean, default: false }
      required: [path, edits]
    targets: *path
  move_file:
    # Its own capability: a file moved out of a classified folder is classified no longer.
    capability: filesystem.move
    kind: destructive
    dedupe: 60s
    pin: sha256:84d1753d894925c8b7240967e6da5352610dd510808c524f915e1dc9dc24d300
    schema:
      type: object
      properties:
        source: { type: string }
        destination: { type: string }
      required: [source, destination]
    targets: [{ type: file, from: /source }, { type: file, from: /destination }]
