// Asking the provider whether it still vouches for a session's person.
import { setTimeout as sleep } from "node:timers/promises";
import { OctroiError } from "../../errors.js";
import { providerDown } from "../provider.js";
import type { SignInParts } from "./parts.js";
import { personOf, rolesOf } from "./person.js";
import { seal, unseal } from "./seal.js";
import { endSessions, findSession, leaseRenewal, saveRenewal, type Session } from "./store.js";

/** Longer than the provider can take. A replica that dies while it renews delays the next try by this much. */
const LEASE_MS = 35_000;
const WAIT_MS = 4000;
const POLL_MS = 50;

export function sealRefreshToken({ key }: SignInParts, token: string, expiresAt: Date): Promise<string> {
  return seal(key, "refresh token", token, expiresAt.getTime());
}

/**
 * Resolves to the renewed session, or to nothing if it has ended. One replica renews at a time, because a provider
 * that sees a refresh token twice takes it for stolen and signs the person out.
 */
export async function renew(parts: SignInParts, session: Session): Promise<Session | undefined> {
  const db = parts.store.state;
  for (const started = performance.now(); performance.now() - started < WAIT_MS; await sleep(POLL_MS)) {
    const leased = await leaseRenewal(db, session, LEASE_MS);
    if (leased) return confirm(parts, leased);
    const current = await findSession(db, session.id);
    if (current?.confirmedAt.getTime() !== session.confirmedAt.getTime()) return current;
  }
  throw providerDown("the identity provider is slow", new Error("another replica is waiting for it"));
}

async function confirm(parts: SignInParts, session: Session): Promise<Session | undefined> {
  const { config, provider, key, clock, store } = parts;
  const askedAt = clock();
  const end = async (cause: string): Promise<undefined> =>
    void (await endSessions(parts, { id: session.id, name: session.person.id }, { id: session.id }, cause));
  try {
    const token = session.refresh && (await unseal<string>(key, "refresh token", session.refresh, askedAt));
    if (!token) return await end("the provider gave no refresh token");
    const grant = await provider.refresh(token);
    if (grant.refreshToken) {
      // The old token may be spent now, so the new one is saved before anything else can fail.
      session.refresh = await sealRefreshToken(parts, grant.refreshToken, session.expiresAt);
      await saveRenewal(store.state, session, false);
    }
    const claims = await grant.claims();
    const person = claims ? personOf(config, claims) : session.person;
    if (person.id !== session.person.id) return await end("the person's id has changed");
    rolesOf(config, person, session.role);
    return Object.assign(session, { person, confirmedAt: new Date(askedAt) });
  } catch (error) {
    if (error instanceof OctroiError && error.code === "sign_in_refused") return await end(error.message);
    throw error;
  } finally {
    await saveRenewal(store.state, session, true);
  }
}
