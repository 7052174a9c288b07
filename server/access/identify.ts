import type { Environment, Resource, Subject } from "../call.js";
import { messageOf, OctroiError } from "../errors.js";
import type { ServiceReason } from "../reasons.js";
import type { VerifySubject } from "./issuers.js";
import type { Caller } from "./rights.js";

export interface IdentityRules {
  verifySubject: VerifySubject;
  requireToken: boolean;
}

/** The subject, tenant and server that a request claims. */
export interface Claimed {
  subject?: Subject;
  subjectToken?: string;
  resource?: Resource;
  environment?: Environment;
}

interface IdentityBase {
  environment?: Environment;
  verified: boolean;
}

/** A refusal has a subject too, under the token's tenant, so that it can be recorded. */
export type Identity =
  | (IdentityBase & { subject: Subject; refusal?: undefined })
  | (IdentityBase & { subject?: Subject; refusal: ServiceReason });

/** Determines a call's subject. The token's bindings replace what is claimed, which must not contradict them. */
export function identify(
  rules: IdentityRules,
  caller: Caller,
  claimed: Claimed,
  now: number,
): Identity | Promise<Identity> {
  const named = claimed.subject ?? (caller.subject && { id: caller.subject.id });
  if (claimed.subjectToken === undefined) {
    const verified = Boolean(caller.signedIn && caller.subject);
    const lacksToken = rules.requireToken && !verified;
    const refusal = lacksToken ? unauthenticated("this service requires a subjectToken") : undefined;
    return boundIdentity(caller, claimed, named, verified, refusal);
  }
  return rules.verifySubject(claimed.subjectToken, now).then(
    (subject) => {
      const disagree = differs(subject.id, claimed.subject?.id);
      const refusal = disagree ? unauthenticated("subject and subjectToken disagree") : undefined;
      return boundIdentity(caller, claimed, subject, true, refusal);
    },
    (error: unknown) => boundIdentity(caller, claimed, named, false, tokenRefusal(error)),
  );
}

function tokenRefusal(error: unknown): ServiceReason {
  return error instanceof OctroiError && error.kind === "unavailable"
    ? { code: "unavailable", message: error.message }
    : unauthenticated(`the subjectToken was refused: ${messageOf(error)}`);
}

function boundIdentity(
  caller: Caller,
  claimed: Claimed,
  subject: Subject | undefined,
  verified: boolean,
  refusal: ServiceReason | undefined,
): Identity {
  const environment =
    caller.server === undefined ? claimed.environment : { ...claimed.environment, server: caller.server };
  if (!subject)
    return { environment, verified, refusal: refusal ?? unauthenticated("the request names no subject") };
  refusal ??= contradiction(caller, subject, claimed);
  return { subject: withBinding(subject, caller), environment, verified, refusal };
}

/** For requests whose response has no way to say deny. */
export async function identifyOrThrow(
  ...asked: Parameters<typeof identify>
): Promise<Identity & { refusal?: undefined }> {
  const identity = await identify(...asked);
  if (!identity.refusal) return identity;
  const { code, message } = identity.refusal;
  if (code === "cross_tenant") throw new OctroiError(code, message);
  if (code === "unavailable") throw new OctroiError("provider_unavailable", message);
  throw new OctroiError("invalid_subject_token", message);
}

function withBinding(subject: Subject, { tenant, subject: bound }: Caller): Subject {
  // The subject's agent may hold this credential. Leaving a role out would escape a deny rule, so it names only itself.
  if (bound) return { ...bound, tenant, agent: subject.agent };
  return tenant === undefined ? subject : { ...subject, tenant };
}

function contradiction(
  caller: Caller,
  subject: Subject,
  { resource, environment }: Claimed,
): ServiceReason | undefined {
  if (differs(caller.tenant, subject.tenant) || differs(caller.tenant, resource?.tenant)) {
    return { code: "cross_tenant", message: "the caller is bound to another tenant" };
  }
  if (caller.subject && caller.tenant === undefined && subject.tenant !== undefined)
    return { code: "cross_tenant", message: "the caller is bound to a subject that is in no tenant" };
  if (differs(caller.server, environment?.server))
    return unauthenticated("the caller is bound to another server");
  if (differs(caller.subject?.id, subject.id))
    return unauthenticated("the caller is bound to another subject");
  const bound = caller.subject?.roles;
  if (bound && subject.roles?.some((role) => !bound.includes(role))) {
    return unauthenticated("the subject claims a role that the caller is not bound to");
  }
  return undefined;
}

function differs(known: string | undefined, claimed: string | undefined): boolean {
  return known !== undefined && claimed !== undefined && claimed !== known;
}

function unauthenticated(message: string): ServiceReason {
  return { code: "unauthenticated", message };
}
