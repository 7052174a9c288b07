// A person as the provider describes them, and what the configuration lets them do.
import { ROLE_ORDER } from "../../../clients/common/credentials.js";
import { messageOf, OctroiError } from "../../errors.js";
import type { JsonObject } from "../../json/value.js";
import { identifyingClaim, listClaim, propertiesOf } from "../claims.js";
import { type Binding, type Caller, type Role, ROLES } from "../rights.js";
import type { SignInConfiguration } from "./configuration.js";

export interface Person {
  id: string;
  groups: string[];
  /** The subject's roles, which grants and approvals name. */
  roles: string[];
  tenant?: string;
  properties?: Record<string, string>;
}

export function signInRefused(cause: string): OctroiError {
  return new OctroiError("sign_in_refused", cause);
}

export function personOf({ claims: names }: SignInConfiguration, claims: JsonObject): Person {
  function required(name: string): string {
    const value = identifyingClaim(claims, name);
    if (value === undefined) throw new Error(`it has no claim ${name}`);
    return value;
  }
  try {
    return {
      id: required(names.id),
      groups: listClaim(claims, names.groups, false),
      roles: listClaim(claims, names.roles ?? names.groups, false),
      // A person with no tenant would not be confined to any.
      tenant: names.tenant && required(names.tenant),
      properties: propertiesOf(claims, names.properties),
    };
  } catch (error) {
    throw signInRefused(`the provider's token was refused: ${messageOf(error)}`);
  }
}

/** The roles of a session: the one that it asked for or, in the console, all but the enforcer's. Never empty. */
export function rolesOf({ groups }: SignInConfiguration, person: Person, asked: Role | null): Role[] {
  const mapped = person.groups.flatMap((group) => (Object.hasOwn(groups, group) ? groups[group]! : []));
  const roles = ROLE_ORDER.filter(
    (role) => mapped.includes(role) && (asked ? role === asked : role !== "enforcer"),
  );
  if (roles.length > 0) return roles;
  const wanted = asked ? `the role ${asked}` : "a role in the console";
  throw signInRefused(
    `none of the groups of ${person.id} has ${wanted}: an admin maps groups in sign_in.groups`,
  );
}

/** The person in one role, bound as far as a token of that role can be. */
export function callerOf(sessionId: string, { id, roles, tenant, properties }: Person, role: Role): Caller {
  const bindings: readonly Binding[] = ROLES[role].bindings;
  return {
    id: sessionId,
    name: id,
    role,
    tenant: bindings.includes("tenant") ? tenant : undefined,
    subject: bindings.includes("subject") ? { id, roles, properties } : undefined,
    signedIn: true,
  };
}
