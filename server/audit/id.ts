// UUIDv7 (RFC 9562): 48 bits of time, a 12-bit counter and 62 random bits.
import { randomUUID } from "node:crypto";
import type { Clock } from "../time/clock.js";
import { MAX_SKEW_MS } from "../time/synced-clock.js";

const COUNTER_LIMIT = 0x1000;
const LAST_MS = 2 ** 48 - 1;

function timePrefix(ms: number): string {
  const hex = ms.toString(16).padStart(12, "0");
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}

/** Makes ids that rise through a small step back of the clock. They follow a jump back, so that they tell the time. */
export function idSource(clock: Clock): () => string {
  let ms = 0;
  let prefix = "";
  let counter = 0;
  return () => {
    const now = clock();
    if (ms - now > MAX_SKEW_MS) ms = 0;
    if (now > ms || ++counter === COUNTER_LIMIT) {
      ms = Math.max(now, ms + 1);
      prefix = timePrefix(ms);
      counter = 0;
    }
    return `${prefix}-${(0x7000 + counter).toString(16)}${randomUUID().slice(18)}`;
  };
}

export function timeOfId(id: string): number {
  return parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}

/** The same id, moved to the time of `other` if it is much earlier. */
export function notBefore(id: string, other: string): string {
  const isEarly = id < other && timeOfId(other) - timeOfId(id) > MAX_SKEW_MS;
  return isEarly ? timePrefix(timeOfId(other)) + id.slice(13) : id;
}

/** A bound below every id made at or after `ms`. */
export function firstIdAt(ms: number): string {
  return `${timePrefix(Math.min(Math.max(ms, 0), LAST_MS))}-0000-0000-000000000000`;
}

export function isId(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
}
