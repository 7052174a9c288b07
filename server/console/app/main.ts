import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { access, get, send, sentence, token } from "./api.js";
import { group, tag, use } from "./dom.js";
import { Notices } from "./parts/confirm.js";
import { type Live, loaded, useLive } from "./parts/live.js";
import type { Viewer } from "./shapes.js";
import { Shell } from "./shell.js";
import { signInPage } from "./sign-in.js";
import { applyTheme } from "./theme.js";

interface Company {
  /** Where a sign-in with a company account starts, if the service has one. */
  url?: string;
  hasSession: boolean;
}

function App(): VNode {
  const live = useLive(() => get<Company>("/auth"));
  return live.data ? use(Entrance, live.data) : waitingFor(live);
}

function waitingFor(live: Live<unknown>): VNode {
  const status = loaded(live, () => undefined);
  return tag("main.sign-in", status);
}

/** Signing out keeps the address, so that signing in leads to the page that was linked. */
function Entrance({ url, hasSession }: Company): VNode {
  const [out, setOut] = useState<{ cause?: string } | undefined>(token.get() || hasSession ? undefined : {});
  function leave(cause?: string): void {
    token.forget();
    setOut({ cause });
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

  if (!out) return use(SignedIn, { leave });
  return group(
    signInPage(out.cause, url, (secret) => {
      token.set(secret);
      setOut(undefined);
    }),
  );
}

/** It keeps asking who the viewer is, so that an idle page closes when their access ends. */
function SignedIn({ leave }: { leave: (cause?: string) => void }): VNode {
  const live = useLive(() => get<Viewer>("/v1/whoami"), 5000);
  const viewer = live.data;
  if (!viewer) return waitingFor(live);
  const signOut = (): void => {
    if (!viewer.signedIn) return leave();
    send("POST", "/v1/sign-out").then(
      () => leave(),
      (error: unknown) =>
        leave(`Your session could not be ended, so it may still be open. ${sentence(error)}`),
    );
  };
  return use(Shell, { viewer, signOut });
}

applyTheme();
render(use(App, {}), document.getElementById("app")!);
render(use(Notices, {}), document.getElementById("notices")!);
