// Which service the commands, the proxy and the hook call, and with what. The hook loads this on every call.
import { readFileSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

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

/** `name` is a role, or stands for an MCP server. The coding-agent profile and the sandbox close the whole folder. */
export function credentialFile(name: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "octroi", `${name}.json`);
}

export function readCredential<Saved = SavedCredential>(name: string): Saved | undefined {
  const file = credentialFile(name);
  try {
    return JSON.parse(readFileSync(file, "utf8")) as Saved;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    // A parser's message would quote the secret.
    throw new Error(`cannot read ${file}: delete it, and run \`octroi login\``, { cause: error });
  }
}

/** Another process may read the file at any moment, so it is replaced whole. */
export async function saveCredential(name: string, credential: object): Promise<void> {
  const file = credentialFile(name);
  const draft = `${file}.${process.pid}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(draft, JSON.stringify(credential), { mode: 0o600, flag: "wx", flush: true });
  await rename(draft, file);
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
