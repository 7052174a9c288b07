import type { Actor } from "../audit/admin-events.js";
import { OctroiError } from "../errors.js";

export type Right =
  "decide" | "publish" | "read" | "audit" | "review" | "approve" | "respond" | "scrape" | "administer";

export type Binding = "tenant" | "server" | "subject";

/** What each role may do, and what a token of it can be bound to. */
export const ROLES = {
  enforcer: { rights: ["decide"], bindings: ["tenant", "server", "subject"] },
  publisher: { rights: ["publish"], bindings: [] },
  auditor: { rights: ["read", "audit"], bindings: ["tenant", "server"] },
  approver: { rights: ["review", "approve"], bindings: ["tenant", "subject"] },
  responder: { rights: ["read", "respond"], bindings: ["tenant"] },
  metrics: { rights: ["scrape"], bindings: [] },
  admin: {
    rights: ["decide", "publish", "read", "audit", "review", "respond", "scrape", "administer"],
    bindings: [],
  },
} satisfies Record<string, { rights: Right[]; bindings: Binding[] }>;

export type Role = keyof typeof ROLES;

export const ROLE_NAMES = Object.keys(ROLES) as Role[];

/** An authenticated token, with its role and bindings. */
export interface Caller extends Actor {
  role: Role;
  server?: string;
  subject?: { id: string; roles: string[] };
}

export function rightsOf(role: Role): readonly Right[] {
  return ROLES[role].rights;
}

/** Passes if the caller has any one of `rights`. */
export function requireRight(caller: Caller, rights: readonly Right[]): void {
  const qualifies = (role: Role): boolean => rights.some((right) => rightsOf(role).includes(right));
  if (qualifies(caller.role)) return;
  const message = `this needs a token with the role ${ROLE_NAMES.filter(qualifies).join(" or ")}, not ${caller.role}`;
  throw new OctroiError("forbidden", "forbidden", message);
}
