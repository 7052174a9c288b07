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

/** A request, with the subject and the environment that it was given in place of its own. */
export interface SentRequest {
  request: DecideRequest;
  subject?: Subject;
  environment?: Environment;
  verified: boolean;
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
  /** Takes `[Call, Question]`. Gives an `Outcome`, and the policy's input if it got one. */
  judge(json: string): [outcome: string, input?: string];
  /** Takes `[SentRequest, Question?]`. Gives `Examined`, and the payload to record. */
  examine(json: string): [examined: string, payload: string];
  /** Takes a `Call`, and gives `ListedPaths`. */
  listPaths(json: string): string;
}

export type Examined = [kept: Omit<KeptCall, "payload">, outcome?: Outcome];

export function runJob<Name extends keyof CallJobs>(
  workers: Revision["policy"]["workers"] | Pool<object>,
  name: Name,
  asked: Call | [Call, Question] | [SentRequest, Question?],
  callerId?: string,
): Promise<ReturnType<CallJobs[Name]>> {
  const json = JSON.stringify(asked);
  return (workers as Pool<CallJobs>).run(name, [json] as Parameters<CallJobs[Name]>, json.length, callerId);
}
