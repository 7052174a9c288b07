import { columnText } from "../audit/row.js";
import type { Decision, Reason } from "../call.js";
import { allSettledYielding } from "../concurrency/yielding.js";
import { OctroiError } from "../errors.js";
import { complete } from "./complete.js";
import { decide } from "./decide.js";
import type { DecisionService, Origin } from "./pipeline.js";
import { maskValue, payloadFor, publish, recordAnswer } from "./record.js";
import type { CompleteRequest, DecideRequest } from "./requests.js";
import { denial } from "./result.js";
import type { ScreenResponse } from "./screen.js";
import { traceDecision } from "./spans.js";

/** Runs `work` as `count` decisions of the caller's share, or refuses at once. */
export async function withinCapacity<T>(
  service: DecisionService,
  { caller }: Origin,
  count: number,
  work: () => Promise<T>,
): Promise<T> {
  service.capacity.decisions.take(caller.id, count);
  try {
    return await work();
  } finally {
    service.capacity.decisions.give(caller.id, count);
  }
}

/** Decides each item, in order. An item that could not be recorded is a deny with no id, unless none could be. */
export function decideBatch<Item>(
  service: DecisionService,
  origin: Origin,
  items: readonly Item[],
  read: (item: Item) => DecideRequest,
): Promise<Decision[]> {
  return withinCapacity(service, origin, items.length, async () => {
    const results = await allSettledYielding(items, (item) => decideItem(service, origin, item, read));
    if (results[0]?.status === "rejected" && results.every(({ status }) => status === "rejected"))
      throw results[0].reason;
    return results.map((result) => {
      if (result.status === "fulfilled") return result.value;
      const { reasons } = denial("unavailable", service.report(result.reason).message);
      return { decisionId: "", allow: false, reasons };
    });
  });
}

/** Completes each call, in order. One that fails spoils no other. */
export function completeBatch(
  service: DecisionService,
  origin: Origin,
  items: readonly { request: CompleteRequest; result?: string }[],
): Promise<({ response: ScreenResponse } | { error: Reason })[]> {
  return withinCapacity(service, origin, items.length, async () => {
    const results = await allSettledYielding(items, ({ request, result }) =>
      complete(service, origin, request, result),
    );
    return results.map((result) => {
      if (result.status === "fulfilled") return { response: result.value };
      const { code, message } = service.report(result.reason);
      return { error: { code, message } };
    });
  });
}

/** An item that `read` refuses is a recorded deny, so that it spoils no other. */
export function decideItem<Item>(
  service: DecisionService,
  origin: Origin,
  item: Item,
  read: (item: Item) => DecideRequest,
): Promise<Decision> {
  try {
    return decide(service, origin, read(item));
  } catch (error) {
    if (!(error instanceof OctroiError)) throw error;
    return recordInvalid(service, origin, error.message);
  }
}

/** The item itself is not kept: it may be past a limit, and nothing says which parts of it are secret. */
async function recordInvalid(service: DecisionService, origin: Origin, message: string): Promise<Decision> {
  const facets = { tenant: columnText(origin.caller.tenant), server: columnText(origin.caller.server) };
  const arrival = { origin, now: service.clock(), startedAt: performance.now(), facets };
  const verdict = denial("invalid_request", message);
  // The message may quote a name from the item.
  const masked = await maskValue(
    service.screener,
    { origin, revision: service.revisions.active },
    JSON.stringify(message),
  );
  const [concealed, decisionId] = [masked && true, service.recorder.nextId()];
  await recordAnswer(service, arrival, verdict, decisionId, { concealed }, payloadFor(verdict, concealed));
  publish(service, arrival, verdict, decisionId);
  traceDecision(service, arrival, verdict, decisionId);
  return { decisionId, allow: false, reasons: verdict.reasons };
}
