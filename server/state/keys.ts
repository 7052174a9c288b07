import { hash } from "node:crypto";
import type { Subject } from "../call.js";

/** A fixed-length key for any list of texts. */
export function keyOf(...parts: (string | undefined)[]): string {
  return hash("sha256", JSON.stringify(parts), "base64url");
}

/** The key of a subject's state. It is the same on every server and connection. */
export function subjectKeyOf({ tenant, id }: Subject): string {
  return keyOf(tenant, id);
}
