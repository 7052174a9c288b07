// The console's pages, and what it needs beyond the routes that it shares with the command line.
import { z } from "zod";
import { overview, type Window, WINDOWS } from "../../../audit/overview.js";
import { CONSOLE_HEADERS, consoleFile, MEDIA_TYPES } from "../../../console/pages.js";
import { withinCapacity } from "../../../decision/batch.js";
import { trialSchema } from "../../../decision/requests.js";
import { tryAgain } from "../../../simulation/try-again.js";
import { tryCall } from "../../../decision/try.js";
import { OctroiError } from "../../../errors.js";
import { checkValues } from "../../../json/parse.js";
import { jsonBody } from "../body.js";
import { ANY_QUERY, route } from "../route.js";
import { redirect, send } from "../send.js";

export const consoleRoutes = [
  route("get", "/", {
    summary: "Send a person who types the service's bare address to the console.",
    rights: [],
    query: ANY_QUERY,
    writes: "redirect",
    handle: ({ response }) => redirect(response, "/console/"),
  }),
  route("get", "/console/{path}", {
    summary: "The console's files. They hold no data, so they need no token.",
    rights: [],
    query: ANY_QUERY,
    writes: Object.values(MEDIA_TYPES),
    async handle({ params, response }) {
      const { type, content } = await consoleFile(params.path || "index.html");
      send(response.setHeaders(CONSOLE_HEADERS), 200, `${type}; charset=utf-8`, content);
    },
  }),
  route("get", "/v1/overview", {
    summary: "Count decisions over time, by kind, and by denied tool and reason.",
    rights: ["read"],
    query: z.strictObject({ window: z.enum(Object.keys(WINDOWS) as Window[]).default("24h") }),
    handle: async ({ service, caller, query }) => ({
      revision: service.revisions.active?.name,
      ...(await overview(service.store.reports, caller, query.window, service.clock())),
    }),
  }),
  route("get", "/v1/tools", {
    summary: "List what the active manifest allows, each with its grants.",
    rights: ["publish", "read"],
    handle({ service, caller }) {
      if ((caller.tenant ?? caller.server) !== undefined) {
        const message = "the policy spans every tenant and server, and your access is limited to one";
        throw new OctroiError("forbidden", message);
      }
      const { active } = service.revisions;
      const { tools = [], classification = [] } = active?.manifest?.catalog() ?? {};
      return { revision: active?.name, tools, classification, hasOwnRego: active?.hasOwnRego };
    },
  }),
  route("post", "/v1/try", {
    summary: "See what a call would be told, with no record, no ticket and no state changed.",
    // Enforcers may not try calls, or they could get an allow that is not recorded.
    rights: ["publish", "read"],
    body: jsonBody(trialSchema),
    handle({ service, caller, body }) {
      checkValues(body, service.limits.requestDepth);
      const origin = { caller, api: "http" } as const;
      return withinCapacity(service, origin, 1, () => tryCall(service, origin, body));
    },
  }),
  route("post", "/v1/decisions/{id}/try", {
    summary: "See what a recorded call would be told now, and what about it can't be reproduced.",
    rights: ["read"],
    handle({ service, caller, params }) {
      const origin = { caller, api: "http" } as const;
      return withinCapacity(service, origin, 1, () => tryAgain(service, origin, params.id!));
    },
  }),
];
