import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { OctroiError } from "../errors.js";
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

export const CONSOLE_HEADERS = new Map([
  ["content-security-policy", CONTENT_SECURITY_POLICY],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
  ["referrer-policy", "no-referrer"],
]);

export const MEDIA_TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

const STATIC = shippedPath("server/console/static");

/** A request's text only picks from this list, so it can name no other file. */
const FILES = new Map([
  ["app/main.js", shippedPath("dist/server/console/app/main.js")],
  ...readdirSync(STATIC).map((name) => [name, `${STATIC}/${name}`] as const),
]);

export async function consoleFile(name: string): Promise<{ type: string; content: Buffer }> {
  const [path, type] = [FILES.get(name), MEDIA_TYPES[extname(name)]];
  if (!path || !type) throw new OctroiError("unknown_route", "the console has no such file");
  return { type, content: await readFile(path) };
}

/** What a person sees when a sign-in fails. The cause may quote the provider. */
export function refusalPage(cause: string): string {
  const text = cause.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return `<!doctype html><html lang="en"><title>Sign in · Octroi</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
${["theme", "layout", "controls"].map((name) => `<link rel="stylesheet" href="/console/${name}.css">`).join("")}
<main class="sign-in"><form class="card stack"><h1>The sign-in did not succeed</h1>
<p class="callout error" role="alert">${text.charAt(0).toUpperCase()}${text.slice(1)}.</p>
<a class="button primary" href="/auth/sign-in?afresh=true">Sign in again, or as someone else</a>
<a class="button" href="/console/">Back to the console</a></form></main>`;
}
