-- People who signed in through the identity provider. They are not in octroi.tokens, so that a replica of an earlier
-- release, which would never ask the provider again, refuses them.
CREATE TABLE octroi.sessions (
  id uuid PRIMARY KEY,
  digest text NOT NULL UNIQUE,
  -- The role that `octroi login` asked for. Null in the console.
  role text,
  subject text NOT NULL,
  -- JSON: the person's id, groups, roles and tenant.
  person text NOT NULL,
  -- The provider's refresh token, encrypted.
  refresh text,
  created_at timestamptz NOT NULL,
  confirmed_at timestamptz NOT NULL,
  -- Until then, one replica is renewing it.
  leased_until timestamptz,
  expires_at timestamptz NOT NULL
);
