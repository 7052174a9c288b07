// Which of a server's tools, resources or prompts a subject may see. Seeing one allows nothing.
import { identifyOrThrow } from "../access/identify.js";
import { facetsOf } from "../audit/row.js";
import type { Call, Subject } from "../call.js";
import { allSettledYielding } from "../concurrency/yielding.js";
import type { Revision } from "../control/revision.js";
import { assertNoDoubt } from "../control/replica.js";
import type { JsonObject } from "../json/value.js";
import { pinOf } from "../manifest/pin.js";
import { findStop } from "./check.js";
import { findEntry } from "./evaluate.js";
import { type Facts, policyInput } from "./input.js";
import { isObserved } from "./observe.js";
import { type DecisionService, type Origin, withRevision } from "./pipeline.js";
import { type FilterRequest, tooLarge } from "./requests.js";
import { noPolicyError, ruleValues } from "./result.js";
import { screen } from "./screen.js";

export interface Filtered {
  tools: JsonObject[];
  pins: { name: string; digest: string; noFiles?: boolean }[];
  revision: string;
  subject: Subject;
}

export async function filterTools(
  service: DecisionService,
  origin: Origin,
  request: FilterRequest,
): Promise<Filtered> {
  const { caller } = origin;
  const now = service.clock();
  const { subject, environment, verified } = await identifyOrThrow(service.identity, caller, request, now);
  assertNoDoubt(service.replica);
  // The policy is given the subject and the environment again for each item.
  const maxBytes = 4 * service.limits.batchBytes;
  if (JSON.stringify([subject, environment]).length * request.tools.length > maxBytes)
    throw tooLarge("the listing, with its subject and environment in each item,", maxBytes);
  return withRevision(service, async (revision) => {
    if (!revision) throw noPolicyError();
    const listed = request.tools.flatMap((item) => {
      const action = actionOf(item, request.method);
      return action ? [{ item, call: { subject, action, environment } }] : [];
    });
    const facts = { now, verified, callerId: caller.id };
    const shown = await allSettledYielding(listed, async ({ item, call }) => {
      if (call.action.method === "tools/call") call.action.pin = pinOf(item, findEntry(revision, call)?.pins);
      return (await isVisible(service, revision, call, facts)) ? [item] : [];
    });
    const visible = shown.flatMap((result) => {
      if (result.status === "rejected") throw result.reason;
      return result.value;
    });
    const { items, hasCanary } = await service.screener.screenListing(
      visible,
      revision.secrets,
      caller.id,
      revision.policy.workers,
    );
    // This counts the canary and puts it on record.
    if (hasCanary) await screen(service, origin, { server: environment?.server }, JSON.stringify(visible));
    const pins = listed.flatMap(({ call }) => {
      const { name, pin: digest } = call.action;
      return digest ? [{ name, digest, noFiles: !findEntry(revision, call)?.namesFiles }] : [];
    });
    return { tools: items, pins, revision: revision.name, subject };
  });
}

function actionOf(item: JsonObject, method: string): Call["action"] | undefined {
  const name = method === "resources/read" ? (item.uri ?? item.uriTemplate) : item.name;
  return typeof name === "string" ? { name, method } : undefined;
}

async function isVisible(
  service: DecisionService,
  revision: Revision,
  call: Call,
  facts: Facts,
): Promise<boolean> {
  const { manifest, lists } = revision;
  const { action } = call;
  const entry = findEntry(revision, call);
  if (findStop(service, facetsOf(call, entry?.kind), facts.now)) return false;
  if (isObserved(revision, call)) return true;
  if (manifest && !entry) return false;
  if (action.pin && entry?.pins.length && !entry.pins.includes(action.pin)) return false;
  if (!lists) return true;
  const input = JSON.stringify(policyInput(call, { entry }, facts));
  const evaluation = await revision.policy.evaluate(lists.entrypoint, input, facts.now, facts.callerId);
  // A package that has no `visible` may well fail on an input without arguments, and hides nothing by that.
  const { visible = lists.name === undefined } = ruleValues(lists, evaluation);
  return visible === true;
}
