import express, { Router } from "express";
import { shippedPath } from "../paths.js";

/** The page shows text that a model wrote. It runs only its own files, and can't turn a string into markup. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

/** The console's files. They hold no data, so they need no token. */
export function consolePages(): Router {
  const root = shippedPath("server/console/static");
  return Router()
    .use((_request, response, next) => {
      response.set({
        "content-security-policy": CONTENT_SECURITY_POLICY,
        "cross-origin-opener-policy": "same-origin",
        "cross-origin-resource-policy": "same-origin",
        "referrer-policy": "no-referrer",
        "cache-control": "no-cache",
      });
      next();
    })
    .get("/", (_request, response) => response.sendFile("index.html", { root }))
    .use("/app", express.static(shippedPath("dist/server/console/app"), { redirect: false }))
    .use(express.static(root, { redirect: false }));
}

/** A person who types the service's bare address wants the console. */
export function toConsole(): Router {
  return Router().get("/", (_request, response) => response.redirect("/console/"));
}
