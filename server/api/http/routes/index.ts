import type { Route } from "../route.js";
import { approvalRoutes } from "./approvals.js";
import { auditRoutes } from "./audit.js";
import { bundleRoutes } from "./bundles.js";
import { consoleRoutes } from "./console.js";
import { decisionRoutes } from "./decisions.js";
import { incidentRoutes } from "./incidents.js";
import { metricsRoutes } from "./metrics.js";
import { sessionRoutes } from "./sessions.js";
import { simulationRoutes } from "./simulation.js";
import { tokenRoutes } from "./tokens.js";

/** Every route of the administrative API. */
export const ROUTES: readonly Route[] = [
  ...approvalRoutes,
  ...auditRoutes,
  ...bundleRoutes,
  ...consoleRoutes,
  ...decisionRoutes,
  ...incidentRoutes,
  ...metricsRoutes,
  ...sessionRoutes,
  ...simulationRoutes,
  ...tokenRoutes,
];
