import type { Route } from "../route.js";

export const auditRoutes: Route[] = [];
