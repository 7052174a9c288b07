// Decisions for a list, at a cost that does not depend on the size of their payloads.
import type { Queryable } from "../../store/database.js";
import { parsePayload } from "../compact.js";
import type { History } from "../history.js";
import { type DecisionView, decisionView } from "../view.js";
import { dayOfId, readWindows, windowsOfDays } from "../windows.js";

const READ_LENGTH = 4096;
const PREVIEW_LENGTH = 200;

export async function briefViews(
  db: Queryable,
  histories: History[],
): Promise<(DecisionView & { preview?: string })[]> {
  const ids = histories.map(({ decision }) => decision.id);
  const rows = await readWindows(windowsOfDays(ids.map(dayOfId)), (window) =>
    db.query<{ id: string; start: string }>(
      `SELECT id, substr(content, 1, ${READ_LENGTH}) AS start FROM unnest($1::uuid[]) wanted,
       LATERAL (SELECT * FROM octroi.payloads WHERE id = wanted AND ${window} LIMIT 1) payload`,
      [ids],
    ),
  );
  const starts = new Map(rows.map(({ id, start }) => [id, start]));
  return histories.map((history) => {
    const start = starts.get(history.decision.id);
    const view = decisionView(history);
    if (start === undefined) return view;
    return { ...view, payloadRemoved: undefined, preview: argumentsIn(start)?.slice(0, PREVIEW_LENGTH) };
  });
}

/** Extracts the arguments from the start of a payload, where the request is. The JSON may be cut short. */
function argumentsIn(start: string): string | undefined {
  if (start.length >= READ_LENGTH) return /"action":\{.*?"arguments":(.*)/s.exec(start)?.[1];
  return JSON.stringify(parsePayload(start).request?.action?.arguments);
}
