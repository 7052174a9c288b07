// The HTTP requests of one session, with its credentials and cookies. No header of the user's request reaches it.
import { unescape } from "node:querystring";
import { pipeline, Readable } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { CookieJar } from "tough-cookie";
import { type Dispatcher, request } from "undici";
import { dispatcher } from "../../common/outbound.js";
import { codeOf } from "../../typescript/src/guard/index.js";
import { NotSent } from "../not-sent.js";
import type { UrlTarget } from "../upstream.js";

const MAX_REDIRECTS = 5;
const DECODERS = new Map([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE";
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  header(name: string): string | undefined;
  body: Readable;
}

/** Rejects with `NotSent` if the server cannot have got the request. */
export type HttpClient = (request: HttpRequest) => Promise<HttpResponse>;

export function httpClient({ url, headers: fixed, credential }: UrlTarget): HttpClient {
  const endpoint = new URL(url);
  const jar = new CookieJar(undefined, { looseMode: true });

  async function attempt(message: HttpRequest, secret: string | undefined): Promise<HttpResponse> {
    const headers: Record<string, string> = {
      "user-agent": "octroi",
      ...basicAuthorization(endpoint),
      ...fixed,
      ...(credential && secret && { [credential.name]: credential.prefix + secret }),
      ...message.headers,
    };
    for (let to = endpoint, redirects = 0; ; redirects++) {
      const cookie = [headers.cookie, jar.getCookieStringSync(to.href)].filter(Boolean).join("; ");
      const answer = await send(to, { ...message, headers: { ...headers, ...(cookie && { cookie }) } });
      for (const line of [answer.headers["set-cookie"] ?? []].flat())
        jar.setCookieSync(line, to.href, { ignoreError: true });
      const response = decoded(answer);
      const next = redirects < MAX_REDIRECTS && redirectOf(response, to, message.method);
      if (!next) return response;
      response.body.destroy();
      to = next;
    }
  }

  // A 401 is given before a request is acted on, so the request can be sent again with a new credential.
  return async (message) => {
    const secret = await credential?.get();
    let response = await attempt(message, secret);
    if (response.status !== 401 || !credential) return response;
    response.body.destroy();
    if (await credential.replace(secret)) response = await attempt(message, await credential.get());
    if (response.status !== 401 || !credential.cure) return response;
    response.body.destroy();
    throw new NotSent(`The server answered with HTTP status 401. ${credential.cure}`);
  };
}

async function send(url: URL, { body, headers, ...rest }: HttpRequest): Promise<Dispatcher.ResponseData> {
  let isSent = false;
  // The body is read only once there is a connection.
  function* content(text: string) {
    isSent = true;
    yield Buffer.from(text);
  }
  try {
    return await request(url, {
      ...rest,
      headers: { ...headers, ...(body && { "content-length": String(Buffer.byteLength(body)) }) },
      body: body && Readable.from(content(body)),
      dispatcher: await dispatcher(),
      // A pooled connection may be closed just as it is used, and a call can't safely be sent twice.
      reset: true,
      // A tool may take hours, and a stream may be silent for as long. It is for the client to give up.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  } catch (error) {
    throw isSent ? error : new NotSent(`The server could not be reached (${codeOf(error)})`);
  }
}

/** Only 307 and 308 keep a request's method and body. Credentials never go to another origin. */
function redirectOf(response: HttpResponse, from: URL, method: string): URL | undefined {
  const followed = method === "GET" ? [301, 302, 303, 307, 308] : [307, 308];
  const location = followed.includes(response.status) && response.header("location");
  const to = location ? URL.parse(location, from.href) : null;
  return to?.origin === from.origin ? to : undefined;
}

/** Some gateways compress a response without being asked to. */
function decoded({ statusCode, headers, body }: Dispatcher.ResponseData): HttpResponse {
  const header = (name: string) => [headers[name]].flat()[0];
  const decoder = DECODERS.get(header("content-encoding")?.toLowerCase() ?? "");
  body.on("error", () => {});
  return { status: statusCode, header, body: decoder ? pipeline(body, decoder(), () => {}) : body };
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString("base64")}` };
}
