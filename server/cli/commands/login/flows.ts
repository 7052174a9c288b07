// The two ways for a command to sign in. The service talks to the provider, and this talks only to the service.
import { hash, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Role } from "../../../access/rights.js";
import type { Credential, DeviceSignIn } from "../../../access/sign-in/flows.js";
import type { Serialized } from "../../../json/raw.js";
import { visible } from "../../../json/visible.js";
import { callService } from "../../service.js";
import { withCallback } from "./callback.js";

export async function signInThroughBrowser(
  base: string,
  signInUrl: string,
  role: Role,
  browser: boolean,
): Promise<Serialized<Credential>> {
  const verifier = randomBytes(32).toString("base64url");
  const challenge = hash("sha256", verifier, "base64url");
  const answer = await withCallback({ browser }, ({ port, state, visit }) => {
    const query = new URLSearchParams({ port: String(port), state, challenge, role });
    return visit(new URL(`?${query.toString()}`, signInUrl));
  });
  const body = { code: answer.get("code"), verifier };
  return callService<Credential>("POST", "/auth/code", { base, tokens: [], body });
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
