import { z } from "zod";
import { signOut } from "../../../access/sign-in/sessions.js";
import { endSessions, listSessions } from "../../../access/sign-in/store.js";
import { bearerOf } from "../../../access/tokens.js";
import { OctroiError } from "../../../errors.js";
import { plainText } from "../../../json/check.js";
import { clearCookie, sessionCookie, sessionInCookie } from "../cookies.js";
import { route } from "../route.js";

function endedSome(ids: string[]): { ended: string[] } {
  if (ids.length > 0) return { ended: ids };
  throw new OctroiError("unknown_session", "no session matches: `octroi session list` shows them");
}

export const sessionRoutes = [
  route("get", "/v1/sessions", {
    summary: "List the sessions of people who signed in.",
    rights: ["administer"],
    async handle({ service }) {
      await service.lastUse.flush().catch(service.report);
      return { sessions: await listSessions(service.store.state, service.clock()) };
    },
  }),
  route("delete", "/v1/sessions", {
    summary: "End all of one person's sessions, on every replica.",
    rights: ["administer"],
    query: z.strictObject({ subject: plainText(1024) }),
    handle: async ({ service, caller, query }) => endedSome(await endSessions(service, caller, query)),
  }),
  route("delete", "/v1/sessions/{id}", {
    summary: "End one session, on every replica.",
    rights: ["administer"],
    handle: async ({ service, caller, params }) =>
      endedSome(await endSessions(service, caller, { id: params.id })),
  }),
  route("post", "/v1/sign-out", {
    summary:
      "End the session in the bearer token, and that in the console's cookie. It does nothing to a token.",
    // Authenticating could need the identity provider, and signing out must work while that is down.
    rights: [],
    async handle({ service: { signIn }, request, response }) {
      if (!signIn) return;
      const { authorization } = request.headers;
      const cookie = sessionInCookie(signIn, request);
      if (cookie) clearCookie(response, sessionCookie(signIn));
      for (const secret of [cookie, authorization && bearerOf(authorization)])
        if (secret) await signOut(signIn, secret);
    },
  }),
];
