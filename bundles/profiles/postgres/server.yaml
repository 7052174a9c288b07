# @modelcontextprotocol/server-postgres 0.6.2, read from its listing and its source.
# Octroi judges the tables and columns that a statement names, and not what a view reaches. Give the database user no more than it needs.
# Left out: its resources, which give the columns of any table, granted or not.
owner: data-team
default_schema: public # Keep it equal to the database user's search_path.
tools:
  query:
    # The server's own read-only transaction ends at a COMMIT in the query. The target allows one statement.
    capability: postgres.read
    kind: read
    pin: sha256:d30b6fe5f5d87fbd23f935f9edf5161fabd7a277164b83b010ac58d995dd5245
    schema:
      type: object
      properties:
        sql: { type: string, maxLength: 20000 }
      required: [sql]
    targets: [{ type: sql, from: /sql }]
