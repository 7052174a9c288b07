// The credential of the person at this machine, for a server that asks for OAuth.
import { rm } from "node:fs/promises";
import { credentialFile, saveCredential } from "../../common/credentials.js";
import { isSecureUrl } from "../../common/provider.js";
import { codeOf } from "../../typescript/src/guard/index.js";
import { NotSent } from "../not-sent.js";
import type { UpstreamTarget } from "../upstream.js";
import { type Credential, withRedaction } from "./credential.js";
import {
  providerFetch,
  readSignIn,
  type SavedSignIn,
  savedTokens,
  serverOf,
  signInName,
  whileLocked,
} from "./saved.js";

/** Some servers take their key in the path, and the model reads the errors. So only a path of short words is quoted. */
const PLAIN_PATH = /^(?:\/[a-z]{0,10}\d?){1,3}$/;

/** Adds the person's saved sign-in to a URL that has no other credential. Never use it for other people's calls. */
export function withSignIn(target: UpstreamTarget): UpstreamTarget {
  if (!("url" in target) || !isSecureUrl(target.url)) return target;
  if (target.headers?.authorization || new URL(target.url).username) return target;
  return { ...target, credential: signedIn(serverOf(target.url)) };
}

/** The file is read for each request, so a running proxy follows a login, a logout and another proxy's renewal. */
function signedIn(server: string): Credential {
  const cure = PLAIN_PATH.test(new URL(server).pathname)
    ? `To sign in, run \`octroi login --upstream ${server}\``
    : "To sign in, run `octroi login --upstream URL`, with the server's address";
  let renewing: Promise<void> | undefined;

  function read(): SavedSignIn | undefined {
    try {
      return readSignIn(server);
    } catch {
      throw new NotSent(`The saved sign-in to the server can't be read. ${cure}`);
    }
  }

  async function replace(stale: string | undefined): Promise<boolean> {
    if (stale === undefined) return false;
    renewing ??= renew(server, stale).finally(() => (renewing = undefined));
    await renewing.catch((error: Error) => {
      // A provider's description of an error may quote a token, so only its code is passed on.
      const code = /^\w{1,40}$/.exec(codeOf(error.cause ?? error) ?? "")?.[0] ?? "no answer";
      throw new NotSent(`The sign-in to the server could not be renewed (${code}). Try again. ${cure}`);
    });
    return read()?.accessToken !== stale;
  }

  async function get(): Promise<string | undefined> {
    const saved = read();
    if (!saved?.refreshToken || saved.renewAt > Date.now()) return saved?.accessToken;
    await replace(saved.accessToken);
    return read()?.accessToken;
  }

  return withRedaction({ name: "authorization", prefix: "Bearer ", cure, get, replace });
}

/** One process renews at a time, because a provider that sees a refresh token twice signs the person out. */
async function renew(server: string, stale: string): Promise<void> {
  const { refreshAuthorization } = await import("@modelcontextprotocol/client");
  const name = signInName(server);
  await whileLocked(name, async () => {
    const saved = readSignIn(server);
    if (saved?.accessToken !== stale || !saved.refreshToken) return;
    const askedAt = Date.now();
    try {
      const asked = { ...saved, refreshToken: saved.refreshToken, fetchFn: providerFetch };
      const tokens = await refreshAuthorization(saved.provider, asked);
      await saveCredential(name, { ...saved, ...savedTokens(tokens, askedAt) });
    } catch (error) {
      if (codeOf(error) !== "invalid_grant") throw error;
      await rm(credentialFile(name));
    }
  });
}
