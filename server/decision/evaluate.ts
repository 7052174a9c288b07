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
import {
  type Examination,
  type Examined,
  type KeptRequest,
  type Outcome,
  type Question,
  runJob,
} from "./jobs.js";
import { denial, type PolicyResult } from "./result.js";
import type { IdentifiedCall, Judgement, KeptCall } from "./steps.js";

export function findEntry(
  revision: Pick<Revision, "manifest"> | undefined,
  { action, environment }: Pick<Call, "action" | "environment">,
): Entry | undefined {
  return revision?.manifest?.find(environment?.server, action.method, action.name);
}

type Asked = Pick<Judgement, "revision" | "call" | "facts" | "entry">;

/** Screens, admits and evaluates a call that is not recorded. */
export function evaluateCall(revision: Revision, call: Call, facts: Facts): Promise<Judgement> {
  const asked = { revision, call, facts, entry: findEntry(revision, call) };
  return ask(
    asked,
    (question) => runJob(revision.policy.workers, "judge", [call, question], facts.callerId),
    ([outcome, input]) => ({ ...judgementOf(asked, JSON.parse(outcome) as Outcome), input }),
  );
}

/** Like `evaluateCall`, for a request. In the same trip, the worker masks it and writes what the record keeps. */
export function examineCall(
  identified: IdentifiedCall,
  { revision, call, facts }: Omit<Asked, "entry">,
): Promise<Judgement> {
  const asked = { revision, call, facts, entry: identified.entry };
  return ask(
    asked,
    (question) =>
      runJob(revision.policy.workers, "examine", examination(identified, question), facts.callerId),
    (answer) => {
      const [kept, outcome] = readExamined(answer);
      return judgementOf(asked, outcome!, kept);
    },
  );
}

/** What the record keeps of a request that was not evaluated. `spare` does the work while no bundle is active. */
export async function keepCall(asked: IdentifiedCall, spare: Pool<object>): Promise<KeptCall> {
  try {
    const workers = asked.revision?.policy.workers ?? spare;
    return readExamined(await runJob(workers, "examine", examination(asked), asked.origin.caller.id))[0];
  } catch (error) {
    if (!(error instanceof WorkerLost)) throw error;
    // Nothing says which parts of it are secret, and even its name may be a URI that holds one.
    const tool = asked.entry?.name ?? "";
    return { ...writePayload({ reasons: "[]" }, randomUUID()), concealed: true, tool, terms: [] };
  }
}

/** If the policy ends its worker, another does the rest of the job, so that the record has the policy's input. */
function ask<T>(
  asked: Asked,
  send: (question: Question) => Promise<T>,
  read: (answer: T) => Judgement,
  failure?: string,
): Promise<Judgement> {
  const { now, verified, labels, enforce } = asked.facts;
  return send({ facts: { now, verified, labels, enforce }, failure }).then(read, (error: unknown) => {
    if (!(error instanceof WorkerLost)) throw error;
    return error.inStep
      ? ask(asked, send, read, error.message)
      : judgementOf(asked, { result: unchecked(error) });
  });
}

function unchecked({ message, spentMs }: WorkerLost): PolicyResult {
  return spentMs === undefined
    ? denial("unavailable", `the call could not be checked: ${message}`)
    : denial("too_complex", `checking the call was stopped, since ${message}: send a smaller or simpler one`);
}

function examination({ request, identity }: IdentifiedCall, question?: Question): [KeptRequest, Examination] {
  const { subject, action, resource, environment, requestId, idempotencyKey } = request;
  return [
    { subject, action, resource, environment, requestId, idempotencyKey },
    {
      subject: identity.subject === subject ? undefined : identity.subject,
      environment: identity.environment === environment ? undefined : identity.environment,
      verified: identity.verified,
      question,
    },
  ];
}

function readExamined([json, payload]: [string, string]): [KeptCall, Outcome?] {
  const [{ payloadDigest, terms, concealed, patches, redactions, tool }, outcome] = JSON.parse(
    json,
  ) as Examined;
  return [{ payload, payloadDigest, terms, concealed, patches, redactions, tool }, outcome];
}

function judgementOf({ revision, call, facts, entry }: Asked, outcome: Outcome, kept?: KeptCall): Judgement {
  const { result, withheld, name = call.action.name, arguments: args = call.action.arguments } = outcome;
  const isAsSent = name === call.action.name && args === call.action.arguments;
  const judged = isAsSent ? call.action : { ...call.action, name, arguments: args };
  const action = withheld ? { ...judged, arguments: withoutMembers(args!, withheld) } : judged;
  return Object.assign(result, { revision, call, facts, entry, action, judged, kept });
}
