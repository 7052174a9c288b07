-- The filters of earlier schemas hold no globs, spelled paths or grants, so they would hide rows from a search. A segment
-- with no filter is read by every search, until the index's job has made one again. The column has a new name, so that
-- a replica from an earlier schema can't fill it.
ALTER TABLE octroi.segments DROP COLUMN terms, ADD COLUMN bloom bytea;
ALTER TABLE octroi.segments ALTER bloom SET STORAGE MAIN;
CREATE INDEX ON octroi.segments (greatest_id) WHERE bloom IS NULL OR unfinished IS NULL;
