import { randomUUID } from "node:crypto";
import { denialFor, readFiltered, readListed, readRedeemed, readSandbox, readScreened } from "./answers.js";
import { batchDecisions } from "./batch.js";
import { batchCompletions } from "./completions.js";
import { invalidRequest, messageOf } from "./errors.js";
import { timed } from "./expiry.js";
import { assertPlainJson, type JsonCodec } from "./json.js";
import type {
  CompleteRequest,
  DecideRequest,
  Decision,
  FilteredTools,
  FilterToolsRequest,
  ListedPaths,
  RedeemedCall,
  RequiredSandbox,
  Screened,
  ScreenRequest,
} from "./messages.js";
import { connectReplicas } from "./replicas.js";
import type { Method, TlsOptions, Transport } from "./transport.js";
import { resumeUnanswered } from "./unanswered.js";

export interface OctroiOptions {
  /** `http(s)://` or `grpc(s)://`. Several, as a list or with commas between them, are tried in turn. */
  url: string | readonly string[] | undefined;
  /** An enforcer's token. */
  token: string | undefined;
  /**
   * The time for one call, over all URLs. A large request gets 1 ms more for each KiB.
   * @default 5000
   */
  timeoutMs?: number;
  tls?: TlsOptions;
  /**
   * Writes and reads results and listings, for a caller that keeps numbers that a double can't hold.
   * @default JSON
   */
  json?: JsonCodec;
}

/** A client of the decision service. `decide` always resolves; the other calls reject with a ServiceError. */
export class Octroi {
  readonly #replicas: Transport;
  readonly #timeoutMs: number;
  readonly #json: JsonCodec;
  readonly #decide = batchDecisions((method, body) => this.#send(method, body));
  readonly #complete = batchCompletions((method, body) => this.#send(method, body));
  readonly #decideKeyed = resumeUnanswered({
    decide: (request, requestId) => this.decide({ ...request, requestId }),
    release: (decisionId) => this.complete({ decisionId, status: "not_run" }),
  });

  constructor({ url = [], token, timeoutMs = 5000, tls, json = JSON }: OctroiOptions) {
    const urls = (typeof url === "string" ? url.split(",") : url).map((one) => one.trim()).filter(Boolean);
    if (urls.length === 0) throw new TypeError("Octroi needs the service's `url`");
    if (!token?.trim()) throw new TypeError("Octroi needs an enforcer's `token`");
    if (!(timeoutMs > 0 && timeoutMs < 2 ** 30)) throw new TypeError("`timeoutMs` must be a positive number");
    this.#replicas = connectReplicas(urls, { token: token.trim(), tls }, json);
    this.#timeoutMs = timeoutMs;
    this.#json = json;
  }

  /** Asks whether a call may run. Any failure is a deny: `invalid_request`, `invalid_token`, or else `unavailable`. */
  decide(request: DecideRequest): Promise<Decision> {
    try {
      assertPlainJson(request);
      if (request.idempotencyKey && request.requestId === undefined) return this.#decideKeyed(request);
      return timed(this.#decide(JSON.stringify(withRequestId(request))));
    } catch (error) {
      return Promise.resolve(denialFor(error));
    }
  }

  /** Records how an allowed call ended, and returns its result as the model may read it. */
  async complete(request: CompleteRequest): Promise<Screened> {
    return readScreened(await this.#complete(this.#bodyOf(withRequestId(request))));
  }

  /** Screens any other text or value that is bound for the model. */
  async screen(request: ScreenRequest): Promise<Screened> {
    return readScreened(await this.#call("screen", request));
  }

  /** Keeps the listed items that a subject may see. With no items, it just identifies the subject. */
  async filterTools(request: FilterToolsRequest): Promise<FilteredTools> {
    return readFiltered(await this.#call("filterTools", request));
  }

  /** Lists the paths that a call names, for `environment.resolved`. Nothing is decided or recorded. */
  async listPaths(request: DecideRequest): Promise<ListedPaths> {
    return readListed(await this.#call("listPaths", request));
  }

  /** The sandbox that the subject's calls to a tool need. Nothing is decided or recorded. */
  async getSandbox(request: DecideRequest): Promise<RequiredSandbox> {
    return readSandbox(await this.#call("getSandbox", request));
  }

  /** Spends a ticket, once, and takes over the right to complete its call. */
  async redeem(ticket: string): Promise<RedeemedCall> {
    return timed(this.#call("redeem", { ticket }).then(readRedeemed));
  }

  /** Closes the connections. An idle client doesn't keep the process alive, so this is optional. */
  close(): void {
    this.#replicas.close();
  }

  #call(method: Method, request: object): Promise<unknown> {
    return this.#send(method, this.#bodyOf(request));
  }

  #bodyOf(request: object): string {
    try {
      return this.#json.stringify(request);
    } catch (error) {
      throw invalidRequest(messageOf(error));
    }
  }

  #send(method: Method, body: string): Promise<unknown> {
    return this.#replicas.call(method, body, this.#timeoutMs + body.length / 1024);
  }
}

/** Not a spread: V8 gives each spread that adds a field a class of its own, which slows all that reads it. */
function withRequestId<Request extends { requestId?: string }>(request: Request): Request {
  return Object.assign({}, request, { requestId: request.requestId ?? randomUUID() });
}
