import { adminEventSearchSchema, searchAdminEvents } from "../../../audit/search/admin-events.js";
import { findDecision, searchDecisions, searchSchema } from "../../../audit/search/search.js";
import { unknownDecision } from "../../../decision/allowed.js";
import { route } from "../route.js";

export const decisionRoutes = [
  route("get", "/v1/decisions", {
    summary: "Search decisions. A page may be short or empty and still have a `next`.",
    rights: ["read"],
    query: searchSchema,
    handle: ({ service, caller, query }) =>
      searchDecisions(service.store.reports, caller, query, service.clock()),
  }),
  route("get", "/v1/decisions/{id}", {
    summary: "One decision in full, with its outcome.",
    rights: ["read"],
    async handle({ service, caller, params }) {
      const decision = await findDecision(service.store.reports, caller, params.id!);
      if (!decision) throw unknownDecision();
      return decision;
    },
  }),
  route("get", "/v1/acts", {
    summary: "Admin events, newest first.",
    rights: ["read"],
    query: adminEventSearchSchema,
    handle: ({ service, caller, query }) =>
      searchAdminEvents(service.store.reports, caller, query, service.clock()),
  }),
];
