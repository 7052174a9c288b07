// The console's pages, and what it needs beyond the routes that it shares with the command line.
import { z } from "zod";
import { listTools } from "../../../analysis/list-tools.js";
import { KINDS } from "../../../call.js";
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
    summary:
      "List a page of the active manifest's tools, each with who may call it and a call that shows it.",
    rights: ["publish", "read"],
    query: z.strictObject({
      find: z.string().max(4096).optional(),
      tool: z.string().optional(),
      kind: z.enum(KINDS).optional(),
      target: z.string().max(4096).optional(),
      from: z.coerce.number().int().min(0).optional(),
      fromRule: z.coerce.number().int().min(0).optional(),
    }),
    async handle({ service, caller, query }) {
      if ((caller.tenant ?? caller.server) !== undefined) {
        const message = "the policy spans every tenant and server, and your access is limited to one";
        throw new OctroiError("forbidden", message);
      }
      const { active } = service.revisions;
      const page = await listTools(active, query, service.clock(), caller.id);
      return { revision: active?.name, hasOwnRego: active?.hasOwnRego, ...page };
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
