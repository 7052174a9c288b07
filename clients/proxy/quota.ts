// What one user's traffic with one server may take of the proxy. docs/getting-started/proxy.md states each limit.
const MIB = 1024 * 1024;
const USER_MIB = 32;
const SERVER_MIB = 64;
/** A user who holds less is served even if others have filled the server's quota. */
const ASSURED_BYTES = MIB;
/** Work that has begun may go this far past a quota, so that it can finish. */
const SPARE_BYTES = 16 * MIB;
const USER_MIB_PER_SECOND = 1;
const SERVER_MIB_PER_SECOND = 4;
/** A burst may use the rate of this much time at once. */
const BURST_MS = 4000;
const REPORT_EVERY_MS = 10_000;

/** What a request counts as beyond its text, for its connections and a small reply. */
export const REQUEST_BYTES = 64 * 1024;

/** One user's messages past this size are taken one at a time. */
export const LARGE_BYTES = 256 * 1024;

/** The quota of all users of a server, or of one of them. */
export class Quota {
  #held = 0;
  /** For each kind of message, the time by which its rate will have paid for those so far. */
  readonly #paidUntil = new Map<string, number>();
  #reportedAt = -Infinity;
  readonly #lastTurn = { client: Promise.resolve(), server: Promise.resolve() };

  constructor(
    private readonly report?: (message: string) => void,
    readonly server?: Quota,
  ) {}

  get isUnused(): boolean {
    return this.#held === 0;
  }

  /** Counts the bytes until the returned function is first called. */
  hold(bytes: number): () => void {
    const releaseServer = this.server?.hold(bytes);
    this.#held += bytes;
    return () => {
      releaseServer?.();
      this.#held -= bytes;
      bytes = 0;
    };
  }

  /** Why no more work is taken, if that is so. */
  excess(work: "new" | "begun" = "new"): string | undefined {
    const spare = work === "new" ? 0 : SPARE_BYTES;
    const full = (mib: number, whose: string) =>
      `The proxy holds its limit of ${mib} MiB of unanswered requests and unread messages for ${whose}`;
    if (this.#held >= USER_MIB * MIB + spare) return full(USER_MIB, "this user");
    const isServerFull = this.server && this.server.#held >= SERVER_MIB * MIB + spare;
    return isServerFull && this.#held >= ASSURED_BYTES ? full(SERVER_MIB, "this server") : undefined;
  }

  /** Counts what the server sends unasked against the rate for its `kind`. Returns why it must be dropped, if it must. */
  charge(kind: string, bytes: number): string | undefined {
    const rates = new Map<Quota, number>([[this, USER_MIB_PER_SECOND]]);
    if (this.server) rates.set(this.server, SERVER_MIB_PER_SECOND);
    const now = performance.now();
    const paidUntil = (quota: Quota) => Math.max(quota.#paidUntil.get(kind) ?? 0, now);
    const [, exceeded] = [...rates].find(([quota]) => paidUntil(quota) > now + BURST_MS) ?? [];
    const cause = exceeded ? `The server sends more than ${exceeded} MiB of it a second` : this.excess();
    if (cause) return (this.server ?? this).#drop(`${kind} is dropped. ${cause}`);
    for (const [quota, rate] of rates)
      quota.#paidUntil.set(kind, paidUntil(quota) + (1000 * bytes) / (rate * MIB));
    return undefined;
  }

  /** Waits for the turn to take in a large message, and resolves to the function that ends it. */
  takeTurn(from: "client" | "server"): Promise<() => void> {
    const earlier = this.#lastTurn[from];
    return new Promise((start) => {
      this.#lastTurn[from] = new Promise((end) => void earlier.then(() => start(end)));
    });
  }

  #drop(message: string): string {
    if (performance.now() - this.#reportedAt < REPORT_EVERY_MS) return message;
    this.#reportedAt = performance.now();
    this.report?.(message);
    return message;
  }
}
