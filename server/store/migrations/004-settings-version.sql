-- The newest settings that a replica can read. One from before this column leaves it at 1.
ALTER TABLE octroi.replicas ADD COLUMN settings_version integer NOT NULL DEFAULT 1;
