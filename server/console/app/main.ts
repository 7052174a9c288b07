import { access, get, sentence, token } from "./api.js";
import { fill } from "./dom.js";
import type { Viewer } from "./shapes.js";
import { openShell } from "./shell.js";
import { signInPage } from "./sign-in.js";
import { applyTheme } from "./theme.js";

const app = document.getElementById("app")!;
let session = new AbortController();

async function enter(): Promise<void> {
  try {
    const viewer = await get<Viewer>("/v1/whoami");
    session.abort();
    session = new AbortController();
    openShell(app, viewer, session.signal, () => leave());
  } catch (error) {
    leave(sentence(error));
  }
}

/** Keeps the URL, so that signing in leads to the page that was linked. */
function leave(cause?: string): void {
  session.abort();
  token.forget();
  document.title = "Sign in · Octroi";
  const page = signInPage(cause, (secret) => {
    token.set(secret);
    void enter();
  });
  fill(app, page).querySelector("input")!.focus();
}

access.addEventListener("refused", (event) => leave(sentence((event as CustomEvent<string>).detail)));
applyTheme();
if (token.get() === null) leave();
else void enter();
