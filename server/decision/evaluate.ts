// The steps that need no state: the same revision, call and facts always give the same result. They run in a worker.
import { randomUUID } from "node:crypto";
import { writePayload } from "../audit/compact.js";
import type { Call } from "../call.js";
import type { Pool } from "../concurrency/pool/pool.js";
import { WorkerLost } from "../concurrency/pool/thread.js";
import type { Revision } from "../control/revision.js";
import { withoutMembers } from "../json/pointer.js";
import type { Entry } from "../manifest/manifest.js";
import type { Facts } from "./input.js";
import { type Examined, type Outcome, type Question, runJob, type SentRequest } from "./jobs.js";
import { denial, type PolicyResult } from "./result.js";
import type { IdentifiedCall, Judgement, KeptCall } from "./steps.js";

export function findEntry(
  revision: Pick<Revision, "manifest"> | undefined,
  { action, environment }: Pick<Call, "action" | "environment">,
): Entry | undefined {
  return revision?.manifest?.find(environment?.server, action.method, action.name);
}

/** Screens, admits and evaluates a call that is not recorded. */
export async function evaluateCall(revision: Revision, call: Call, facts: Facts): Promise<Judgement> {
  const asked = { revision, call, facts, entry: findEntry(revision, call) };
  const answer = await ask(facts, (question) =>
    runJob(revision.policy.workers, "judge", [call, question], facts.callerId),
  );
  if (answer instanceof WorkerLost) return judgementOf(asked, { result: unchecked(answer) });
  return { ...judgementOf(asked, JSON.parse(answer[0]) as Outcome), input: answer[1] };
}

/** Like `evaluateCall`, for a request. In the same trip, the worker masks it and writes what the record keeps. */
export async function examineCall(
  identified: IdentifiedCall,
  { revision, call, facts }: Pick<Judgement, "revision" | "call" | "facts">,
): Promise<Judgement> {
  const asked = { revision, call, facts, entry: identified.entry };
  const answer = await ask(facts, (question) =>
    runJob(revision.policy.workers, "examine", [sentRequest(identified), question], facts.callerId),
  );
  if (answer instanceof WorkerLost) return judgementOf(asked, { result: unchecked(answer) });
  const [kept, outcome] = readExamined(answer);
  return judgementOf(asked, outcome!, kept);
}

/** What the record keeps of a request that was not evaluated. `spare` does the work while no bundle is active. */
export async function keepCall(asked: IdentifiedCall, spare: Pool<object>): Promise<KeptCall> {
  try {
    const workers = asked.revision?.policy.workers ?? spare;
    return readExamined(await runJob(workers, "examine", [sentRequest(asked)], asked.origin.caller.id))[0];
  } catch (error) {
    if (!(error instanceof WorkerLost)) throw error;
    // Nothing says which parts of it are secret, and even its name may be a URI that holds one.
    const tool = asked.entry?.name ?? "";
    return { ...writePayload({ reasons: "[]" }, randomUUID()), concealed: true, tool, terms: [] };
  }
}

/** If the policy ends its worker, another does the rest of the job, so that the record has the policy's input. */
async function ask<T>(facts: Facts, send: (question: Question) => Promise<T>): Promise<T | WorkerLost> {
  for (let failure; ;) {
    try {
      return await send({ facts, failure });
    } catch (error) {
      if (!(error instanceof WorkerLost)) throw error;
      if (!error.inStep) return error;
      failure = error.message;
    }
  }
}

function unchecked({ message, spentMs }: WorkerLost): PolicyResult {
  return spentMs === undefined
    ? denial("unavailable", `the call could not be checked: ${message}`)
    : denial("too_complex", `checking the call was stopped, since ${message}: send a smaller or simpler one`);
}

function sentRequest({ request, identity: { subject, environment, verified } }: IdentifiedCall): SentRequest {
  return {
    request,
    subject: subject === request.subject ? undefined : subject,
    environment: environment === request.environment ? undefined : environment,
    verified,
  };
}

function readExamined([json, payload]: [string, string]): [KeptCall, Outcome?] {
  const [kept, outcome] = JSON.parse(json) as Examined;
  return [Object.assign(kept, { payload }), outcome];
}

function judgementOf(
  { revision, call, facts, entry }: Pick<Judgement, "revision" | "call" | "facts" | "entry">,
  { result, withheld, name = call.action.name, arguments: args = call.action.arguments }: Outcome,
  kept?: KeptCall,
): Judgement {
  const judged = { ...call.action, name, arguments: args };
  const action = withheld ? { ...judged, arguments: withoutMembers(args!, withheld) } : judged;
  return Object.assign(result, { revision, call, facts, entry, action, judged, kept });
}
