import type { AuditKey } from "../../audit/key.js";
import type { Call } from "../../call.js";
import { findEntry } from "../evaluate.js";
import type { CallJobs, Examined, Outcome, Question, SentRequest } from "../jobs.js";
import { judgeCall, type LocalJudgement } from "./judge.js";
import { keptCall } from "./kept.js";
import { callOf, type LocalRequest } from "./masks.js";
import { pathsOf } from "./paths.js";
import type { LocalRevision } from "./revision.js";

/** With no revision, it can only keep a request. */
export function callJobs(revision: LocalRevision | undefined, key: AuditKey): CallJobs {
  return {
    judge(json) {
      const judged = judgeCall(revision!, ...(JSON.parse(json) as [Call, Question]));
      return [JSON.stringify(outcomeOf(judged)), judged.evaluated?.json];
    },
    examine(json) {
      const [sent, question] = JSON.parse(json) as [SentRequest, Question?];
      const { request, subject = request.subject, environment = request.environment, verified } = sent;
      const server = request.environment?.server ?? environment?.server;
      const entry = findEntry(revision, { action: request.action, environment: { server } });
      const asked: LocalRequest = { revision, entry, request, identity: { subject, environment, verified } };
      const judged = question && judgeCall(revision!, callOf(asked), question);
      const [kept, payload] = keptCall(key, asked, judged);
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
