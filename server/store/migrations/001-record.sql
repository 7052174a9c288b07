-- The record. Rows are only appended, and docs/record.md describes their format.

-- Text columns sort by bytes: it is faster, and a locale upgrade can't disorder their indexes.
CREATE TABLE octroi.records (
  id uuid PRIMARY KEY,
  chain uuid NOT NULL,
  seq bigint NOT NULL,
  type text COLLATE "C" NOT NULL,
  decision uuid,
  tenant text COLLATE "C",
  server text COLLATE "C",
  subject text COLLATE "C",
  agent text COLLATE "C",
  session text COLLATE "C",
  tool text COLLATE "C",
  kind text COLLATE "C",
  allow boolean,
  reason text COLLATE "C",
  revision text COLLATE "C",
  body text NOT NULL,
  payload_digest bytea,
  hash bytea NOT NULL,
  seal text
) PARTITION BY RANGE (id);

-- JSON as text: jsonb refuses a NUL or a lone surrogate, and would not keep the bytes that were hashed.
CREATE TABLE octroi.payloads (
  id uuid PRIMARY KEY,
  content text NOT NULL
) PARTITION BY RANGE (id);

-- Every index slows the commit, so each leaves out the rows that a plain walk by id finds at once.
CREATE INDEX ON octroi.records (chain, seq);
CREATE INDEX ON octroi.records (decision) WHERE decision IS NOT NULL;
CREATE INDEX ON octroi.records (type, id) WHERE type NOT IN ('decision', 'outcome');
CREATE INDEX ON octroi.records (tenant, id) WHERE type = 'decision' AND tenant IS NOT NULL;
CREATE INDEX ON octroi.records (server, id) WHERE type = 'decision' AND server IS NOT NULL;
CREATE INDEX ON octroi.records (subject, id) WHERE type = 'decision' AND subject IS NOT NULL;
CREATE INDEX ON octroi.records (agent, id) WHERE type = 'decision' AND agent IS NOT NULL;
CREATE INDEX ON octroi.records (session, id) WHERE type = 'decision' AND session IS NOT NULL;
CREATE INDEX ON octroi.records (tool, id) WHERE type = 'decision' AND tool IS NOT NULL;
CREATE INDEX ON octroi.records (kind, id) WHERE type = 'decision' AND kind <> 'read';
CREATE INDEX ON octroi.records (reason, id) WHERE type = 'decision' AND reason <> 'granted';
CREATE INDEX ON octroi.records (id) WHERE type = 'decision' AND NOT allow;

-- The least UUIDv7 of a UTC day.
CREATE FUNCTION octroi.first_id(day date) RETURNS uuid LANGUAGE sql IMMUTABLE
RETURN rpad(lpad(to_hex((day - date '1970-01-01') * 86400000::bigint), 12, '0'), 32, '0')::uuid;

-- Makes a day's partitions. It runs as the owner, so that the service's own role needs no right to create.
CREATE FUNCTION octroi.open_day(day date) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  parent text;
  part text;
BEGIN
  FOREACH parent IN ARRAY ARRAY['records', 'payloads'] LOOP
    part := parent || to_char(day, '_YYYYMMDD');
    CONTINUE WHEN to_regclass('octroi.' || part) IS NOT NULL;
    PERFORM pg_advisory_xact_lock(hashtext('octroi.open_day'));
    CONTINUE WHEN EXISTS (SELECT FROM pg_tables WHERE schemaname = 'octroi' AND tablename = part);
    -- Attaching, unlike CREATE TABLE ... PARTITION OF, does not wait for readers or stop writers.
    EXECUTE format('CREATE TABLE octroi.%I (LIKE octroi.%I)', part, parent);
    EXECUTE format('ALTER TABLE octroi.%I ATTACH PARTITION octroi.%I FOR VALUES FROM (%L) TO (%L)',
      parent, part, octroi.first_id(day), octroi.first_id(day + 1));
  END LOOP;
END $$;
REVOKE ALL ON FUNCTION octroi.open_day FROM PUBLIC;

