# @modelcontextprotocol/server-memory 2026.8.31, read from its listing and its source.
# The graph has no targets and no tenants, so a grant covers all of it. Run one server for each group that may share one.
# What one agent stores, another reads later. So reads are labelled untrusted, and a write may hold no secret.
owner: platform-team
resources:
  # The whole graph again.
  memory://knowledge-graph: { capability: memory.read, kind: read, labels: [untrusted] }
tools:
  read_graph:
    capability: memory.read
    labels: [untrusted]
    kind: read
    pin: sha256:e580e453937d94add3638e826755084aab716667d4dab13069cef8bab3ebc858
  search_nodes:
    capability: memory.read
    labels: [untrusted]
    kind: read
    pin: sha256:696616c8cf7e7f50dc5bd9257ffbbd4a36e0fc1dcb9bd52f8be2536a1aa1753f
    schema:
      type: object
      properties:
        query: &text { type: string, maxLength: 10000 }
      required: [query]
  open_nodes:
    capability: memory.read
    labels: [untrusted]
    kind: read
    pin: sha256:69e1e6b4fed52caa10d483bac03d059147a46550a6d4546f24fa34b58bc5c571
    schema:
      type: object
      properties:
        names: &texts { type: array, items: *text, maxItems: 100 }
      required: [names]
  # octroi-accept free_text: it goes only into the graph
  create_entities:
    capability: memory.write
    screen_arguments: true
    kind: write
    pin: sha256:94f6c13ba45d51e9b6ca98409320410a3b634dc87fffca433bc13f6290caf1da
    schema:
      type: object
      properties:
        entities:
          type: array
          maxItems: 100
          items:
            type: object
            properties: { name: *text, entityType: *text, observations: *texts }
            required: [name, entityType, observations]
      required: [entities]
  # octroi-accept free_text: it goes only into the graph
  create_relations:
    capability: memory.write
    screen_arguments: true
    kind: write
    pin: sha256:15f9c618be8251e3142afe6c4e5c33ffe9cadb84420e1bebab530eded0fa7b72
    schema: &relations
      type: object
      properties:
        relations:
          type: array
          maxItems: 100
          items:
            type: object
            properties: { from: *text, to: *text, relationType: *text }
            required: [from, to, relationType]
      required: [relations]
  # octroi-accept free_text: it goes only into the graph
  add_observations:
    capability: memory.write
    screen_arguments: true
    kind: write
    pin: sha256:a4fc811fa5f7b42519682bfb3afa670e50e0ee45ea9ecdf2249c278759d5a8a6
    schema:
      type: object
      properties:
        observations:
          type: array
          maxItems: 100
          items:
            type: object
            properties: { entityName: *text, contents: *texts }
            required: [entityName, contents]
      required: [observations]
  delete_entities:
    capability: memory.delete
    kind: destructive
    pin: sha256:3770af47ff5b5376b71440e770e42dd503a57b861b010ff5d7c0f052598e120f
    schema:
      type: object
      properties:
        entityNames: *texts
      required: [entityNames]
  delete_observations:
    capability: memory.delete
    kind: destructive
    pin: sha256:aa57c47f3df2bdaffbbb23314d63bb88e649c8092fa053586dc3b663da1b7f91
    schema:
      type: object
      properties:
        deletions:
          type: array
          maxItems: 100
          items:
            type: object
            properties: { entityName: *text, observations: *texts }
            required: [entityName, observations]
      required: [deletions]
  delete_relations:
    capability: memory.delete
    kind: destructive
    pin: sha256:dfa68df4c53607c005dbfdf6ea72141425576bccf98ee989232ed6fec2419905
    schema: *relations
