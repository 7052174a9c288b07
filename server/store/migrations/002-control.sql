-- What every replica keeps a copy of: tokens, bundles and blocks.

CREATE TABLE octroi.tokens (
  id uuid PRIMARY KEY,
  digest text NOT NULL UNIQUE,
  -- JSON: the role, the name and the bindings.
  holder text NOT NULL,
  created_at timestamptz NOT NULL,
  expires_at timestamptz,
  revoked_at timestamptz
);

CREATE TABLE octroi.bundles (
  revision text PRIMARY KEY,
  digest text NOT NULL,
  -- NULL once pruned. The row stays, so that the name keeps its meaning and a push can't bring it back in silence.
  archive bytea,
  key_id text NOT NULL,
  pushed_by text NOT NULL,
  pushed_at timestamptz NOT NULL
);

CREATE TABLE octroi.activations (
  id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
  revision text NOT NULL REFERENCES octroi.bundles,
  -- The activation that a rollback from this one returns to.
  behind integer REFERENCES octroi.activations,
  act text NOT NULL,
  made_by text NOT NULL,
  made_at timestamptz NOT NULL
);

CREATE TABLE octroi.blocks (
  id uuid PRIMARY KEY,
  tenant text,
  field text NOT NULL,
  value text NOT NULL,
  reason text NOT NULL,
  created_by text NOT NULL,
  created_at timestamptz NOT NULL,
  -- Its expiry, or the moment it was lifted.
  ends_at timestamptz
);

-- Each change to the tables above moves the epoch on.
CREATE TABLE octroi.control (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  epoch bigint NOT NULL DEFAULT 0,
  shadow text REFERENCES octroi.bundles
);
INSERT INTO octroi.control DEFAULT VALUES;

CREATE TABLE octroi.replicas (
  id uuid PRIMARY KEY,
  name text NOT NULL,
  epoch bigint NOT NULL,
  revision text,
  shadow text,
  seen_at timestamptz NOT NULL
);
