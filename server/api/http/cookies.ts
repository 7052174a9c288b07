// The console's session cookie.
import type { IncomingMessage, ServerResponse } from "node:http";
import { parseCookie, type SetCookie, stringifySetCookie } from "cookie";
import type { Caller } from "../../access/rights.js";
import { authenticate } from "../authenticate.js";
import type { Service, SignIn } from "../service.js";

export type Cookie = Omit<SetCookie, "value">;

/** No script can read it, and no other site's request carries it. The prefix stops a sibling host from setting it. */
export function sessionCookie({ publicUrl }: SignIn): Cookie {
  const secure = publicUrl.startsWith("https:");
  return { name: secure ? "__Host-octroi" : "octroi", httpOnly: true, sameSite: "strict", secure, path: "/" };
}

export function readCookie({ headers }: IncomingMessage, { name }: Cookie): string | undefined {
  return parseCookie(headers.cookie ?? "")[name];
}

export function setCookie(response: ServerResponse, cookie: Cookie, value: string): void {
  response.appendHeader("set-cookie", stringifySetCookie({ ...cookie, value }));
}

export function clearCookie(response: ServerResponse, cookie: Cookie): void {
  setCookie(response, { ...cookie, expires: new Date(0) }, "");
}

/** It counts only beside a header that no form, and no script of another origin, can send. */
export function sessionInCookie(signIn: SignIn | undefined, request: IncomingMessage): string | undefined {
  if (!signIn || request.headers["octroi-console"] === undefined) return undefined;
  return readCookie(request, sessionCookie(signIn));
}

export function callersOf(service: Service, request: IncomingMessage): Caller[] | Promise<Caller[]> {
  return authenticate(service, request.headers.authorization, sessionInCookie(service.signIn, request));
}
