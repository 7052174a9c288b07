import express, { type ErrorRequestHandler, type Express } from "express";
import { consolePages, toConsole } from "../../console/pages.js";
import { OctroiError } from "../../errors.js";
import type { Service } from "../service.js";
import { REST_OF_PATH } from "./endpoint.js";
import { ENDPOINTS } from "./endpoints.js";
import { sendProblem } from "./exchange.js";
import { handlerOf } from "./route.js";
import { ROUTES } from "./routes/index.js";
import { signInRoutes } from "./sign-in.js";

export function createApp(service: Service): Express {
  const app = express().disable("x-powered-by");
  app.use((_request, response, next) => {
    response.set({ "cache-control": "no-store", "x-content-type-options": "nosniff" });
    next();
  });

  app.use(toConsole());
  app.use("/console", consolePages());
  app.use("/auth", signInRoutes(service));
  for (const endpoint of ENDPOINTS) {
    app[endpoint.method](endpoint.path.replace(REST_OF_PATH, "{/*path}"), (request, response) =>
      endpoint.serve(service, request, response),
    );
  }
  for (const route of ROUTES)
    app[route.method](route.path.replace(/\{(\w+)\}/g, ":$1"), handlerOf(service, route));

  app.use((request) => {
    throw new OctroiError(
      "not_found",
      "unknown_route",
      `there is no route ${request.method} ${request.path.slice(0, 200)}`,
    );
  });
  app.use(problemHandler(service));
  return app;
}

function problemHandler(service: Service): ErrorRequestHandler {
  return (error, _request, response, _next) => {
    const cause =
      error instanceof URIError
        ? new OctroiError("invalid", "invalid_request", "the path has a bad %-escape")
        : (error as unknown);
    sendProblem(response, service.report(cause));
  };
}
