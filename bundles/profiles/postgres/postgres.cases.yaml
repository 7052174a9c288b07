defaults:
  server: postgres
  subject: { id: u-17, roles: [developer] }
  enforce: true
cases:
  - name: a table is read
    tool: query
    arguments: { sql: "SELECT status, count(*) FROM orders GROUP BY 1" }
    expect: allow
  - name: the columns are listed
    tool: query
    arguments: { sql: SELECT column_name FROM information_schema.columns }
    expect: allow
  - name: COMMIT would end the server's read-only transaction
    tool: query
    arguments: { sql: COMMIT; DROP TABLE orders }
    expect: invalid_target
  - name: a write inside WITH is a write
    tool: query
    arguments: { sql: WITH gone AS (DELETE FROM orders RETURNING id) SELECT id FROM gone }
    expect: statement_denied
  - name: SET would outlast the call on a pooled connection
    tool: query
    arguments: { sql: SET search_path = hr }
    expect: statement_denied
  - name: a subquery's table counts
    tool: query
    arguments: { sql: SELECT (SELECT email FROM users LIMIT 1) FROM orders }
    expect: too_sensitive
  - name: the other columns of a table stay open
    tool: query
    arguments: { sql: "SELECT country, count(*) FROM customers GROUP BY 1" }
    expect: allow
  - name: a classified column is closed under another name
    tool: query
    arguments: { sql: SELECT email AS contact FROM customers }
    expect: too_sensitive
  - name: a whole row holds the classified column
    tool: query
    arguments: { sql: SELECT to_jsonb(c) FROM customers c }
    expect: too_sensitive
  - name: another schema is not granted
    tool: query
    arguments: { sql: SELECT * FROM hr.salaries }
    expect: no_grant
  - name: a bare name can be in the system catalog
    tool: query
    arguments: { sql: SELECT * FROM pg_shadow }
    expect: no_grant
  - name: a function does not read the server's disk
    tool: query
    arguments: { sql: SELECT pg_read_file('/etc/passwd') }
    expect: statement_denied
  - name: a function does not run SQL from a string
    tool: query
    arguments: { sql: "SELECT query_to_xml('TABLE users', true, true, '')" }
    expect: statement_denied
