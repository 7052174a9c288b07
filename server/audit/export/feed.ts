// Streams the record. The cursor is a position in each recent chain, because ids are not committed in order.
import { CompactEncrypt, compactDecrypt } from "jose";
import { z } from "zod";
import { OctroiError } from "../../errors.js";
import type { Database } from "../../store/database.js";
import { DAY_MS } from "../../../clients/common/duration.js";
import { momentSchema } from "../../time/moment.js";
import { dayOf, daysOf, firstOpenDay } from "../days.js";
import { firstIdAt } from "../id.js";
import type { AuditKey } from "../key.js";
import { columnConditions } from "../search/filters.js";
import { pageReader, type Scope } from "../stored.js";
import { chainEnds, type ChainPage, chainReader } from "./chains.js";
import { lineOf } from "./lines.js";
import { ocsfEventsOf } from "./ocsf.js";

export const feedSchema = z
  .strictObject({
    cursor: z.string().optional(),
    since: momentSchema.optional(),
    format: z.enum(["jsonl", "ocsf"]).default("jsonl"),
    payloads: z.boolean().optional(),
  })
  .refine(
    ({ format, payloads }) => format === "ocsf" || payloads === undefined,
    "`payloads` needs the format ocsf",
  );

export interface FeedPage {
  rows: object[];
  cursor: string;
  /** False once the feed has caught up. */
  more: boolean;
}

interface Position {
  /** Older rows were all read, or not wanted. */
  since: number;
  /** For each open day, how far each of its chains was read. */
  days: Record<number, Record<string, string>>;
}

const PAGE_MS = 50;

export async function readFeed(
  db: Database,
  key: AuditKey,
  scope: Scope,
  { cursor, since, format, payloads = false }: z.infer<typeof feedSchema>,
  now: number,
  earliestTime: number,
): Promise<FeedPage> {
  const position = cursor ? await openCursor(key, cursor) : { since: since?.(now) ?? 0, days: {} };
  const deadline = performance.now() + PAGE_MS;
  const rows: object[] = [];
  let more = false;
  for await (const page of advance(db, scope, position, earliestTime)) {
    if (format === "ocsf") rows.push(...(await ocsfEventsOf(pageReader(db, scope), page.rows, payloads)));
    else rows.push(...page.rows.map((row) => lineOf(row, scope)));
    if ((more = performance.now() > deadline)) break;
  }
  return { rows, cursor: await sealCursor(key, position), more };
}

/** Moves `position` past each page before it yields it. */
async function* advance(
  db: Database,
  scope: Scope,
  position: Position,
  earliestTime: number,
): AsyncGenerator<ChainPage> {
  const whole = pageReader(db);
  const read = chainReader(db, scope, [...columnConditions(scope, {}), ["id >=", firstIdAt(position.since)]]);

  for await (const day of daysOf(whole, { since: position.since, until: Infinity })) {
    const places = (position.days[day] ??= {});
    for (const end of await chainEnds(whole, day)) {
      for await (const page of read(end, places[end.chain])) {
        places[end.chain] = page.seq;
        yield page;
      }
    }
    if (day < firstOpenDay(earliestTime)) position.since = day + DAY_MS;
  }
}

/** Encrypted, since the positions would show a bound reader how busy other tenants are. */
function sealCursor(key: AuditKey, { since, days }: Position): Promise<string> {
  const open = Object.entries(days).filter(([day]) => Number(day) >= dayOf(since));
  return new CompactEncrypt(Buffer.from(JSON.stringify({ since, days: Object.fromEntries(open) })))
    .setProtectedHeader({ alg: "dir", enc: "A256GCM", kid: key.id })
    .encrypt(key.derive("cursor"));
}

async function openCursor(keys: AuditKey, cursor: string): Promise<Position> {
  const secretOf = ({ kid = "" }) => (keys.find(kid) ?? keys).derive("cursor");
  try {
    const { plaintext } = await compactDecrypt(cursor, secretOf, { keyManagementAlgorithms: ["dir"] });
    return JSON.parse(Buffer.from(plaintext).toString()) as Position;
  } catch {
    const message = "the cursor is damaged, or was made with an audit key that this service lacks";
    throw new OctroiError("invalid_cursor", message);
  }
}
