/** The calls of DecisionService, each with its path over HTTP. */
export const HTTP_PATHS = {
  decide: "/v1/decide",
  decideBatch: "/v1/decide/batch",
  complete: "/v1/complete",
  completeBatch: "/v1/complete/batch",
  screen: "/v1/screen",
  filterTools: "/v1/tools/filter",
  listPaths: "/v1/paths",
  getSandbox: "/v1/sandbox",
  redeem: "/v1/redeem",
} as const;

export type Method = keyof typeof HTTP_PATHS;

/** One replica, over one protocol. */
export interface Transport {
  /** Sends a request, given as JSON text, and resolves to the unchecked answer. Rejects with a ServiceError. */
  call(method: Method, body: string, timeoutMs: number): Promise<unknown>;
  close(): void;
}

/** Each is PEM text. */
export interface TlsOptions {
  /** The authorities to trust, in place of the system's. */
  ca?: string | Buffer;
  /** The client's certificate and key, for mutual TLS. */
  cert?: string | Buffer;
  key?: string | Buffer;
}

export interface Credentials {
  token: string;
  tls?: TlsOptions;
}
