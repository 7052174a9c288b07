defaults:
  server: memory
  subject: { id: u-17, roles: [developer] }
  enforce: true
cases:
  - name: the graph is searched
    tool: search_nodes
    arguments: { query: billing }
    expect: allow
  - name: a fact is stored
    tool: add_observations
    arguments: { observations: [{ entityName: billing, contents: [Runs at night] }] }
    expect: allow
  - name: deleting needs approval
    tool: delete_entities
    arguments: { entityNames: [billing] }
    expect: approval
  - name: a field that the server would ignore is refused
    tool: search_nodes
    arguments: { query: billing, tenant: acme }
    expect: invalid_arguments
  - name: the resource is the whole graph, and needs the same grant
    uri: memory://knowledge-graph
    subject: { id: u-18, roles: [guest] }
    expect: no_grant
