// The ways to sign in. All end in a session, and the provider's tokens never leave the service.
import { hash, randomBytes } from "node:crypto";
import { OctroiError } from "../../errors.js";
import { CLOCK_TOLERANCE_S } from "../issuers.js";
import type { Role } from "../rights.js";
import { digestOf } from "../tokens.js";
import type { Checks, Grant } from "./oidc.js";
import type { SignInParts } from "./parts.js";
import { personOf, rolesOf, signInRefused } from "./person.js";
import { sealRefreshToken } from "./renewal.js";
import { seal, unseal } from "./seal.js";
import { newSessionSecret } from "./secret.js";
import { addSession, replaceDigest } from "./store.js";

/** Where a sign-in in a browser leads: to a page of the console, or to `octroi login` on the same machine. */
export type Destination =
  | { page: string; afresh?: boolean }
  | { port: number; state: string; challenge: string; role: Role };

export interface Started {
  checks: Checks;
  destination: Destination;
  startedAt: number;
}

export interface Credential {
  token: string;
  expiresAt: Date;
}

export interface DeviceSignIn {
  url: string;
  userCode: string;
  /** What to poll with, and how many seconds apart. */
  device: string;
  interval: number;
}

type SealedCode = Record<"id" | "digest" | "challenge", string>;
type SealedDevice = { deviceCode: string; role: Role; startedAt: number };

export const SIGN_IN_MS = 600_000;
const CODE_MS = 60_000;

function invalidSignIn(cause: string): OctroiError {
  return new OctroiError("invalid_sign_in", `${cause}: start the sign-in again`);
}

/** An agent can run `octroi login` too. It must not get more than an enforcer's rights from a remembered sign-in. */
function needsFreshSignIn(role: Role): boolean {
  return role !== "enforcer";
}

/** Some providers ignore the request for a fresh sign-in, so only their ID token shows that there was one. */
function checkFreshness({ authTime }: Grant, role: Role, startedAt: number): void {
  if (!needsFreshSignIn(role) || (authTime ?? 0) + CLOCK_TOLERANCE_S >= startedAt / 1000) return;
  const cause =
    authTime === undefined
      ? "the provider's ID token has no auth_time: have an admin add that claim"
      : "the provider reused an earlier one: sign out there, or use a private window";
  throw signInRefused(`the role ${role} needs a fresh sign-in, but ${cause}`);
}

/** Resolves to the provider's page, and to what the browser must bring back with the `state` that it is given. */
export async function startSignIn(
  { provider, key, clock }: SignInParts,
  destination: Destination,
): Promise<{ url: string; state: string; sealed: string }> {
  const afresh = "role" in destination ? needsFreshSignIn(destination.role) : destination.afresh;
  const { url, checks } = await provider.start(afresh ?? false);
  const startedAt = clock();
  const sealed = await seal(key, "sign-in", { checks, destination, startedAt }, startedAt + SIGN_IN_MS);
  return { url, state: checks.expectedState, sealed };
}

export async function resumeSignIn({ key, clock }: SignInParts, sealed = ""): Promise<Started> {
  const started = await unseal<Started>(key, "sign-in", sealed, clock());
  if (started) return started;
  throw invalidSignIn(
    "this browser has no sign-in with that state, or it was already used, or it took too long",
  );
}

/** Starts a session for the person that the provider named. Without `digest`, it also makes the session's secret. */
export async function openSession(
  parts: SignInParts,
  grant: Grant,
  role: Role | null,
  digest?: string,
): Promise<Credential & { id: string }> {
  const { config, recorder, key, clock, log } = parts;
  const person = personOf(config, (await grant.claims()) ?? {});
  rolesOf(config, person, role);
  const { refreshToken } = grant;
  if (!refreshToken)
    log.warn(
      "the provider gave no refresh token, so the session ends at its first recheck: see sign_in.scopes",
    );
  const lifetime = role === "enforcer" ? config.enforcer_session : config.session;
  const createdAt = new Date(clock());
  const expiresAt = new Date(
    createdAt.getTime() + (refreshToken ? lifetime : Math.min(lifetime, config.recheck)),
  );
  const refresh = refreshToken ? await sealRefreshToken(parts, refreshToken, expiresAt) : null;
  const id = recorder.nextId();
  const token = newSessionSecret(key, id);
  digest ??= digestOf(token);
  await addSession(parts, { id, digest, role, person, refresh, createdAt, expiresAt });
  return { id, token, expiresAt };
}

/** The browser carries this code to `octroi login`. Only the process that made the challenge can redeem it. */
export async function issueCode(
  parts: SignInParts,
  grant: Grant,
  { role, challenge }: { role: Role; challenge: string },
  startedAt: number,
): Promise<string> {
  checkFreshness(grant, role, startedAt);
  const digest = randomBytes(32).toString("hex");
  const { id } = await openSession(parts, grant, role, digest);
  return seal(parts.key, "sign-in code", { id, digest, challenge }, parts.clock() + CODE_MS);
}

export async function redeemCode(
  { key, clock, store }: SignInParts,
  code: string,
  verifier: string,
): Promise<Credential> {
  const issued = await unseal<SealedCode>(key, "sign-in code", code, clock());
  if (issued?.challenge !== hash("sha256", verifier, "base64url"))
    throw invalidSignIn("the code has expired, or is not this program's");
  const token = newSessionSecret(key, issued.id);
  const session = await replaceDigest(store.state, issued.digest, digestOf(token));
  if (!session) throw invalidSignIn("the code was already used");
  return { token, expiresAt: session.expiresAt };
}

export async function startDeviceSignIn(
  { provider, key, clock }: SignInParts,
  role: Role,
): Promise<DeviceSignIn> {
  const started = await provider.startDevice(needsFreshSignIn(role));
  const startedAt = clock();
  const { device_code: deviceCode, user_code: userCode, interval = 5 } = started;
  const expiresAt = startedAt + started.expires_in * 1000;
  const device = await seal(key, "device", { deviceCode, role, startedAt }, expiresAt);
  return { url: started.verification_uri, userCode, device, interval };
}

export async function pollDeviceSignIn(
  parts: SignInParts,
  device: string,
): Promise<Credential | { status: "pending" | "slow_down" }> {
  const started = await unseal<SealedDevice>(parts.key, "device", device, parts.clock());
  if (!started) throw invalidSignIn("the code has expired");
  const grant = await parts.provider.pollDevice(started.deviceCode);
  if (typeof grant === "string") return { status: grant };
  checkFreshness(grant, started.role, started.startedAt);
  const { token, expiresAt } = await openSession(parts, grant, started.role);
  return { token, expiresAt };
}
