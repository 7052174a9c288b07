import { type Id, INVALID_REQUEST } from "../../clients/typescript/src/guard/jsonrpc.js";

/** An HTTP request that is turned away before any of its messages reaches the gate. */
export class Refusal extends Error {
  readonly code: number;
  readonly id: Id | null;
  readonly headers?: Record<string, string>;

  constructor(
    readonly status: number,
    message: string,
    details: { code?: number; id?: Id; headers?: Record<string, string> } = {},
  ) {
    super(message);
    this.code = details.code ?? INVALID_REQUEST;
    this.id = details.id ?? null;
    this.headers = details.headers;
  }
}
