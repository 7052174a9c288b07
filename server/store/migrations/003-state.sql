-- What decisions remember. `holder` is a digest of a tenant and a subject, and the other keys are digests
-- that include it, so a caller's text is never part of an index. Rows are swept after `expires_at`.

-- What an allowed call holds: an idempotency key, a dedupe window, a share of a budget.
CREATE TABLE octroi.claims (
  decision uuid PRIMARY KEY,
  fingerprint text NOT NULL,
  idempotency_key text UNIQUE,
  dedupe_until timestamptz,
  -- The client's attempt, for as long as it may be answered again.
  attempt text,
  usable_until timestamptz NOT NULL,
  finished boolean NOT NULL DEFAULT false,
  budget text,
  budget_ends_at timestamptz,
  amount numeric,
  -- NULL while a key waits for an outcome, which is for good unless an operator releases it.
  expires_at timestamptz
);
CREATE INDEX ON octroi.claims (fingerprint, dedupe_until) WHERE dedupe_until IS NOT NULL;
CREATE INDEX ON octroi.claims (attempt) WHERE attempt IS NOT NULL;
CREATE INDEX ON octroi.claims (expires_at);

CREATE TABLE octroi.budgets (
  budget text PRIMARY KEY,
  used numeric NOT NULL,
  expires_at timestamptz NOT NULL
);

CREATE TABLE octroi.labels (
  holder text NOT NULL,
  label text NOT NULL,
  expires_at timestamptz NOT NULL,
  PRIMARY KEY (holder, label)
);

CREATE TABLE octroi.approvals (
  id uuid PRIMARY KEY,
  holder text NOT NULL,
  fingerprint text NOT NULL,
  -- pending, approved, refused, spent or voided.
  status text NOT NULL,
  roles text[] NOT NULL,
  -- The decision that asked, and the call as an approver sees it, in JSON.
  decision uuid NOT NULL,
  call text NOT NULL,
  -- As on the record, for blocks to match.
  tenant text,
  server text,
  subject text,
  agent text,
  session text,
  tool text,
  kind text,
  decided_by text,
  decided_at timestamptz,
  created_at timestamptz NOT NULL,
  expires_at timestamptz NOT NULL,
  -- When the webhook is next due; NULL once it was delivered.
  announce_at timestamptz,
  announce_attempts integer NOT NULL DEFAULT 0
);
CREATE INDEX ON octroi.approvals (holder, fingerprint);
CREATE INDEX ON octroi.approvals (id) WHERE status = 'pending';
