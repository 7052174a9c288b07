import type { AuditKey } from "../../audit/key.js";
import type { Call } from "../../call.js";
import type { Steps } from "../../concurrency/steps.js";
import { findEntry } from "../evaluate.js";
import type { CallJobs, Examination, Examined, KeptRequest, Outcome, Question } from "../jobs.js";
import { judging, type LocalJudgement } from "./judge.js";
import { keptCall } from "./kept.js";
import { callOf, type LocalRequest } from "./masks.js";
import { pathsOf } from "./paths.js";
import type { LocalRevision } from "./revision.js";

type Stepwise<Jobs extends Record<keyof Jobs, (...args: never[]) => unknown>> = {
  [Name in keyof Jobs]: (
    ...args: Parameters<Jobs[Name]>
  ) => ReturnType<Jobs[Name]> | Steps<ReturnType<Jobs[Name]>>;
};

/** With no revision, it can only keep a request. */
export function callJobs(revision: LocalRevision | undefined, key: AuditKey): Stepwise<CallJobs> {
  return {
    *judge(call, question) {
      const judged = yield* judging(revision!, JSON.parse(call) as Call, JSON.parse(question) as Question);
      return [JSON.stringify(outcomeOf(judged)), judged.evaluated?.json];
    },
    *examine(json, examination) {
      const request = JSON.parse(json) as KeptRequest;
      const {
        subject = request.subject,
        environment = request.environment,
        verified,
        question,
      } = JSON.parse(examination) as Examination;
      const server = request.environment?.server ?? environment?.server;
      const entry = findEntry(revision, { action: request.action, environment: { server } });
      const asked: LocalRequest = { revision, entry, request, identity: { subject, environment, verified } };
      yield;
      const judged = question && (yield* judging(revision!, callOf(asked), question));
      yield;
      const [kept, payload] = yield* keptCall(key, asked, json, judged);
      return [JSON.stringify((judged ? [kept, outcomeOf(judged)] : [kept]) satisfies Examined), payload];
    },
    listPaths: (json) => JSON.stringify(pathsOf(revision!.manifest!, JSON.parse(json) as Call)),
  };
}

function outcomeOf({ call, result, evaluated, withheld }: LocalJudgement): Outcome {
  const { name, arguments: args } = evaluated?.input.action ?? call.action;
  return {
    result,
    name: name === call.action.name ? undefined : name,
    arguments: args === call.action.arguments || result.effect === "deny" ? undefined : args,
    withheld,
  };
}
