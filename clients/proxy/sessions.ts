import { setTimeout as sleep } from "node:timers/promises";
import type { User } from "./access.js";
import type { Route } from "./bridge.js";
import { HttpError } from "./http-error.js";
import { Quota } from "./quota.js";
import { Session } from "./session.js";

const IDLE_MS = 30 * 60_000;
const SWEEP_MS = 60_000;
const DRAIN_POLL_MS = 50;

/** The number of sessions is limited, because each has its own connection to the server or its own process. */
export class Sessions {
  readonly #open = new Map<string, Session>();
  /** Sessions whose process may still run. Each keeps its place until it has closed, or a new session waits for it. */
  readonly #closing = new Map<Session, Promise<void>>();
  readonly #quota = new Quota((message) => this.route.guard.onError?.(message));
  readonly #quotas = new Map<string, Quota>();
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

  quotaOf({ key }: User): Quota {
    if (!this.#quotas.has(key)) this.#quotas.set(key, new Quota(undefined, this.#quota));
    return this.#quotas.get(key)!;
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
    const vacated =
      this.#makeRoom(this.limits.perUser, "one user", (session) => session.user.key === user.key) ??
      this.#makeRoom(this.limits.total, "this server", () => true);
    const session = new Session(this.route, user, this.quotaOf(user), vacated);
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
    const session = this.#open.get(id)!;
    const closed = session.close().finally(() => this.#closing.delete(session));
    this.#closing.set(session, closed);
    this.#open.delete(id);
  }

  /** Takes no more requests, gives those in flight `drainMs` to finish, and ends every session. */
  async close(drainMs: number): Promise<void> {
    this.#isDraining = true;
    const deadline = performance.now() + drainMs;
    while (this.inFlight > 0 && performance.now() < deadline) await sleep(DRAIN_POLL_MS);
    clearInterval(this.#sweeper);
    for (const id of this.#open.keys()) this.end(id);
    await Promise.all(this.#closing.values());
  }

  /** At the limit, takes the place of a closing session, or of the longest idle one, and returns that session's end. */
  #makeRoom(limit: number, whose: string, counts: (session: Session) => boolean): Promise<void> | undefined {
    const open = [...this.#open].filter(([, session]) => counts(session));
    const closing = [...this.#closing.keys()].filter(counts);
    if (open.length + closing.length < limit) return undefined;
    const [oldest] = open.filter(([, { isIdle }]) => isIdle).sort(([, a], [, b]) => a.lastUsed - b.lastUsed);
    const leaving = closing[0] ?? oldest?.[1];
    if (!leaving) throw new HttpError(429, `Too many sessions are open: ${whose} may have ${limit}`);
    if (closing.length === 0) this.end(oldest![0]);
    const closed = this.#closing.get(leaving);
    this.#closing.delete(leaving);
    return closed;
  }

  #sweep(): void {
    for (const [id, { isIdle, lastUsed }] of this.#open)
      if (isIdle && performance.now() - lastUsed > IDLE_MS) this.end(id);
    const inUse = new Set([...this.#open.values()].map(({ quota }) => quota));
    for (const [key, quota] of this.#quotas)
      if (quota.isUnused && !inUse.has(quota)) this.#quotas.delete(key);
  }
}
