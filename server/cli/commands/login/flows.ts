// The two ways for a command to sign in. The service talks to the provider, and this talks only to the service.
import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import open from "open";
import type { Role } from "../../../access/rights.js";
import { type Credential, type DeviceSignIn, SIGN_IN_MS } from "../../../access/sign-in/flows.js";
import type { Serialized } from "../../../json/raw.js";
import { visible } from "../../../json/visible.js";
import { callService } from "../../service.js";

export async function signInThroughBrowser(
  base: string,
  signInUrl: string,
  role: Role,
  startsBrowser: boolean,
): Promise<Serialized<Credential>> {
  const [state, verifier] = [randomBytes(32).toString("base64url"), randomBytes(32).toString("base64url")];
  const server = createServer((request, response) => {
    const { searchParams } = new URL(`http://localhost${request.url}`);
    response.setHeader("content-type", "text/plain").setHeader("connection", "close");
    if (searchParams.get("state") !== state)
      return void response.writeHead(400).end("This is not the sign-in that was started.\n");
    const outcome = searchParams.has("code") ? "You are signed in" : "You are not signed in";
    response.end(`${outcome}. Close this tab, and go back to the terminal.\n`, () =>
      server.emit("answer", searchParams),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    const port = String((server.address() as AddressInfo).port);
    const challenge = hash("sha256", verifier, "base64url");
    const url = `${new URL(signInUrl).href}?${new URLSearchParams({ port, state, challenge, role }).toString()}`;
    console.error(`Sign in at ${url}`);
    // The address is on the screen, in case no browser starts.
    if (startsBrowser && /^https?:/.test(url)) await open(url).catch(() => {});
    const [answer] = (await once(server, "answer", { signal: AbortSignal.timeout(SIGN_IN_MS) }).catch(() => {
      throw new Error("nobody signed in within 10 minutes");
    })) as [URLSearchParams];
    if (!answer.has("code")) throw new Error(answer.get("error") ?? "the sign-in failed");
    const body = { code: answer.get("code"), verifier };
    return await callService<Credential>("POST", "/auth/code", { base, tokens: [], body });
  } finally {
    server.close().closeAllConnections();
  }
}

export async function signInOnDevice(base: string, role: Role): Promise<Serialized<Credential>> {
  const post = <Answer>(path: string, body: object): Promise<Serialized<Answer>> =>
    callService<Answer>("POST", path, { base, tokens: [], body });
  const { url, userCode, device, interval } = await post<DeviceSignIn>("/auth/device", { role });
  console.error(visible(`On any device, open ${url} and enter the code ${userCode}`));
  // The service ends this with an error once the code has expired.
  for (let seconds = interval; ;) {
    await sleep(seconds * 1000);
    const answer = await post<Credential | { status: string }>("/auth/device/poll", { device });
    if ("token" in answer) return answer;
    if (answer.status === "slow_down") seconds += 5;
  }
}
