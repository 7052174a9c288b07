// Sign-in over HTTP. These routes need no token.
import type { IncomingMessage } from "node:http";
import { parseCookie } from "cookie";
import { type CookieOptions, type Request, type Response, Router } from "express";
import { z } from "zod";
import { ROLE_NAMES } from "../../access/rights.js";
import * as flows from "../../access/sign-in/flows.js";
import { OctroiError } from "../../errors.js";
import { checked } from "../../json/check.js";
import { parseJson } from "../../json/parse.js";
import type { Service, SignIn } from "../service.js";
import { sessionCookie, sessionInCookie } from "./cookies.js";
import { HTTP_STATUS, sendJson, withBody } from "./exchange.js";

const MAX_BODY_BYTES = 16_384;
/** Everyone who has not signed in yet shares one caller's capacity. */
const ANYONE = { id: "sign-in" };

const role = z.enum(ROLE_NAMES).default("enforcer");
const random = z.string().regex(/^[\w-]{16,128}$/);
const toConsole = z.strictObject({
  page: z
    .string()
    .max(1024)
    .regex(/^(#\/[!-~]*)?$/, "expected a page of this console, such as #/approvals")
    .default(""),
});
const toCommandLine = z.strictObject({
  port: z.coerce.number().int().min(1024).max(65_535),
  state: random,
  challenge: random,
  role,
});

export function signInRoutes(service: Service): Router {
  const { signIn } = service;
  const routes = Router().get("/", (request, response) =>
    sendJson(response, 200, {
      url: signIn && `${signIn.publicUrl}/auth/sign-in`,
      hasSession: sessionInCookie(signIn, request) !== undefined,
    }),
  );
  if (!signIn) return routes;

  const limited = async <T>(work: () => Promise<T>): Promise<T> => {
    service.capacity.signIns.take(ANYONE.id, 1);
    return work().finally(() => service.capacity.signIns.give(ANYONE.id, 1));
  };
  // A person reads these errors in a browser.
  const page = (handle: typeof start) => (request: Request, response: Response) =>
    limited(() => handle(signIn, request, response)).catch((error: unknown) => {
      const { kind, message } = service.report(error);
      response.status(HTTP_STATUS[kind]).type("text").send(`You are not signed in: ${message}.\n`);
    });
  const api =
    <Body>(schema: z.ZodType<Body>, handle: (body: Body) => Promise<object>) =>
    (request: IncomingMessage, response: Response) =>
      withBody(service, ANYONE, request, MAX_BODY_BYTES, async (bytes) =>
        sendJson(response, 200, await limited(() => handle(checked(schema, parseJson(bytes))))),
      );

  const text = z.string();
  return routes
    .get("/sign-in", page(start))
    .get("/callback", page(finish))
    .post(
      "/code",
      api(z.object({ code: text, verifier: text }), (it) => flows.redeemCode(signIn, it.code, it.verifier)),
    )
    .post(
      "/device",
      api(z.object({ role }), (it) => flows.startDeviceSignIn(signIn, it.role)),
    )
    .post(
      "/device/poll",
      api(z.object({ device: text }), (it) => flows.pollDeviceSignIn(signIn, it.device)),
    );
}

/** Each sign-in has a cookie of its own, so that two tabs don't disturb each other. It must survive the provider's redirect. */
function stateCookie(signIn: SignIn, state: string): [string, CookieOptions] {
  const [name, options] = sessionCookie(signIn);
  return [`${name}.${state}`, { ...options, sameSite: "lax" }];
}

async function start(signIn: SignIn, { query }: Request, response: Response): Promise<void> {
  const destination = "port" in query ? checked(toCommandLine, query) : checked(toConsole, query);
  const { url, state, sealed } = await flows.startSignIn(signIn, destination);
  const [name, options] = stateCookie(signIn, state);
  response.cookie(name, sealed, { ...options, maxAge: flows.SIGN_IN_MS }).redirect(url);
}

async function finish(signIn: SignIn, request: Request, response: Response): Promise<void> {
  const query = new URL(request.originalUrl, signIn.publicUrl);
  const [name, options] = stateCookie(signIn, query.searchParams.get("state") ?? "");
  const { checks, destination } = await flows.resumeSignIn(
    signIn,
    parseCookie(request.headers.cookie ?? "")[name],
  );
  response.clearCookie(name, options);
  const granted = signIn.provider.finish(query.search, checks);
  if ("page" in destination) {
    const { token, expiresAt } = await flows.openSession(signIn, await granted, null);
    const [cookie, attributes] = sessionCookie(signIn);
    response.cookie(cookie, token, { ...attributes, expires: expiresAt });
    return response.redirect(`${signIn.publicUrl}/console/${destination.page}`);
  }
  // The command is waiting, so it is told of a refusal too.
  const { port, state, challenge, role } = destination;
  const answer = new URLSearchParams({ state });
  try {
    answer.set("code", await flows.issueCode(signIn, await granted, role, challenge));
  } catch (error) {
    if (!(error instanceof OctroiError) || error.cause) throw error;
    answer.set("error", error.message);
  }
  response.redirect(`http://127.0.0.1:${port}/?${answer.toString()}`);
}
