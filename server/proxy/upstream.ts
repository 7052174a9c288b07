import type { JsonObject, rpc } from "../../clients/typescript/src/guard/index.js";

export interface CommandTarget {
  command: string[];
  /** Variables to hand on although they are withheld by default. */
  passEnv?: string[];
  /** Reads the server's stderr, which is otherwise this process's. */
  readLog?: (stderr: AsyncIterable<Buffer>) => Promise<void>;
}

export interface UrlTarget {
  url: string;
  headers?: Record<string, string>;
}

export type UpstreamTarget = CommandTarget | UrlTarget;

export interface UpstreamListener {
  /** `relatedId` is the request on whose stream the message came. */
  message(message: unknown, relatedId?: rpc.Id): void;
  /** The server has gone, or, given `id`, will never answer that request. */
  lost(cause: string, id?: rpc.Id): void;
}

/** A connection to the guarded server. */
export interface Upstream {
  send(message: JsonObject): void;
  close(): Promise<void>;
}
