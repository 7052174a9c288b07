// What the console needs beyond the routes that it shares with the command line.
import { z } from "zod";
import { overview, type Window, WINDOWS } from "../../../audit/overview.js";
import { withinCapacity } from "../../../decision/batch.js";
import { decideSchema } from "../../../decision/requests.js";
import { tryAgain } from "../../../simulation/try-again.js";
import { tryCall } from "../../../decision/try.js";
import { OctroiError } from "../../../errors.js";
import { checkValues } from "../../../json/parse.js";
import { route } from "../route.js";

export const consoleRoutes = [
  route({
    method: "get",
    path: "/v1/overview",
    summary: "Count decisions over time, by kind, and by denied tool and reason.",
    rights: ["read"],
    query: z.strictObject({ window: z.enum(Object.keys(WINDOWS) as Window[]).default("24h") }),
    handle: async ({ service, caller, query }) => ({
      revision: service.revisions.active?.name,
      ...(await overview(service.store.reports, caller, query.window, service.clock())),
    }),
  }),
  route({
    method: "get",
    path: "/v1/tools",
    summary: "List what the active manifest allows, each with its grants.",
    rights: ["publish", "read"],
    handle({ service, caller }) {
      if ((caller.tenant ?? caller.server) !== undefined) {
        const message = "the policy spans every tenant and server, so a bound token may not list it";
        throw new OctroiError("forbidden", "forbidden", message);
      }
      const { active } = service.revisions;
      const { tools = [], classification = [] } = active?.manifest?.catalog() ?? {};
      return { revision: active?.name, tools, classification, hasOwnRego: active?.hasOwnRego };
    },
  }),
  route({
    method: "post",
    path: "/v1/try",
    summary: "See what a call would be told, with no record, no ticket and no state changed.",
    // Enforcers may not try calls, or they could get an allow that is not recorded.
    rights: ["publish", "read"],
    body: decideSchema,
    handle({ service, caller, body }) {
      checkValues(body, service.limits.requestDepth);
      const origin = { caller, api: "http" } as const;
      return withinCapacity(service, origin, 1, () => tryCall(service, origin, body));
    },
  }),
  route({
    method: "post",
    path: "/v1/decisions/{id}/try",
    summary: "See what a recorded call would be told now, and what about it can't be reproduced.",
    rights: ["read"],
    handle({ service, caller, params }) {
      const origin = { caller, api: "http" } as const;
      return withinCapacity(service, origin, 1, () => tryAgain(service, origin, params.id!));
    },
  }),
];
