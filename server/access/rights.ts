import type { Actor } from "../audit/admin-events.js";
import { OctroiError } from "../errors.js";

export type Right =
  | "decide"
  | "publish"
  | "read"
  | "audit"
  | "review"
  | "approve"
  | "respond"
  | "scrape"
  | "administer";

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

export const ALL_RIGHTS = [...new Set(ROLE_NAMES.flatMap(rightsOf))];

/** An authenticated token or person, with its role and bindings. */
export interface Caller extends Actor {
  role: Role;
  server?: string;
  subject?: { id: string; roles: string[]; properties?: Record<string, string> };
  /** Present for a person whom the identity provider vouched for. `id` is then their session's. */
  signedIn?: true;
}

export function rightsOf(role: Role): readonly Right[] {
  return ROLES[role].rights;
}

/** The first of `callers` that has any one of `rights`. */
export function callerWithRight(callers: readonly Caller[], rights: readonly Right[]): Caller {
  const qualifies = (role: Role): boolean => rights.some((right) => rightsOf(role).includes(right));
  const caller = callers.find(({ role }) => qualifies(role));
  if (caller) return caller;
  const [needed, held] = [ROLE_NAMES.filter(qualifies), callers.map(({ role }) => role)];
  const what = callers[0]!.signedIn ? "a sign-in" : "a token";
  const message = `this needs ${what} with the role ${needed.join(" or ")}, not ${held.join(" or ")}`;
  throw new OctroiError("forbidden", message);
}

export interface Viewer extends Caller {
  /** A person who signed in to the console may have several. */
  roles: Role[];
  rights: Right[];
}

export function viewerOf(callers: readonly Caller[]): Viewer {
  const roles = callers.map(({ role }) => role);
  const subject = callers.find((caller) => caller.subject)?.subject;
  // A publisher has no tenant, but the same person reads the record within theirs.
  const tenant = roles.includes("admin") ? undefined : callers.find((caller) => caller.tenant)?.tenant;
  return { ...callers[0]!, tenant, subject, roles, rights: [...new Set(roles.flatMap(rightsOf))] };
}
