// The address on this machine to which a browser brings the outcome of a sign-in.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import open from "open";
import { isSecureUrl } from "../../../../clients/common/provider.js";
import { SIGN_IN_MS } from "../../../access/sign-in/flows.js";

export interface Callback {
  url: string;
  port: number;
  state: string;
  /** Sends the person to a page, and resolves to what their browser brings back, which has a `code`. */
  visit: (page: URL) => Promise<URLSearchParams>;
}

/** Without a port in `redirectUrl`, it listens on any that is free. */
export async function withCallback<T>(
  { browser, redirectUrl = "http://127.0.0.1/callback" }: { browser: boolean; redirectUrl?: string },
  signIn: (callback: Callback) => Promise<T>,
): Promise<T> {
  if (!/^http:\/\/(localhost|127\.0\.0\.1)([:/]|$)/.test(redirectUrl) || !isSecureUrl(redirectUrl))
    throw new Error(
      "--redirect-url takes an address on this machine, such as http://localhost:8765/callback",
    );
  const state = randomBytes(32).toString("base64url");
  const server = createServer((request, response) => {
    const answer = new URLSearchParams(request.url!.replace(/^[^?]*/, ""));
    response.setHeader("content-type", "text/plain").setHeader("connection", "close");
    if (answer.get("state") !== state)
      return void response.writeHead(400).end("This is not the sign-in that was started.\n");
    const outcome = answer.has("code") ? "You are signed in" : "You are not signed in";
    response.end(`${outcome}. Close this tab, and go back to the terminal.\n`, () =>
      server.emit("answer", answer),
    );
  });

  async function visit(page: URL): Promise<URLSearchParams> {
    if (!/^https?:$/.test(page.protocol))
      throw new Error(`the sign-in page ${page.href} is not a web address`);
    console.error(`Sign in at ${page.href}`);
    // The address is on the screen, in case no browser starts.
    if (browser) open(page.href).catch(() => {});
    const [answer] = (await once(server, "answer", { signal: AbortSignal.timeout(SIGN_IN_MS) }).catch(() => {
      throw new Error("nobody signed in within 10 minutes");
    })) as [URLSearchParams];
    if (answer.has("code")) return answer;
    throw new Error(answer.get("error_description") ?? answer.get("error") ?? "the sign-in failed");
  }

  const url = new URL(redirectUrl);
  await once(server.listen(Number(url.port), "127.0.0.1"), "listening");
  try {
    const { port } = server.address() as AddressInfo;
    // A provider compares a registered address letter by letter.
    return await signIn({
      url: url.port ? redirectUrl : `http://${url.host}:${port}${url.pathname}`,
      port,
      state,
      visit,
    });
  } finally {
    server.close().closeAllConnections();
  }
}
