// Decisions for a list, at a cost that does not depend on the size of their payloads.
import type { Queryable } from "../../store/database.js";
import type { History } from "../history.js";
import type { DecisionPayload } from "../stored.js";
import { type DecisionView, decisionView } from "../view.js";

const READ_LENGTH = 4096;
const PREVIEW_LENGTH = 200;

export async function briefViews(
  db: Queryable,
  histories: History[],
): Promise<(DecisionView & { preview?: string })[]> {
  const starts = await db.query<{ start: string | null }>(
    `SELECT (SELECT substr(content, 1, ${READ_LENGTH}) FROM octroi.payloads WHERE id = wanted.id) AS start
     FROM unnest($1::uuid[]) WITH ORDINALITY wanted (id, place) ORDER BY place`,
    [histories.map(({ decision }) => decision.id)],
  );
  return histories.map((history, index) => {
    const { start } = starts[index]!;
    const view = decisionView(history);
    if (start === null) return view;
    return { ...view, payloadRemoved: undefined, preview: argumentsIn(start)?.slice(0, PREVIEW_LENGTH) };
  });
}

/** Extracts the arguments from the start of a payload, where the request is. The JSON may be cut short. */
function argumentsIn(start: string): string | undefined {
  if (start.length >= READ_LENGTH) return /"action":\{.*?"arguments":(.*)/s.exec(start)?.[1];
  return JSON.stringify((JSON.parse(start) as DecisionPayload).request?.action?.arguments);
}
