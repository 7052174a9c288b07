import { findHistory } from "../../../audit/history.js";
import { searchDecisions, searchSchema } from "../../../audit/search.js";
import { readAs } from "../../../audit/stored.js";
import { decisionView } from "../../../audit/view.js";
import { isWithin, unknownDecision } from "../../../decision/allowed.js";
import { route } from "../route.js";

export const decisionRoutes = [
  route({
    method: "get",
    path: "/v1/decisions",
    summary: "Search decisions, newest first.",
    rights: ["read"],
    query: searchSchema,
    handle: ({ service, caller, query }) =>
      searchDecisions(service.store.reports, caller, query, service.clock()),
  }),
  route({
    method: "get",
    path: "/v1/decisions/{id}",
    summary: "One decision in full, with its outcome.",
    rights: ["read"],
    async handle({ service, caller, params }) {
      const history = await readAs(service.store.reports, caller, (db) => findHistory(db, params.id!));
      if (!history || !isWithin(caller, history)) throw unknownDecision();
      return decisionView(history);
    },
  }),
];
