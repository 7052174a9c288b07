-- An approval may open a whole grant. Its status is then `lasting`, until it expires or becomes `ended` by a person,
-- `outdated` by a change of its grant, or `voided` by a block.
ALTER TABLE octroi.approvals
  ADD grant_digest text,
  -- What a block can name to end it, each as 'FIELD VALUE': the grant's tools, and the agents and sessions that used it.
  ADD reached text[],
  ADD ended_by text;
CREATE INDEX ON octroi.approvals (holder, grant_digest) WHERE status = 'lasting';

ALTER TABLE octroi.blocks ADD lifted_by text;
