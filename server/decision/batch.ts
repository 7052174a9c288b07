import { columnText, payloadText } from "../audit/row.js";
import type { DecisionBody } from "../audit/stored.js";
import { OctroiError } from "../errors.js";
import { isoTime } from "../time/clock.js";
import { allSettledYielding } from "../concurrency/yielding.js";
import type { Decision } from "./answer.js";
import { decide } from "./decide.js";
import type { Origin, Pipeline } from "./pipeline.js";
import { callerStamp, traceOf } from "./record.js";
import type { DecideRequest } from "./requests.js";

/** Runs `work` as `count` decisions of the caller's share, or refuses at once. */
export async function withinCapacity<T>(
  pipeline: Pipeline,
  { caller }: Origin,
  count: number,
  work: () => Promise<T>,
): Promise<T> {
  pipeline.capacity.decisions.take(caller.id, count);
  try {
    return await work();
  } finally {
    pipeline.capacity.decisions.give(caller.id, count);
  }
}

/** Decides each item, in order. An item that could not be recorded is a deny with no id, unless none could be. */
export function decideBatch<Item>(
  pipeline: Pipeline,
  origin: Origin,
  items: readonly Item[],
  read: (item: Item) => DecideRequest,
): Promise<Decision[]> {
  return withinCapacity(pipeline, origin, items.length, async () => {
    const results = await allSettledYielding(items, (item) => decideItem(pipeline, origin, item, read));
    if (results[0]?.status === "rejected" && results.every(({ status }) => status === "rejected"))
      throw results[0].reason;
    return results.map((result) =>
      result.status === "fulfilled" ? result.value : unrecorded(pipeline, result.reason),
    );
  });
}

/** An item that `read` refuses is a recorded deny, so that it spoils no other. */
export function decideItem<Item>(
  pipeline: Pipeline,
  origin: Origin,
  item: Item,
  read: (item: Item) => DecideRequest,
): Promise<Decision> {
  try {
    return decide(pipeline, origin, read(item));
  } catch (error) {
    if (!(error instanceof OctroiError)) throw error;
    return recordInvalid(pipeline, origin, error.message);
  }
}

/** The item itself is not kept: it may be past a limit, and nothing says which parts of it are secret. */
async function recordInvalid(
  { recorder, clock, metrics }: Pipeline,
  origin: Origin,
  message: string,
): Promise<Decision> {
  const code = "invalid_request";
  const decision = { decisionId: recorder.nextId(), allow: false, reasons: [{ code, message }] };
  const facets = { tenant: columnText(origin.caller.tenant), server: columnText(origin.caller.server) };
  const body: DecisionBody = {
    time: isoTime(clock()),
    api: origin.api,
    caller: callerStamp(origin),
    traceparent: traceOf(origin.traceparent),
    codes: [code],
    micros: 0,
    policySaid: "nothing",
  };
  const payload = payloadText({ reasons: JSON.stringify(decision.reasons) });
  await recorder.append({
    id: decision.decisionId,
    type: "decision",
    facets,
    allow: false,
    reason: code,
    body: JSON.stringify(body),
    payload,
  });
  metrics.decided(decision, { facets });
  return decision;
}

function unrecorded({ report }: Pipeline, error: unknown): Decision {
  return { decisionId: "", allow: false, reasons: [{ code: "unavailable", message: report(error).message }] };
}
