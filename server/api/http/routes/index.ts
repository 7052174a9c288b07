import { authzenRoutes } from "../../authzen/routes.js";
import { opaRoutes } from "../../opa/routes.js";
import { openApiDocument } from "../../openapi/document.js";
import { ANY_QUERY, route } from "../route.js";
import { approvalRoutes } from "./approvals.js";
import { auditRoutes } from "./audit.js";
import { bundleRoutes } from "./bundles.js";
import { consoleRoutes } from "./console.js";
import { decisionRoutes } from "./decisions.js";
import { incidentRoutes } from "./incidents.js";
import { monitoringRoutes } from "./monitoring.js";
import { nativeRoutes } from "./native.js";
import { sessionRoutes } from "./sessions.js";
import { signInRoutes } from "./sign-in.js";
import { simulationRoutes } from "./simulation.js";
import { tokenRoutes } from "./tokens.js";

let document: object | undefined;

/** Every HTTP route. They are tried in order, so those that decide come first. */
export const ROUTES = [
  ...nativeRoutes,
  ...authzenRoutes,
  ...opaRoutes,
  ...approvalRoutes,
  ...auditRoutes,
  ...bundleRoutes,
  ...consoleRoutes,
  ...decisionRoutes,
  ...incidentRoutes,
  ...monitoringRoutes,
  ...sessionRoutes,
  ...signInRoutes,
  ...simulationRoutes,
  ...tokenRoutes,
  route("get", "/openapi.json", {
    summary: "This document.",
    rights: [],
    query: ANY_QUERY,
    handle: (): object => (document ??= openApiDocument(ROUTES)),
  }),
];

/** What each route answers. `scripts/generate-answers.js` turns these types into the OpenAPI document's schemas. */
export type Answers = {
  [R in (typeof ROUTES)[number] as `${R["method"]} ${R["path"]}`]: Awaited<ReturnType<R["handle"]>>;
};
