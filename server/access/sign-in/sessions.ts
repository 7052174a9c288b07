// Who a session's secret stands for. A session is usable only for `recheck` after the provider last vouched for it.
import { OctroiError } from "../../errors.js";
import { withBackoff } from "../provider.js";
import type { Caller } from "../rights.js";
import { digestOf } from "../tokens.js";
import type { SignInParts } from "./parts.js";
import { callerOf, rolesOf } from "./person.js";
import { renew } from "./renewal.js";
import { sessionIdOf } from "./secret.js";
import { endSessions, findSession, type Session } from "./store.js";

interface Cached {
  session?: Session;
  renew(): Promise<void>;
}

/** This replica's copies of the sessions in use. It is emptied whenever an admin changes anything. */
export type SessionCache = Map<string, Promise<Cached>>;

export interface SessionAuthenticator {
  /** Resolves to one caller for each of the person's roles. */
  authenticate(secret: string): Promise<Caller[]>;
  /** A renewal spends the stored refresh token, so a replica that stopped before it saved the next would sign the person out. */
  finishRenewals(): Promise<void>;
}

function sessionEnded(): OctroiError {
  return new OctroiError("invalid_token", "the session has ended: sign in again");
}

export async function signOut(parts: SignInParts, secret: string): Promise<void> {
  const id = sessionIdOf(parts.key, secret);
  const session = id === undefined ? undefined : await findSession(parts.store.state, id);
  if (session?.digest !== digestOf(secret)) return;
  const { id: name, tenant } = session.person;
  await endSessions(parts, { id: session.id, name, tenant }, { id }, "signed out");
}

export function sessionAuthenticator(parts: SignInParts, cache: SessionCache): SessionAuthenticator {
  const { config, store, clock } = parts;
  const renewals = new Set<Promise<unknown>>();

  function startRenewal(session: Session): Promise<Session | undefined> {
    const renewal = renew(parts, session).finally(() => renewals.delete(renewal));
    renewals.add(renewal);
    return renewal;
  }

  async function finishRenewals(): Promise<void> {
    while (renewals.size > 0) await Promise.allSettled(renewals);
  }

  async function load(id: string): Promise<Cached> {
    const cached: Cached = {
      session: await findSession(store.state, id),
      renew: withBackoff(async () => void (cached.session &&= await startRenewal(cached.session))),
    };
    return cached;
  }

  function find(id: string): Promise<Cached> {
    if (!cache.has(id)) cache.set(id, load(id));
    return cache.get(id)!.catch((error: unknown) => {
      cache.delete(id);
      throw error;
    });
  }

  async function authenticate(secret: string): Promise<Caller[]> {
    const id = sessionIdOf(parts.key, secret);
    const cached = id === undefined ? undefined : await find(id);
    if (cached?.session?.digest !== digestOf(secret) || cached.session.expiresAt.getTime() <= clock())
      throw sessionEnded();
    const age = (): number => clock() - (cached.session?.confirmedAt.getTime() ?? Infinity);
    // The first renewal may only find that another replica made one, which is too old by now as well.
    if (age() >= config.recheck) await cached.renew();
    if (age() >= config.recheck) await cached.renew();
    // A session in steady use is renewed early, so that its calls never wait for the provider.
    if (age() >= config.recheck / 2 && cached.session?.refresh) cached.renew().catch(() => {});
    const { session } = cached;
    if (!session) throw sessionEnded();
    return rolesOf(config, session.person, session.role).map((role) =>
      callerOf(session.id, session.person, role),
    );
  }

  return { authenticate, finishRenewals };
}
