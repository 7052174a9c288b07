// Which service the commands, the proxy and the hook call, and with what. The hook loads this on every call.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const DEFAULT_URL = "http://127.0.0.1:8750";

/** What `octroi login` saves, in one file for each role. */
export interface SavedCredential {
  url: string;
  token: string;
}

/** The widest first, since a person's request acts in the first role that has the right it needs. */
export const ROLE_ORDER = [
  "admin",
  "publisher",
  "auditor",
  "responder",
  "approver",
  "metrics",
  "enforcer",
] as const;

export function credentialFile(role: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "octroi", `${role}.json`);
}

export function readCredential(role: string): SavedCredential | undefined {
  const file = credentialFile(role);
  try {
    return JSON.parse(readFileSync(file, "utf8")) as SavedCredential;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    // A parser's message would quote the secret.
    throw new Error(`cannot read ${file}: delete it, and run \`octroi login\``, { cause: error });
  }
}

function givenToken(): string | undefined {
  return process.env.OCTROI_TOKEN?.trim() || undefined;
}

/** OCTROI_URL, or else where the person signed in. It may list several replicas, with commas between them. */
export function serviceUrls(roles: readonly string[] = ROLE_ORDER): string {
  const saved = (): string | undefined => roles.map(readCredential).find(Boolean)?.url;
  return process.env.OCTROI_URL || (!givenToken() && saved()) || DEFAULT_URL;
}

/** OCTROI_TOKEN, or else the saved credentials. One is sent only to the service that issued it. */
export function commandTokens(roles: readonly string[] = ROLE_ORDER, url = serviceUrls(roles)): string[] {
  const given = givenToken();
  if (given) return [given];
  const tokens = roles
    .map(readCredential)
    .flatMap((saved) => (saved?.url === trimUrl(url) ? [saved.token] : []));
  if (tokens.length > 0) return tokens;
  throw new Error(`set OCTROI_TOKEN to a token of the service at ${url}, or run \`octroi login\``);
}

/** A proxy or a hook runs beside the agent, so it never loads a credential that has other rights. */
export function enforcerAccess(url = serviceUrls(["enforcer"])): SavedCredential {
  return { url, token: commandTokens(["enforcer"], url)[0]! };
}

export function trimUrl(url: string): string {
  return url.trim().replace(/\/+$/, "");
}
