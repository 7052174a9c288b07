// What the main thread asks of a worker about a call. Values cross as JSON, which is several times faster than a clone.
import type { SearchCommand } from "../../clients/typescript/src/messages.js";
import type { Call, Environment, Subject } from "../call.js";
import type { Pool } from "../concurrency/pool/pool.js";
import type { Revision } from "../control/revision.js";
import type { JsonObject } from "../json/value.js";
import type { SearchPatterns } from "../targets/file/search.js";
import type { Facts } from "./input.js";
import type { DecideRequest } from "./requests.js";
import type { PolicyResult } from "./result.js";
import type { KeptCall } from "./steps.js";

export interface Question {
  facts: Facts;
  /** Why the policy was stopped when it ran on this call. It is then not run again. */
  failure?: string;
}

/** The part of a request that is judged and recorded. */
export type KeptRequest = Omit<DecideRequest, "subjectToken" | "traceparent">;

/** The subject and the environment that a request was given in place of its own, and what to ask about it. */
export interface Examination {
  subject?: Subject;
  environment?: Environment;
  verified: boolean;
  question?: Question;
}

/** The name and the arguments are present where normalizing changed them. */
export interface Outcome {
  result: PolicyResult;
  name?: string;
  arguments?: JsonObject;
  withheld?: string[];
}

export type ListedPath = SearchPatterns & { path: string; glob: boolean; readers?: SearchCommand[] };

export interface ListedPaths {
  paths: ListedPath[];
  arguments?: JsonObject;
  similar?: { server: string; name: string }[];
}

export interface CallJobs {
  /** Takes a `Call` and a `Question`. Gives an `Outcome`, and the policy's input if it got one. */
  judge(call: string, question: string): [outcome: string, input?: string];
  /** Takes a `KeptRequest` and an `Examination`. Gives `Examined`, and the payload to record. */
  examine(request: string, examination: string): [examined: string, payload: string];
  /** Takes a `Call`, and gives `ListedPaths`. */
  listPaths(call: string): string;
}

export type Examined = [kept: Omit<KeptCall, "payload">, outcome?: Outcome];

export function runJob<Name extends keyof CallJobs>(
  workers: Revision["policy"]["workers"] | Pool<object>,
  name: Name,
  asked: [Call] | [Call, Question] | [KeptRequest, Examination],
  callerId?: string,
): Promise<ReturnType<CallJobs[Name]>> {
  const texts = asked.map((part) => JSON.stringify(part)) as Parameters<CallJobs[Name]>;
  return (workers as Pool<CallJobs>).run(name, texts, texts[0].length + (texts[1]?.length ?? 0), callerId);
}
