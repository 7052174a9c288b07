-- The search index, which a background job derives from the record. docs/record.md explains it.
-- This reads no row and locks no table of the record, so running replicas go on deciding.
-- `day` and `start` are milliseconds since 1970.

-- The days that may hold rows which are not indexed yet. A day can be listed many times.
CREATE TABLE octroi.open_days (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  day bigint NOT NULL,
  opened_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON octroi.open_days (day);

INSERT INTO octroi.open_days (day, opened_at)
SELECT (day - date '1970-01-01') * 86400000::bigint, '-infinity' FROM (
  SELECT to_date(right(inhrelid::regclass::text, 8), 'YYYYMMDD') FROM pg_inherits
  WHERE inhparent = 'octroi.records'::regclass AND inhrelid::regclass::text ~ '_\d{8}$'
  UNION SELECT current_date
) days (day);

-- Every writer calls `open_day` in the commit that starts a chain, so no chain can escape the index.
CREATE OR REPLACE FUNCTION octroi.open_day(day date) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  parent text;
  part text;
BEGIN
  INSERT INTO octroi.open_days (day) VALUES ((open_day.day - date '1970-01-01') * 86400000::bigint);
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

-- Consecutive rows of one chain.
CREATE TABLE octroi.segments (
  day bigint,
  chain uuid,
  after_seq bigint NOT NULL,
  last_seq bigint,
  least_id uuid NOT NULL,
  greatest_id uuid NOT NULL,
  -- A Bloom filter of what its decisions are searched by. NULL after an erasure, until it is made again.
  terms bytea,
  -- Whether an allowed call lacked its outcome a minute later. NULL until that is checked.
  unfinished boolean,
  PRIMARY KEY (day, chain, last_seq)
);
ALTER TABLE octroi.segments ALTER terms SET STORAGE MAIN;
CREATE INDEX ON octroi.segments (greatest_id, least_id);
CREATE INDEX ON octroi.segments (least_id, greatest_id);
CREATE INDEX ON octroi.segments (greatest_id) WHERE terms IS NULL OR unfinished IS NULL;

-- The days on which a decision has a follow-up row, other than its own day and the next.
CREATE TABLE octroi.late_rows (
  decision uuid,
  day bigint,
  PRIMARY KEY (decision, day)
);

-- A bound reader steps down to this role. These two tables name no tenant.
GRANT SELECT ON octroi.open_days, octroi.late_rows TO pg_database_owner;

-- How many of the segments' decisions fall in each minute and each half hour. Only denials have a tool and a reason.
CREATE TABLE octroi.totals (
  width integer,
  start bigint,
  -- A digest of the next six columns, which may be NULL or too long for an index.
  key text COLLATE "C",
  tenant text COLLATE "C",
  server text COLLATE "C",
  kind text COLLATE "C",
  allow boolean,
  tool text COLLATE "C",
  reason text COLLATE "C",
  count bigint NOT NULL,
  PRIMARY KEY (width, start, key)
);

-- A subquery in a policy would lock every day's partition. This is planned for one id, and locks one.
CREATE FUNCTION octroi.is_visible(row_id uuid) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
  RETURN EXISTS (SELECT FROM octroi.records WHERE id = row_id);
END $$;

-- The rest of this migration. Each statement locks a table of the record, so the service runs them one at a time,
-- when it can without delaying decisions. Replicas from before this migration search with these indexes.
CREATE FUNCTION octroi.deferred_changes(keep_indexes boolean) RETURNS SETOF text LANGUAGE sql STABLE AS $$
  SELECT 'ALTER POLICY read_in_scope ON octroi.payloads USING ('
    'coalesce(octroi.bound(''tenant''), octroi.bound(''server'')) IS NULL OR octroi.is_visible(id))'
  WHERE NOT EXISTS (
    SELECT FROM pg_depend WHERE classid = 'pg_policy'::regclass AND refclassid = 'pg_proc'::regclass
      AND refobjid = 'octroi.is_visible'::regproc
  )
  UNION ALL
  SELECT 'DROP INDEX IF EXISTS ' || name
  FROM unnest('{tenant_,server_,subject_,agent_,session_,tool_,kind_,reason_,""}'::text[]) prefix,
    concat('octroi.records_', prefix, 'id_idx') name
  WHERE NOT keep_indexes AND to_regclass(name) IS NOT NULL
$$;

-- A new database has nobody to delay.
DO $$
DECLARE
  change text;
BEGIN
  IF EXISTS (SELECT FROM pg_inherits WHERE inhparent = 'octroi.records'::regclass) THEN RETURN; END IF;
  FOREACH change IN ARRAY ARRAY(SELECT octroi.deferred_changes(false)) LOOP
    EXECUTE change;
  END LOOP;
END $$;
