import { rpc } from "../typescript/src/guard/index.js";

/** An HTTP request that is turned away before any of its messages reaches the gate. */
export class HttpError extends Error {
  readonly code: number;
  readonly id: rpc.Id | null;
  readonly data?: object;
  readonly headers?: Record<string, string>;

  constructor(
    readonly status: number,
    message: string,
    details: { code?: number; id?: rpc.Id; data?: object; headers?: Record<string, string> } = {},
  ) {
    super(message);
    this.code = details.code ?? rpc.INVALID_REQUEST;
    this.id = details.id ?? null;
    this.data = details.data;
    this.headers = details.headers;
  }
}
