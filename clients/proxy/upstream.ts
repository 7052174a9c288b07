import type { JsonObject, rpc } from "../typescript/src/guard/index.js";
import type { Credential } from "./credentials/credential.js";
import type { Quota } from "./quota.js";

export interface CommandTarget {
  command: string[];
  /** Variables to hand on although they are withheld by default. */
  passEnv?: string[];
  /** The whole environment, in place of the inherited one. */
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  /** Whether a server that has exited is started again for the next request. */
  restarts?: boolean;
  /** Reads the server's stderr, which is otherwise this process's. */
  readLog?: (stderr: AsyncIterable<Buffer>, quota: Quota, redact?: (text: string) => string) => Promise<void>;
  credential?: Credential;
}

export interface UrlTarget {
  url: string;
  headers?: Record<string, string>;
  credential?: Credential;
}

export type UpstreamTarget = CommandTarget | UrlTarget;

export interface UpstreamListener {
  /** `relatedId` is the request on whose stream the message came. Resolves once it has been passed on. */
  message(message: unknown, bytes: number, relatedId?: rpc.Id): Promise<void> | void;
  /** The server has gone, or, given `id`, will never answer that request, which it may have run. */
  lost(cause: string, id?: rpc.Id): void;
  /** The request did not run: the server turned it away, or it was never sent. */
  refused(cause: string, id: rpc.Id): void;
  /** The request did not run, because the server has forgotten its session. */
  expired(id: rpc.Id): void;
  /** The server has forgotten the session. */
  restarted(): void;
}

/** A connection to the guarded server. */
export interface Upstream {
  send(message: JsonObject): void;
  close(): Promise<void>;
}
