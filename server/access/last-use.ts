// When each token and session was last used. A request only notes it in memory, so that no commit is slowed.
import { isId } from "../audit/id.js";
import type { Queryable } from "../store/database.js";
import { type Clock, isoTime } from "../time/clock.js";
import type { Caller } from "./rights.js";

export interface LastUse {
  note(caller: Caller): void;
  /** Saves what was noted. If that fails, the notes are kept for the next time. */
  flush(): Promise<void>;
}

export function trackLastUse(db: Queryable, clock: Clock): LastUse {
  const noted = new Map<string, number>();
  return {
    note: ({ id }) => void noted.set(id, clock()),
    async flush() {
      // The first admin's token is not stored, and its id is no UUID.
      const uses = [...noted].filter(([id]) => isId(id));
      if (uses.length === 0) return;
      for (const table of ["tokens", "sessions"]) {
        // It waits for no lock, so it can't deadlock. A locked row is being ended, or is in use on another replica.
        await db.query(
          `UPDATE octroi.${table} saved SET last_used_at = greatest(saved.last_used_at, used.at)
           FROM unnest($1::uuid[], $2::timestamptz[]) used (id, at)
           WHERE saved.id = used.id
             AND saved.id IN (SELECT id FROM octroi.${table} WHERE id = ANY ($1::uuid[]) FOR UPDATE SKIP LOCKED)`,
          [uses.map(([id]) => id), uses.map(([, at]) => isoTime(at))],
        );
      }
      for (const [id, at] of uses) if (noted.get(id) === at) noted.delete(id);
    },
  };
}
