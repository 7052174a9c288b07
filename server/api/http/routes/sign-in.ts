// Sign-in over HTTP. These routes need no token.
import { z } from "zod";
import { ROLE_NAMES } from "../../../access/rights.js";
import * as flows from "../../../access/sign-in/flows.js";
import { sessionIdOf } from "../../../access/sign-in/secret.js";
import { CONSOLE_HEADERS, refusalPage } from "../../../console/pages.js";
import { OctroiError } from "../../../errors.js";
import { checked } from "../../../json/check.js";
import type { SignIn } from "../../service.js";
import { jsonBody } from "../body.js";
import {
  clearCookie,
  type Cookie,
  readCookie,
  sessionCookie,
  sessionInCookie,
  setCookie,
} from "../cookies.js";
import { ANY_QUERY, ANYONE, route, type RouteContext, searchOf } from "../route.js";
import { type ErrorFormat, HTTP_STATUS, redirect, send } from "../send.js";

const MAX_BODY_BYTES = 16_384;

const text = z.string();
const role = z.enum(ROLE_NAMES).default("enforcer");
const random = z.string().regex(/^[\w-]{16,128}$/);
const toConsole = z.strictObject({
  page: z
    .string()
    .max(1024)
    .regex(/^(#\/[!-~]*)?$/, "expected a page of this console, such as #/approvals")
    .default(""),
  afresh: z.stringbool().optional(),
});
const toCommandLine = z.strictObject({
  port: z.coerce.number().int().min(1024).max(65_535),
  state: random,
  challenge: random,
  role,
});

/** A person reads these errors in a browser. */
const REFUSAL_PAGE: ErrorFormat = {
  type: "text/html",
  schema: text,
  send(response, thrown, report) {
    const { kind, message } = report(thrown);
    send(
      response.setHeaders(CONSOLE_HEADERS),
      HTTP_STATUS[kind],
      "text/html; charset=utf-8",
      refusalPage(message),
    );
  },
};

export const signInRoutes = [
  route("get", "/auth", {
    summary:
      "Where to sign in, if the service has an identity provider, and the id of the session in the console's cookie.",
    rights: [],
    query: ANY_QUERY,
    handle: ({ service: { signIn }, request }) => ({
      url: signIn && `${signIn.publicUrl}/auth/sign-in`,
      session: signIn && sessionIdOf(signIn.key, sessionInCookie(signIn, request) ?? ""),
    }),
  }),
  route("get", "/auth/sign-in", {
    summary:
      "Start a sign-in, for the console's `page` or for the command that listens on `port`. With `afresh`, the provider asks who it is again.",
    rights: [],
    query: z
      .strictObject({ page: text, afresh: text, port: text, state: text, challenge: text, role: text })
      .partial(),
    writes: "redirect",
    errors: REFUSAL_PAGE,
    handle: (context) => withSignIn(context, (signIn) => start(signIn, context)),
  }),
  route("get", "/auth/callback", {
    summary: "Finish a sign-in. The identity provider sends the browser here.",
    rights: [],
    query: z.object({ state: text.default("") }),
    writes: "redirect",
    errors: REFUSAL_PAGE,
    handle: (context) => withSignIn(context, (signIn) => finish(signIn, context)),
  }),
  route("post", "/auth/code", {
    summary: "Exchange the code that a command was sent for its session.",
    rights: [],
    body: jsonBody(z.object({ code: text, verifier: text }), MAX_BODY_BYTES),
    handle: (context) =>
      withSignIn(context, (signIn) => flows.redeemCode(signIn, context.body.code, context.body.verifier)),
  }),
  route("post", "/auth/device", {
    summary: "Start a sign-in that is finished on another device.",
    rights: [],
    body: jsonBody(z.object({ role }), MAX_BODY_BYTES),
    handle: (context) => withSignIn(context, (signIn) => flows.startDeviceSignIn(signIn, context.body.role)),
  }),
  route("post", "/auth/device/poll", {
    summary: "Ask whether a sign-in on another device has finished.",
    rights: [],
    body: jsonBody(z.object({ device: text }), MAX_BODY_BYTES),
    handle: (context) => withSignIn(context, (signIn) => flows.pollDeviceSignIn(signIn, context.body.device)),
  }),
];

function withSignIn<T>(
  { service }: RouteContext<undefined>,
  work: (signIn: SignIn) => Promise<T>,
): Promise<T> {
  const { signIn, capacity } = service;
  if (!signIn) throw new OctroiError("unknown_route", "this service has no identity provider");
  capacity.signIns.take(ANYONE, 1);
  return work(signIn).finally(() => capacity.signIns.give(ANYONE, 1));
}

/** Each sign-in has a cookie of its own, so that two tabs don't disturb each other. It must survive the provider's redirect. */
function stateCookie(signIn: SignIn, state: string): Cookie {
  const cookie = sessionCookie(signIn);
  return { ...cookie, name: `${cookie.name}.${state}`, sameSite: "lax" };
}

async function start(signIn: SignIn, { query, response }: RouteContext<undefined, object>): Promise<void> {
  const destination = "port" in query ? checked(toCommandLine, query) : checked(toConsole, query);
  const { url, state, sealed } = await flows.startSignIn(signIn, destination);
  setCookie(response, { ...stateCookie(signIn, state), maxAge: flows.SIGN_IN_MS / 1000 }, sealed);
  redirect(response, url);
}

async function finish(
  signIn: SignIn,
  { query, request, response }: RouteContext<undefined, { state: string }>,
): Promise<void> {
  const cookie = stateCookie(signIn, query.state);
  const { checks, destination, startedAt } = await flows.resumeSignIn(signIn, readCookie(request, cookie));
  clearCookie(response, cookie);
  const granted = signIn.provider.finish(searchOf(request), checks);
  if ("page" in destination) {
    const { token, expiresAt } = await flows.openSession(signIn, await granted, null);
    setCookie(response, { ...sessionCookie(signIn), expires: expiresAt }, token);
    return redirect(response, new URL(`${signIn.publicUrl}/console/${destination.page}`).href);
  }
  // The command is waiting, so it is told of a refusal too.
  const { port, state } = destination;
  const answer = new URLSearchParams({ state });
  try {
    answer.set("code", await flows.issueCode(signIn, await granted, destination, startedAt));
  } catch (error) {
    if (!(error instanceof OctroiError) || error.cause) throw error;
    answer.set("error", error.message);
  }
  redirect(response, `http://127.0.0.1:${port}/?${answer.toString()}`);
}
