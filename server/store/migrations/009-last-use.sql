-- When a replica last took the token or the session. Each replica saves this once a minute.
ALTER TABLE octroi.tokens ADD COLUMN last_used_at timestamptz;
ALTER TABLE octroi.sessions ADD COLUMN last_used_at timestamptz;
