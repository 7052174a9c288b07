-- The least id that `append_outcomes` looks at. It is declared immutable so that the planner leaves older days out of
-- a plan that it keeps. A plan from an earlier day only looks further back.
CREATE FUNCTION octroi.recent_bound() RETURNS uuid LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN octroi.first_id(current_date - 2);
END $$;

-- As before, but its look-up is planned once. Decisions from before the bound are returned as standing in the way.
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
  PERFORM octroi.append(lines, new_days);
END $$;
