import { access, get, send, sentence, token } from "./api.js";
import { fill } from "./dom.js";
import type { Viewer } from "./shapes.js";
import { openShell } from "./shell.js";
import { signInPage } from "./sign-in.js";
import { applyTheme } from "./theme.js";

const app = document.getElementById("app")!;
const company = await get<{ url?: string; hasSession?: boolean }>("/auth").catch(() => undefined);
let session = new AbortController();

async function enter(): Promise<void> {
  try {
    const viewer = await get<Viewer>("/v1/whoami");
    session.abort();
    session = new AbortController();
    openShell(app, viewer, session.signal, () => void signOut(viewer));
  } catch (error) {
    leave(sentence(error));
  }
}

async function signOut({ signedIn }: Viewer): Promise<void> {
  try {
    if (signedIn) await send("POST", "/v1/sign-out");
    leave();
  } catch (error) {
    leave(`Your session could not be ended, so it may still be open. ${sentence(error)}`);
  }
}

/** Keeps the URL, so that signing in leads to the page that was linked. */
function leave(cause?: string): void {
  session.abort();
  token.forget();
  document.title = "Sign in · Octroi";
  const page = signInPage(cause, company?.url, (secret) => {
    token.set(secret);
    void enter();
  });
  fill(app, page).querySelector<HTMLElement>("a, input")!.focus();
}

access.addEventListener("refused", (event) => leave(sentence((event as CustomEvent<string>).detail)));
applyTheme();
if (token.get() === null && !company?.hasSession) leave();
else void enter();
