// A user's own credential for the server: cached, and kept out of everything that the server sends back.
import { decodeJwt } from "jose";
import { createMemory, messageOf } from "../../typescript/src/guard/index.js";
import { DAY_MS } from "../../common/duration.js";
import type { User } from "../access.js";
import { exactJson } from "../exact-json.js";
import { NotSent } from "../not-sent.js";

const MAX_CACHED = 10_000;
const LONGEST_MARGIN_MS = 30_000;
/** A failure is kept for a moment, so that a burst of requests is not passed on to the issuer. */
const FAILURE_MS = 1000;
/** How many of a session's latest credentials are looked for in the server's messages. */
const MAX_REDACTED = 16;
/** A shorter one could not be told from ordinary text. */
const USABLE = /^[ -~]{8,16384}$/;
const REDACTED = "[credential]";

/** As in OAuth's token response, with the lifetime in seconds. */
export interface Issued {
  access_token: string;
  expires_in?: number;
}

export interface Issuer {
  /** Users with the same key get the same credential. */
  keyOf(user: User): string;
  /** Its errors are logged, so they must not quote a secret. */
  issue(user: User): Promise<Issued>;
}

/** The header or the variable that takes the credential, and the text before it. */
export interface Placement {
  name: string;
  prefix: string;
}

/** The credentials of all users of one server. */
export interface CredentialSource extends Placement {
  keyOf(user: User): string;
  get(user: User): Promise<string>;
  forget(user: User): void;
}

/** The credential of one session's user. */
export interface Credential extends Placement {
  /** Rejects with `NotSent` if the request must not go without one. */
  get(): Promise<string | undefined>;
  /** For one that the server has refused. Resolves to whether the request should be sent again. */
  replace(refused: string | undefined): Promise<boolean>;
  /** What the person can do about a 401. */
  cure?: string;
  redact: (text: string) => string;
  /** A server may echo its credential, in an error or in a dump of its environment. */
  redactMessage(message: unknown): unknown;
}

export interface SourceOptions extends Placement {
  /** For a credential that doesn't say when it expires. */
  lifetimeMs: number;
  onError(error: Error): void;
}

export function credentialSource(issuer: Issuer, options: SourceOptions): CredentialSource {
  const cache = createMemory<{ secret: Promise<string>; until: number }>(MAX_CACHED, DAY_MS);

  async function issue(user: User, entry: { until: number }): Promise<string> {
    const started = Date.now();
    try {
      const issued = await issuer.issue(user);
      const secret = issued.access_token;
      if (user.token && secret.includes(user.token)) throw new Error("it is the user's own token");
      entry.until = renewalTime(issued, started, options.lifetimeMs);
      return secret;
    } catch (error) {
      entry.until = Date.now() + FAILURE_MS;
      options.onError(
        new Error(`no credential for ${JSON.stringify(user.subject?.id)}: ${messageOf(error)}`),
      );
      throw new NotSent("Denied (no_credential): your own credential for this server could not be had");
    }
  }

  return {
    name: options.name,
    prefix: options.prefix,
    keyOf: (user) => issuer.keyOf(user),
    get(user) {
      const cached = cache.get(issuer.keyOf(user));
      if (cached && cached.until > Date.now()) return cached.secret;
      const entry = { until: Infinity } as NonNullable<typeof cached>;
      entry.secret = issue(user, entry);
      cache.set(issuer.keyOf(user), entry);
      return entry.secret;
    },
    forget: (user) => cache.delete(issuer.keyOf(user)),
  };
}

/** Shortly before it expires. Throws if it can't be used at all. */
export function renewalTime(issued: Issued, askedAt: number, defaultLifetimeMs: number): number {
  const { access_token: secret, expires_in: seconds } = issued;
  if (!USABLE.test(secret)) throw new Error("a credential must be one line of 8 to 16,384 ASCII characters");
  const lifetimeMs = seconds === undefined ? (lifetimeOf(secret) ?? defaultLifetimeMs) : seconds * 1000;
  return askedAt + lifetimeMs - Math.min(lifetimeMs / 10, LONGEST_MARGIN_MS);
}

function lifetimeOf(secret: string): number | undefined {
  try {
    const { exp } = decodeJwt(secret);
    return exp && exp * 1000 - Date.now();
  } catch {
    return undefined;
  }
}

export function sessionCredential(source: CredentialSource, user: () => User): Credential {
  return withRedaction({
    name: source.name,
    prefix: source.prefix,
    get: () => source.get(user()),
    replace() {
      source.forget(user());
      return Promise.resolve(false);
    },
  });
}

export function withRedaction(plain: Omit<Credential, "redact" | "redactMessage">): Credential {
  let used: string[] = [];
  const redact = (text: string) =>
    used.flatMap(spellings).reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return {
    ...plain,
    async get() {
      const secret = await plain.get();
      if (secret && !used.includes(secret)) used = [secret, ...used].slice(0, MAX_REDACTED);
      return secret;
    },
    redact,
    redactMessage(message) {
      if (used.length === 0) return message;
      const text = exactJson.stringify(message);
      const redacted = redact(text);
      return redacted === text ? message : exactJson.parse(redacted);
    },
  };
}

/** As it is, in a URL, in JSON, and in JSON that is itself a text in JSON. */
function spellings(secret: string): string[] {
  const escape = (text: string) => JSON.stringify(text).slice(1, -1);
  return [...new Set([escape(escape(secret)), escape(secret), encodeURIComponent(secret), secret])];
}

/** Reads OAuth's token response. Some providers send `expires_in` as text. */
export function readTokenResponse(text: string): Issued {
  try {
    const { access_token, expires_in } = JSON.parse(text) as Record<string, unknown>;
    const seconds = Number(expires_in ?? NaN);
    if (typeof access_token === "string")
      return { access_token, expires_in: seconds >= 0 ? seconds : undefined };
  } catch {
    // The parser's error would quote the text.
  }
  throw new Error("the answer is not JSON with an access_token");
}
