grants:
  - id: postgres-read
    roles: [developer]
    capabilities: [postgres.read]
    # The two views let an agent learn the names of all tables and columns.
    tables: [public.*, information_schema.tables, information_schema.columns]

classification:
  - tables: [public.users]
    # The rest of this table stays open.
    columns: [public.customers.email]
    sensitivity: confidential
