import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { isSecureUrl } from "../../../../clients/common/provider.js";
import type { Role, Viewer } from "../../../access/rights.js";
import {
  credentialFile,
  readCredential,
  ROLE_ORDER,
  type SavedCredential,
  trimUrl,
} from "../../../../clients/common/credentials.js";
import { messageOf } from "../../../errors.js";
import { print, printWarnings } from "../../output.js";
import { callService, serviceUrl } from "../../service.js";
import { signInOnDevice, signInThroughBrowser } from "./flows.js";

export interface LoginOptions {
  role: Role;
  device?: boolean;
  browser: boolean;
}

export async function login(
  given: string | undefined,
  { role, device, browser }: LoginOptions,
): Promise<void> {
  const base = given ? trimUrl(given) : serviceUrl();
  if (!isSecureUrl(base)) throw new Error(`expected the service's https address, not ${base}`);
  const { url } = await callService<{ url?: string }>("GET", "/auth", { base, tokens: [] });
  if (!url) throw new Error(`${base} has no company sign-in: an admin sets sign_in, or gives you a token`);

  const { token, expiresAt } =
    device || (browser && !hasDisplay())
      ? await signInOnDevice(base, role)
      : await signInThroughBrowser(base, url, role, browser);
  const former = readCredential(role);
  await save(role, { url: base, token });
  if (former) await endSession(former).catch(() => {});
  const { name } = await callService<Viewer>("GET", "/v1/whoami", { base, tokens: [token] });
  print({}, undefined, () => `Signed in as ${name} (${role}), until ${expiresAt} at the latest.`);
  if (process.env.OCTROI_TOKEN) printWarnings(["OCTROI_TOKEN is set, and is used instead"]);
}

function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, BROWSER, SSH_CONNECTION } = process.env;
  return process.platform === "linux" ? Boolean(DISPLAY || WAYLAND_DISPLAY || BROWSER) : !SSH_CONNECTION;
}

/** A hook may read the file at any moment, so it is replaced whole. */
async function save(role: Role, credential: SavedCredential): Promise<void> {
  const file = credentialFile(role);
  const draft = `${file}.${process.pid}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(draft, JSON.stringify(credential), { mode: 0o600, flag: "wx" });
  await rename(draft, file);
}

async function endSession({ url, token }: SavedCredential): Promise<void> {
  await callService("POST", "/v1/sign-out", { base: url, tokens: [token] }).catch(
    (error: { code?: string }) => {
      if (error.code !== "invalid_token") throw error as Error;
    },
  );
}

export async function logout(): Promise<void> {
  const saved = ROLE_ORDER.filter((role) => readCredential(role));
  for (const role of saved) {
    await endSession(readCredential(role)!).catch((error: unknown) =>
      printWarnings([
        `the ${role} credential is deleted here, but its session is still open: ${messageOf(error)}`,
      ]),
    );
    await rm(credentialFile(role));
  }
  console.log(saved.length > 0 ? "Signed out." : "You were not signed in.");
}
