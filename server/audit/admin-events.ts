import { columnText, type Row } from "./row.js";

/** Who did something: a token, or the service itself at its start. */
export interface Actor {
  id: string;
  name?: string;
  tenant?: string;
}

export interface AdminEvent {
  /** Such as `bundle.push` or `token.revoke`. */
  name: string;
  by: Actor;
  /** Whose auditors see it; by default the actor's tenant. */
  tenant?: string;
  decision?: string;
  revision?: string;
  details?: object;
}

export function actorName({ id, name }: Actor): string {
  return name ?? id;
}

export function adminEventRow(
  id: string,
  { name, by, tenant = by.tenant, decision, revision, details }: AdminEvent,
): Row {
  return {
    id,
    type: "admin",
    decision,
    facets: { tenant: columnText(tenant) },
    reason: name,
    revision: columnText(revision),
    body: JSON.stringify({ caller: { id: by.id, name: by.name }, details }),
  };
}
