import { z } from "zod";
import { summaryOf } from "../../../control/revision.js";
import { activateRevision, listBundles, pushBundle, rollBack, stopShadow } from "../../../control/rollout.js";
import { ARCHIVE, route } from "../route.js";

export const bundleRoutes = [
  route({
    method: "post",
    path: "/v1/bundles",
    summary: "Push a signed bundle: activate it, run it as the shadow, or only verify it.",
    rights: ["publish"],
    query: z.strictObject({ mode: z.enum(["active", "shadow", "verify"]).default("active") }),
    body: ARCHIVE,
    async handle({ service, caller, query, body }) {
      if (query.mode !== "verify") return pushBundle(service, caller, body, query.mode);
      const revision = await service.revisions.load(body);
      revision.release();
      return summaryOf(revision);
    },
  }),
  route({
    method: "get",
    path: "/v1/bundles",
    summary: "List bundles, activations and what each replica runs.",
    rights: ["publish"],
    handle: ({ service }) => listBundles(service.store.state),
  }),
  route({
    method: "post",
    path: "/v1/bundles/rollback",
    summary: "Walk one activation back.",
    rights: ["publish"],
    handle: ({ service, caller }) => rollBack(service, caller),
  }),
  route({
    method: "post",
    path: "/v1/bundles/{revision}/activate",
    summary: "Activate a stored bundle, such as the shadow.",
    rights: ["publish"],
    handle: ({ service, caller, params }) => activateRevision(service, caller, params.revision!),
  }),
  route({
    method: "delete",
    path: "/v1/shadow",
    summary: "Stop the shadow bundle.",
    rights: ["publish"],
    handle: ({ service, caller }) => stopShadow(service, caller),
  }),
];
