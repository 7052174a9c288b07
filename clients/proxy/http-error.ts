import type { rpc } from "../typescript/src/guard/index.js";

/** An HTTP request that is turned away before any of its messages reaches the gate. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: { code?: number; id?: rpc.Id; data?: object; headers?: Record<string, string> } = {},
  ) {
    super(message);
  }
}
