export type Method =
  | "decide"
  | "decideBatch"
  | "complete"
  | "completeBatch"
  | "screen"
  | "filterTools"
  | "listPaths"
  | "redeem";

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
