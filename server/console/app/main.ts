import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { access, get, sentence, token, withQuery } from "./api.js";
import { type Content, group, tag, use } from "./dom.js";
import { Notices } from "./parts/confirm.js";
import { button } from "./parts/controls.js";
import { type Live, loaded, useLive } from "./parts/live.js";
import { endSession, findCompany, type Company, onOtherSession, wasSignedOut } from "./session.js";
import type { Viewer } from "./shapes.js";
import { Shell } from "./shell.js";
import { signInPage } from "./sign-in.js";
import { applyTheme } from "./theme.js";

const NOT_ENDED = "This browser won't use your session again, but the service could not end it.";

function App(): VNode {
  const live = useLive(findCompany);
  return live.data ? use(Entrance, live.data) : waitingFor(live);
}

function waitingFor(live: Live<unknown>, wayOut?: Content): VNode {
  const status = loaded(live, () => undefined);
  return tag("main.sign-in", status, live.failure && wayOut);
}

/** Signing out keeps the address, so that signing in leads to the page that was linked. */
function Entrance({ url, session }: Company): VNode {
  const [out, setOut] = useState<{ cause?: string } | undefined>(token.get() || session ? undefined : {});
  function leave(cause?: string): void {
    token.forget();
    setOut({ cause });
  }
  function signOut(): void {
    if (url)
      endSession().catch((error: unknown) =>
        setOut((old) => old && { cause: `${NOT_ENDED} ${sentence(error)}` }),
      );
    leave();
  }
  useEffect(() => {
    const refused = (event: Event): void => leave(sentence((event as CustomEvent<string>).detail));
    access.addEventListener("refused", refused);
    return () => access.removeEventListener("refused", refused);
  }, []);
  useEffect(() => {
    if (!out) return;
    document.title = "Sign in · Octroi";
    document.querySelector<HTMLElement>("main a, main input")?.focus();
  }, [out]);

  if (!out) return use(SignedIn, { signOut });
  const page = location.hash.startsWith("#/") ? location.hash : undefined;
  // The provider may remember the person who signed out, and would let the next one in as them.
  const company = url && withQuery(url, { page, afresh: wasSignedOut() ? "true" : undefined });
  return group(
    signInPage(out.cause, company, (secret) => {
      token.set(secret);
      setOut(undefined);
    }),
  );
}

/** It keeps asking who the viewer is, so that a page is cleared when their access ends or changes. */
function SignedIn({ signOut }: { signOut: () => void }): VNode {
  const live = useLive(() => get<Viewer>("/v1/whoami"), 5000);
  const viewer = live.data;
  if (!viewer) return waitingFor(live, button("Sign out", signOut));
  return use(Shell, { viewer, signOut, key: JSON.stringify(viewer) });
}

function start(): void {
  render(use(App, { key: performance.now() }), document.getElementById("app")!);
}

applyTheme();
start();
onOtherSession(start);
render(use(Notices, {}), document.getElementById("notices")!);
