import { rm } from "node:fs/promises";
import { isSecureUrl } from "../../../../clients/common/provider.js";
import type { Role, Viewer } from "../../../access/rights.js";
import {
  credentialFile,
  readCredential,
  ROLE_ORDER,
  saveCredential,
  type SavedCredential,
  trimUrl,
} from "../../../../clients/common/credentials.js";
import { messageOf } from "../../../errors.js";
import { print, printWarnings } from "../../output.js";
import { callService, serviceUrl } from "../../service.js";
import { signInOnDevice, signInThroughBrowser } from "./flows.js";
import { loginUpstream, logoutUpstreams, type UpstreamOptions } from "./upstream.js";

export interface LoginOptions extends UpstreamOptions {
  role: Role;
  device?: boolean;
  upstream?: string;
}

export async function login(given: string | undefined, options: LoginOptions): Promise<void> {
  const { role, device, browser, upstream, clientId, scope, redirectUrl } = options;
  if (upstream !== undefined && given) throw new Error("give either the service's address or --upstream URL");
  if (upstream !== undefined) return loginUpstream(upstream, options);
  if (clientId ?? scope ?? redirectUrl)
    throw new Error("--client-id, --scope and --redirect-url need --upstream");
  const base = given ? trimUrl(given) : serviceUrl();
  if (!isSecureUrl(base)) throw new Error(`expected the service's https address, not ${base}`);
  const { url } = await callService<{ url?: string }>("GET", "/auth", { base, tokens: [] });
  if (!url) throw new Error(`${base} has no company sign-in: an admin sets sign_in, or gives you a token`);

  const { token, expiresAt } =
    device || (browser && !hasDisplay())
      ? await signInOnDevice(base, role)
      : await signInThroughBrowser(base, url, role, browser);
  const former = readCredential(role);
  await saveCredential(role, { url: base, token });
  if (former) await endSession(former).catch(() => {});
  const { name } = await callService<Viewer>("GET", "/v1/whoami", { base, tokens: [token] });
  print({}, undefined, () => `Signed in as ${name} (${role}), until ${expiresAt} at the latest.`);
  if (process.env.OCTROI_TOKEN) printWarnings(["OCTROI_TOKEN is set, and is used instead"]);
}

function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, BROWSER, SSH_CONNECTION } = process.env;
  return process.platform === "linux" ? Boolean(DISPLAY || WAYLAND_DISPLAY || BROWSER) : !SSH_CONNECTION;
}

async function endSession({ url, token }: SavedCredential): Promise<void> {
  await callService("POST", "/v1/sign-out", { base: url, tokens: [token] }).catch(
    (error: { code?: string }) => {
      if (error.code !== "invalid_token") throw error as Error;
    },
  );
}

export async function logout({ upstream }: { upstream?: string }): Promise<void> {
  const hadUpstream = await logoutUpstreams(upstream);
  const saved = upstream === undefined ? ROLE_ORDER.filter((role) => readCredential(role)) : [];
  for (const role of saved) {
    await endSession(readCredential(role)!).catch((error: unknown) =>
      printWarnings([
        `the ${role} credential is deleted here, but its session is still open: ${messageOf(error)}`,
      ]),
    );
    await rm(credentialFile(role));
  }
  console.log(hadUpstream || saved.length > 0 ? "Signed out." : "You were not signed in.");
}