-- Appends rows parted by U+001E, whose fields are parted by U+001F. An empty field is NULL.
-- A function keeps its plan without a prepared statement, which a connection pooler would lose.
CREATE FUNCTION octroi.append(lines text, new_days date[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  day date;
BEGIN
  IF current_setting('synchronous_commit') = 'off' THEN
    SET LOCAL synchronous_commit = on;
  END IF;
  FOREACH day IN ARRAY new_days LOOP
    PERFORM octroi.open_day(day);
  END LOOP;
  WITH line AS MATERIALIZED (
    SELECT string_to_array(text, E'\x1f', '') AS f FROM string_to_table(lines, E'\x1e') AS text
  ), payload AS (
    INSERT INTO octroi.payloads SELECT f[1]::uuid, f[20] FROM line WHERE f[20] IS NOT NULL
  )
  INSERT INTO octroi.records
  SELECT f[1]::uuid, f[2]::uuid, f[3]::bigint, f[4], f[5]::uuid, f[6], f[7], f[8], f[9], f[10], f[11], f[12],
    f[13]::boolean, f[14], f[15], f[16], decode(f[17], 'hex'), decode(f[18], 'hex'), f[19]
  FROM line;
END $$;

-- Appends outcomes, or else returns the decisions that stand in the way: those that were redeemed or completed, or
-- whose lock is taken. It never waits. The settings keep a new day's missing statistics from spoiling the plan.
CREATE FUNCTION octroi.append_outcomes(decisions uuid[], since uuid, locks bigint[], lines text, new_days date[])
RETURNS SETOF uuid LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
  -- At a stricter level, the look below would not see what the lock's last holder wrote.
  RETURN QUERY SELECT id FROM unnest(decisions, locks) wanted (id, lock)
    WHERE current_setting('transaction_isolation') <> 'read committed' OR NOT pg_try_advisory_xact_lock(lock);
  IF FOUND THEN RETURN; END IF;
  -- Planned at each call, so that old days cost nothing.
  RETURN QUERY EXECUTE $sql$
    SELECT wanted FROM unnest($1) wanted,
      LATERAL (SELECT type FROM octroi.records WHERE decision = wanted AND id >= $2 OFFSET 0) sequel
    WHERE type IN ('redemption', 'outcome')
  $sql$ USING decisions, since;
  IF FOUND THEN RETURN; END IF;
  PERFORM octroi.append(lines, new_days);
END $$;

-- Row-level security. A transaction that is confined to a tenant or a server sees no other's rows.
ALTER TABLE octroi.records ENABLE ROW LEVEL SECURITY;
ALTER TABLE octroi.payloads ENABLE ROW LEVEL SECURITY;

CREATE FUNCTION octroi.bound(facet text) RETURNS text LANGUAGE sql STABLE
RETURN nullif(current_setting('octroi.' || facet, true), '');

CREATE POLICY read_in_scope ON octroi.records FOR SELECT USING (
  (octroi.bound('tenant') IS NULL OR tenant = octroi.bound('tenant'))
  AND (octroi.bound('server') IS NULL OR server = octroi.bound('server'))
);
-- Unlike EXISTS, this is never planned as a scan of all the reader's rows.
CREATE POLICY read_in_scope ON octroi.payloads FOR SELECT USING (
  coalesce(octroi.bound('tenant'), octroi.bound('server')) IS NULL
  OR (SELECT true FROM octroi.records WHERE records.id = payloads.id)
);
CREATE POLICY append ON octroi.records FOR INSERT WITH CHECK (true);
CREATE POLICY append ON octroi.payloads FOR INSERT WITH CHECK (true);

-- A superuser or the tables' owner is exempt from the policies, so it steps down to a role that is not.
-- `pg_database_owner` is built in: using it, Octroi needs no right to create roles.
GRANT USAGE ON SCHEMA octroi TO pg_database_owner;
GRANT SELECT ON octroi.records, octroi.payloads TO pg_database_owner;

-- An owner who does not own the database can't step down, and submits to the policies instead.
DO $$ BEGIN
  IF NOT pg_has_role('pg_database_owner', 'MEMBER') THEN
    ALTER TABLE octroi.records FORCE ROW LEVEL SECURITY;
    ALTER TABLE octroi.payloads FORCE ROW LEVEL SECURITY;
    CREATE POLICY erase ON octroi.payloads FOR DELETE USING (true);
  END IF;
END $$;

CREATE FUNCTION octroi.confine(tenant text, server text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('octroi.tenant', coalesce(tenant, ''), true), set_config('octroi.server', coalesce(server, ''), true);
  IF NOT row_security_active('octroi.records') THEN
    SET LOCAL ROLE pg_database_owner;
  END IF;
END $$;
