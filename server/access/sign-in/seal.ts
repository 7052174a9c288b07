// Values that the service hands out or stores, and that only a replica can read or change.
import { EncryptJWT, jwtDecrypt } from "jose";
import type { AuditKey } from "../../audit/key.js";

export function seal(key: AuditKey, purpose: string, value: unknown, expiresAt: number): Promise<string> {
  return new EncryptJWT({ value })
    .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
    .setExpirationTime(new Date(expiresAt))
    .encrypt(key.derive(purpose));
}

/** Resolves to nothing if the text was altered, has expired or was sealed for another purpose. */
export function unseal<T>(key: AuditKey, purpose: string, text: string, now: number): Promise<T | undefined> {
  const options = { currentDate: new Date(now), keyManagementAlgorithms: ["dir"] };
  return jwtDecrypt<{ value: T }>(text, key.derive(purpose), options).then(
    ({ payload }) => payload.value,
    () => undefined,
  );
}
