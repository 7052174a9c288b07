// Every replica keeps the database's time, so that all of them agree on what has expired. The host's own clock only
// checks it: when the two differ, nobody can tell which is right.
import type { Clock } from "./clock.js";
import { DAY_MS } from "../../clients/common/duration.js";

/** Clocks that differ by more than this disagree, and a step of more than this is a jump. */
export const MAX_SKEW_MS = 10_000;

export interface ClockSources {
  host: Clock;
  /** Milliseconds on a clock that can't be set. */
  monotonic: () => number;
  readDatabase: () => Promise<number>;
}

export interface SyncedClock {
  /** The database's time. While the host disagrees, it runs on from when they last agreed. */
  now: Clock;
  /** The earliest that it may really be. Whatever deletes by age goes by this. */
  earliest: Clock;
  /** Says how the clocks disagree, if they do. */
  fault(): string | undefined;
  /** Reads the database's clock. Resolves to the length of the jump if `now` made one, and otherwise to 0. */
  sync(): Promise<number>;
}

const differ = (a: number, b: number): boolean => Math.abs(a - b) > MAX_SKEW_MS;

export function syncedClock({ host, monotonic, readDatabase }: ClockSources): SyncedClock {
  // Each clock is held as its offset from the monotonic one.
  const hostOffset = (): number => host() - monotonic();
  let offset = hostOffset();
  let databaseOffset = offset;
  let hasAgreed = false;
  // A jump forward may be a mistake that is soon undone, so `earliest` follows it only a day later.
  let beforeJump = { offset: Infinity, until: 0 };
  const offsetBeforeJump = (): number => (monotonic() < beforeJump.until ? beforeJump.offset : Infinity);

  async function sync(): Promise<number> {
    const askedAt = monotonic();
    const reading = await readDatabase();
    // The clock was read at some moment of the round trip, so a slow one is no reason to move the estimate.
    databaseOffset = Math.min(Math.max(databaseOffset, reading - monotonic()), reading + 1 - askedAt);
    const agrees = !differ(hostOffset(), databaseOffset);
    if (hasAgreed && !agrees) return 0;

    const jump = hasAgreed && differ(databaseOffset, offset) ? databaseOffset - offset : 0;
    if (jump > 0) beforeJump = { offset: Math.min(offset, offsetBeforeJump()), until: monotonic() + DAY_MS };
    offset = databaseOffset;
    hasAgreed = agrees;
    return jump;
  }

  function fault(): string | undefined {
    const skew = hostOffset() - databaseOffset;
    if (!differ(skew, 0))
      return differ(offset, databaseOffset) ? "the clocks have just been reset" : undefined;
    const distance = `${Math.round(Math.abs(skew) / 1000)} s ${skew > 0 ? "ahead of" : "behind"}`;
    return `this replica's clock is ${distance} the database's: correct the one that is wrong`;
  }

  return {
    now: () => Math.round(monotonic() + offset),
    earliest: () =>
      Math.round(monotonic() + Math.min(offset, databaseOffset, hostOffset(), offsetBeforeJump())),
    fault,
    sync,
  };
}
