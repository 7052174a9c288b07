// The service's HTTP API. A token is kept for the life of the tab, and is sent only in a header. Without one, the
// browser sends the cookie of a person who signed in.

const TOKEN = "octroi.token";

export const token = {
  get: (): string | null => sessionStorage.getItem(TOKEN),
  set: (secret: string): void => sessionStorage.setItem(TOKEN, secret),
  forget: (): void => sessionStorage.removeItem(TOKEN),
};

/** Emits `refused`, with the cause as its `detail`, when the service no longer accepts the token. */
export const access = new EventTarget();

export type Query = Record<string, string | null | undefined>;

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}

export function get<Answer>(path: string, query?: Query): Promise<Answer> {
  return send("GET", withQuery(path, query));
}

/** The request may or may not have taken effect. */
export class NoAnswer extends Error {}

/** A body that is a string is JSON already. */
export async function send<Answer>(method: string, path: string, body?: object | string): Promise<Answer> {
  const secret = token.get();
  const response = await fetch(path, {
    method,
    headers: {
      ...(secret && { authorization: `Bearer ${secret}` }),
      "octroi-console": "1",
      "content-type": "application/json",
    },
    body: typeof body === "object" ? JSON.stringify(body) : body,
    signal: AbortSignal.timeout(60_000),
  }).catch(() => {
    throw new NoAnswer("the service can't be reached");
  });
  const text = await response.text().catch(() => {
    throw new NoAnswer("the service's answer was cut off");
  });
  if (response.ok) return (text === "" ? undefined : parseExactly(text)) as Answer;
  const detail = response.headers.get("content-type")?.includes("problem+json")
    ? (JSON.parse(text) as { detail: string }).detail
    : `the answer was HTTP ${response.status}`;
  if (response.status === 401 && secret === token.get())
    access.dispatchEvent(new CustomEvent("refused", { detail }));
  throw response.status < 500 ? new Error(detail) : new NoAnswer(detail);
}

/** A number in a tool's result that a double would round. */
export class LongNumber {
  constructor(readonly digits: string) {}

  toJSON(): unknown {
    return (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(this.digits);
  }
}

function parseExactly(text: string): unknown {
  if (!/[:,[]-?(?:[\d.]{16}|[\d.]{1,15}[eE])/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_name, value: unknown, context?: { source: string }) =>
    typeof value === "number" && context && context.source !== String(value)
      ? new LongNumber(context.source)
      : value,
  );
}

/** The service's error messages are not full sentences. */
export function sentence(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`;
}
