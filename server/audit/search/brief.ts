// Decisions for a list, at a cost that does not depend on the size of their payloads.
import type { Queryable } from "../../store/database.js";
import type { History } from "../history.js";
import type { Brief } from "../reader/jobs.js";
import { PAYLOADS_AT_ONCE, readPayloads } from "../reader/reader.js";
import { type DecisionView, decisionView } from "../view.js";
import { dayOfId, readWindows, windowsOfDays } from "../windows.js";

const WHOLE_BYTES = 32_768;
const START_LENGTH = 4096;

export async function briefViews(db: Queryable, histories: History[]): Promise<(DecisionView & Brief)[]> {
  const ids = histories.map(({ decision }) => decision.id);
  const rows = await readWindows(windowsOfDays(ids.map(dayOfId)), (window) =>
    db.query<{ id: string; text: string; whole: boolean }>(
      `SELECT id, whole, CASE WHEN whole THEN content ELSE substr(content, 1, ${START_LENGTH}) END AS text
       FROM unnest($1::uuid[]) wanted, LATERAL (
         SELECT *, octet_length(content) <= ${WHOLE_BYTES} AS whole FROM octroi.payloads WHERE id = wanted AND ${window} LIMIT 1
       ) payload`,
      [ids],
    ),
  );
  const briefs = new Map<string, Brief>();
  for (let part; (part = rows.splice(0, PAYLOADS_AT_ONCE)).length > 0;)
    for (const [at, brief] of (await readPayloads("briefs", part)).entries()) briefs.set(part[at]!.id, brief);
  return histories.map((history) => {
    const brief = briefs.get(history.decision.id);
    return { ...decisionView(history), ...(brief && { ...brief, payloadRemoved: undefined }) };
  });
}
