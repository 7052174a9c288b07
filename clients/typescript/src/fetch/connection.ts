import http from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { Readable } from "node:stream";
import { isPublicAddress } from "./addresses.js";

/** A destination that safeFetch would not connect to. */
export class BlockedDestinationError extends Error {
  override readonly name = "BlockedDestinationError";
}

/** One request of a chain of redirects. */
export interface Hop {
  url: URL;
  method: string;
  headers: Headers;
  body?: Uint8Array;
}

export interface Network {
  resolve: (hostname: string) => Promise<string[]>;
  allowAddress: (address: string) => boolean;
  signal: AbortSignal;
}

/** Sends a request on a new connection, to an address that has passed the check. */
export function send({ url, method, headers, body }: Hop, network: Network): Promise<http.IncomingMessage> {
  if (!/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new BlockedDestinationError("only http and https URLs without credentials can be fetched");
  }
  // Node connects to a literal address without calling `lookup`.
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (isIP(host)) checkAddresses(host, [host], network);

  const options = {
    method,
    headers: { "accept-encoding": "identity", ...Object.fromEntries(headers), host: url.host },
    agent: false,
    lookup: checkedLookup(network),
    signal: network.signal,
  };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === "https:" ? https : http).request(url, options, resolve);
    request.on("error", reject).on("close", () => reject(new TypeError("the server sent no response")));
    request.end(body);
  });
}

function checkAddresses(host: string, addresses: string[], { allowAddress }: Network): void {
  if (addresses.length === 0) throw new BlockedDestinationError(`${host} has no address`);
  // The address stays out of the message, which a model may read.
  if (!addresses.every((address) => isPublicAddress(address) || allowAddress(address))) {
    throw new BlockedDestinationError(`${host} is not on the public internet`);
  }
}

/** The socket gets the very addresses that were checked, so a second answer from DNS changes nothing. */
function checkedLookup(network: Network): LookupFunction {
  async function lookup(hostname: string) {
    const addresses = await network.resolve(hostname);
    checkAddresses(hostname, addresses, network);
    return addresses.map((address) => ({ address, family: isIP(address) }));
  }
  return (hostname, { all }, done) =>
    void lookup(hostname).then(
      (found) => (all ? done(null, found) : done(null, found[0]!.address, found[0]!.family)),
      (error: Error) => done(error, []),
    );
}

export function toResponse(
  message: http.IncomingMessage,
  { url, method }: Hop,
  redirected: boolean,
): Response {
  const status = message.statusCode!;
  const isEmpty = method === "HEAD" || [204, 205, 304].includes(status);
  const headers = Object.entries(message.headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  if (isEmpty) message.resume();
  const body = isEmpty ? null : (Readable.toWeb(message) as ReadableStream<Uint8Array>);
  const response = new Response(body, { status, statusText: message.statusMessage, headers });
  return Object.defineProperties(response, { url: { value: url.href }, redirected: { value: redirected } });
}
