import type { Route } from "./bridge.js";
import { HttpError } from "./http-error.js";
import { Session } from "./session.js";

const IDLE_MS = 30 * 60_000;
const SWEEP_MS = 60_000;

export interface SessionLimits {
  total: number;
  perUser: number;
}

/** The number of sessions is limited, because each has its own connection to the server or its own process. */
export class Sessions {
  readonly #open = new Map<string, Session>();
  readonly #closing = new Set<Promise<void>>();
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS).unref();

  constructor(
    private readonly route: Route,
    private readonly limits: SessionLimits,
  ) {}

  /** Another user's session counts as not found. */
  find(id: string, owner: string): Session | undefined {
    const session = this.#open.get(id);
    if (session?.owner !== owner) return undefined;
    session.lastUsed = performance.now();
    return session;
  }

  start(id: string, owner: string): Session {
    this.#makeRoom(this.limits.perUser, (session) => session.owner === owner);
    this.#makeRoom(this.limits.total, () => true);
    const session = new Session(this.route, owner);
    this.#open.set(id, session);
    void session.lost.then((cause) => {
      if (this.#open.get(id) !== session) return;
      this.route.guard.onError?.(cause);
      this.end(id);
    });
    return session;
  }

  end(id: string): void {
    const closing = this.#open
      .get(id)!
      .close()
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
    this.#open.delete(id);
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    for (const id of this.#open.keys()) this.end(id);
    await Promise.all(this.#closing);
  }

  #makeRoom(limit: number, counts: (session: Session) => boolean): void {
    const counted = [...this.#open].filter(([, session]) => counts(session));
    if (counted.length < limit) return;
    const [oldest] = counted
      .filter(([, { isIdle }]) => isIdle)
      .sort(([, a], [, b]) => a.lastUsed - b.lastUsed);
    if (!oldest) throw new HttpError(429, "Too many sessions are open");
    this.end(oldest[0]);
  }

  #sweep(): void {
    for (const [id, { isIdle, lastUsed }] of this.#open)
      if (isIdle && performance.now() - lastUsed > IDLE_MS) this.end(id);
  }
}
