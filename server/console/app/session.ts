// The company sign-in. All tabs share its cookie, which no script can read or remove, so they track it by its id.
import { get, send, token } from "./api.js";

const LATEST = "octroi.session";
const SIGNED_OUT = "octroi.signed-out";

export interface Company {
  /** Where a sign-in with a company account starts, if the service has one. */
  url?: string;
  /** The id of the session in the cookie. */
  session?: string;
}

/** A session that was signed out of is not used again, even if the service could not be told then. */
export async function findCompany(): Promise<Company> {
  const { url, session } = await get<Company>("/auth");
  if (session) localStorage.setItem(LATEST, session);
  if (!session || !wasSignedOut()) return { url, session };
  await endSession();
  return { url };
}

export function wasSignedOut(): boolean {
  return localStorage.getItem(SIGNED_OUT) === (localStorage.getItem(LATEST) ?? "");
}

export function endSession(): Promise<void> {
  localStorage.setItem(SIGNED_OUT, localStorage.getItem(LATEST) ?? "");
  return send("POST", "/v1/sign-out");
}

/** Calls `restart` as soon as another tab signs in or out, also in the background, unless this tab has a token. */
export function onOtherSession(restart: () => void): void {
  addEventListener(
    "storage",
    ({ key }) => (key === LATEST || key === SIGNED_OUT) && !token.get() && restart(),
  );
}
