// The console's session cookie.
import type { IncomingMessage } from "node:http";
import { parseCookie } from "cookie";
import type { CookieOptions } from "express";
import type { SignIn } from "../service.js";

/** No script can read it, and no other site's request carries it. The prefix stops a sibling host from setting it. */
export function sessionCookie({ publicUrl }: SignIn): [name: string, options: CookieOptions] {
  const secure = publicUrl.startsWith("https:");
  return [secure ? "__Host-octroi" : "octroi", { httpOnly: true, sameSite: "strict", secure, path: "/" }];
}

/** It counts only beside a header that no form, and no script of another origin, can send. */
export function sessionInCookie(
  signIn: SignIn | undefined,
  { headers }: IncomingMessage,
): string | undefined {
  if (!signIn || headers["octroi-console"] === undefined) return undefined;
  return parseCookie(headers.cookie ?? "")[sessionCookie(signIn)[0]];
}
