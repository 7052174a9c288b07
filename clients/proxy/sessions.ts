import { setTimeout as sleep } from "node:timers/promises";
import type { User } from "./access.js";
import type { Route } from "./bridge.js";
import { HttpError } from "./http-error.js";
import { Session } from "./session.js";

const IDLE_MS = 30 * 60_000;
const SWEEP_MS = 60_000;
const DRAIN_POLL_MS = 50;

/** The number of sessions is limited, because each has its own connection to the server or its own process. */
export class Sessions {
  readonly #open = new Map<string, Session>();
  readonly #closing = new Set<Promise<void>>();
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS).unref();
  #isDraining = false;

  constructor(
    private readonly route: Route,
    private readonly limits: { total: number; perUser: number },
  ) {}

  get size(): number {
    return this.#open.size;
  }

  get inFlight(): number {
    return [...this.#open.values()].reduce((sum, { inFlight }) => sum + inFlight, 0);
  }

  assertOpen(): void {
    if (this.#isDraining)
      throw new HttpError(503, "The proxy is shutting down", {
        headers: { "retry-after": "1", connection: "close" },
      });
  }

  /** Another user's session counts as not found. */
  find(id: string, user: User): Session | undefined {
    const session = this.#open.get(id);
    if (session?.user.key !== user.key) return undefined;
    session.user = user;
    session.lastUsed = performance.now();
    return session;
  }

  start(id: string, user: User): Session {
    this.#makeRoom(this.limits.perUser, (session) => session.user.key === user.key);
    this.#makeRoom(this.limits.total, () => true);
    const session = new Session(this.route, user);
    this.#open.set(id, session);
    void session.lost.then((cause) => {
      if (this.#open.get(id) !== session) return;
      this.route.guard.onError?.(cause);
      this.end(id);
    });
    return session;
  }

  /** For a revision without sessions. A user's requests share one, as long as they share a credential. */
  implicit(user: User): Session {
    // No header can hold a line break, so no client can name this session.
    const id = `\n${user.key}\n${this.route.credentials?.keyOf(user) ?? ""}`;
    return this.find(id, user) ?? this.start(id, user);
  }

  end(id: string): void {
    const closing = this.#open
      .get(id)!
      .close()
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
    this.#open.delete(id);
  }

  /** Takes no more requests, gives those in flight `drainMs` to finish, and ends every session. */
  async close(drainMs: number): Promise<void> {
    this.#isDraining = true;
    const deadline = performance.now() + drainMs;
    while (this.inFlight > 0 && performance.now() < deadline) await sleep(DRAIN_POLL_MS);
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
