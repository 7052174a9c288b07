-- Only replicas that know the database's schema may decide. From this schema on, each checks that for itself. One that
-- is still running from an earlier schema does not, so these changes stop it.

-- Its heartbeat fails, so it is not ready.
ALTER TABLE octroi.replicas DROP COLUMN settings_version;
ALTER TABLE octroi.replicas RENAME epoch TO reached_epoch;

-- Its backfill fails, so it indexes no payload that it might misread.
ALTER TABLE octroi.open_days RENAME opened_at TO listed_at;

-- It can't record a decision, a redemption or an admin event, so it makes none. It can still finish its running calls,
-- because `append` goes on taking the other rows.
ALTER FUNCTION octroi.append RENAME TO append_rows;
CREATE FUNCTION octroi.append(lines text, new_days date[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (
    SELECT FROM string_to_table(lines, E'\x1e') line
    WHERE split_part(line, E'\x1f', 4) IN ('decision', 'redemption', 'admin')
  ) THEN
    RAISE 'the database has a newer schema than this replica knows: upgrade Octroi';
  END IF;
  PERFORM octroi.append_rows(lines, new_days);
END $$;

-- As before, but it does not pay for that check.
CREATE OR REPLACE FUNCTION octroi.append_outcomes(decisions uuid[], since uuid, locks bigint[], lines text, new_days date[])
RETURNS SETOF uuid LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  -- At a stricter level, the look below would not see what the lock's last holder wrote.
  RETURN QUERY SELECT id FROM unnest(decisions, locks) wanted (id, lock)
    WHERE current_setting('transaction_isolation') <> 'read committed' OR NOT pg_try_advisory_xact_lock(lock);
  IF FOUND THEN RETURN; END IF;
  RETURN QUERY SELECT wanted FROM unnest(decisions) wanted WHERE since < octroi.recent_bound() OR EXISTS (
    SELECT FROM (
      SELECT type FROM octroi.records WHERE decision = wanted AND id >= octroi.recent_bound() OFFSET 0
    ) follow_up WHERE type IN ('redemption', 'outcome') OFFSET 0);
  IF FOUND THEN RETURN; END IF;
  PERFORM octroi.append_rows(lines, new_days);
END $$;
