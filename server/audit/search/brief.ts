// Decisions for a list, at a cost that does not depend on the size of their payloads.
import { parse } from "jsonc-parser";
import type { Call } from "../../call.js";
import { pacer } from "../../concurrency/pacer.js";
import type { Queryable } from "../../store/database.js";
import { parsePayload } from "../compact.js";
import type { History } from "../history.js";
import type { RecordedCall } from "../index/targets.js";
import { type DecisionView, decisionView } from "../view.js";
import { dayOfId, readWindows, windowsOfDays } from "../windows.js";
import { summaryOf } from "./summary.js";

const WHOLE_BYTES = 32_768;
const START_LENGTH = 4096;
const PREVIEW_LENGTH = 200;

export interface Brief {
  /** The start of the arguments' JSON. */
  preview?: string;
  /** What the call runs and acts on, in a line. */
  summary?: string;
}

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
  const pause = pacer();
  const briefs = new Map<string, Brief>();
  for (const { id, text, whole } of rows) {
    const call = whole ? parsePayload(text) : callAtStart(text);
    const preview = JSON.stringify(call.request?.action?.arguments)?.slice(0, PREVIEW_LENGTH);
    briefs.set(id, { preview, summary: summaryOf(call) });
    await pause();
  }
  return histories.map((history) => {
    const brief = briefs.get(history.decision.id);
    return { ...decisionView(history), ...(brief && { ...brief, payloadRemoved: undefined }) };
  });
}

/** Both forms of a payload start with the request. This parser takes JSON that is cut short. */
function callAtStart(start: string): RecordedCall {
  const { call, request = call } = parse(start) as { call?: Partial<Call>; request?: Partial<Call> };
  return { request };
}
