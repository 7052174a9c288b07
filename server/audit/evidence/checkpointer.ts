import type { Queryable } from "../../store/database.js";
import { DAY_MS } from "../../../clients/common/duration.js";
import { MAX_SKEW_MS } from "../../time/synced-clock.js";
import type { Head } from "../chain.js";
import { firstIdAt, timeOfId } from "../id.js";
import type { AuditKey } from "../key.js";
import type { Recorder } from "../recorder.js";
import { windowsOf } from "../windows.js";
import { checkpointFields } from "./checkpoint.js";
import { sign } from "./signature.js";

export interface Checkpointer {
  committed(heads: readonly Head[], rows: number): void;
  /** Signs a checkpoint, if any row has been written since the last one. */
  flush(): Promise<void>;
  /** The chain ends that no checkpoint covers yet. They include the last checkpoint's own row. */
  unsigned(): Head[];
}

export interface CheckpointerOptions {
  db: Queryable;
  recorder: Recorder;
  key: AuditKey;
  writer: string;
}

const CHECKPOINTS_WITNESSED = 32;

export function createCheckpointer({ db, recorder, key, writer }: CheckpointerOptions): Checkpointer {
  const unsigned = new Map<string, Head>();
  let unsignedRows = 0;
  let witnessed: Head[] = [];
  let since = 0;
  let lastFlush = Promise.resolve();

  async function signCheckpoint(): Promise<void> {
    if (unsignedRows <= 0) return;
    const latest = await latestCheckpoints(db, since, timeOfId(recorder.nextId()) + MAX_SKEW_MS);
    const own = [...unsigned.values()];
    const rows = unsignedRows;
    const known = [...own, ...witnessed];
    const news = latest.filter(
      (head) => !known.some(({ chain, seq }) => chain === head.chain && seq >= head.seq),
    );
    const id = recorder.nextId();
    const heads = [...own, ...news];
    const signature = sign(key, "checkpoint", checkpointFields({ id, writer, heads }));
    await recorder.append({
      id,
      type: "checkpoint",
      facets: {},
      body: JSON.stringify({ writer, heads, signature }),
    });

    for (const head of own) if (unsigned.get(head.chain) === head) unsigned.delete(head.chain);
    unsignedRows -= rows + 1;
    witnessed = latest;
    since = timeOfId(id) - DAY_MS;
  }

  return {
    committed(heads, rows) {
      for (const head of heads) unsigned.set(head.chain, head);
      unsignedRows += rows;
    },
    flush: () => (lastFlush = lastFlush.then(signCheckpoint, signCheckpoint)),
    unsigned: () => [...unsigned.values()],
  };
}

/** Each checkpoint names other writers' latest ones, so that deleting all of one writer's rows is detected. */
async function latestCheckpoints(db: Queryable, since: number, future: number): Promise<Head[]> {
  const latest = (condition: string): string =>
    `(SELECT * FROM octroi.records WHERE type = 'checkpoint' AND ${condition} AND seq BETWEEN 1 AND $2
      ORDER BY id DESC LIMIT ${CHECKPOINTS_WITNESSED})`;
  const windows = await windowsOf(db, { since: Math.min(since, future - DAY_MS), until: future }, "desc");
  for (const window of windows) {
    // Those that a wrong clock dated in the future are counted apart, or they would hide the rest.
    const heads = await db.query<Head>(
      `SELECT DISTINCT ON (chain) chain, seq, encode(hash, 'hex') AS hash
       FROM (${latest(window)} UNION ALL ${latest("id >= $1")}) latest ORDER BY chain, seq DESC`,
      [firstIdAt(future), Number.MAX_SAFE_INTEGER],
    );
    if (window === windows.at(-1) || heads.some(({ chain }) => timeOfId(chain) < future)) return heads;
  }
  return [];
}
