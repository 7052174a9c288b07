import { parentPort } from "node:worker_threads";
import { type ErrorCode, OctroiError } from "../errors.js";
import { type Job, runJob } from "./jobs.js";

export type Reply = { value: unknown } | { refusal: [code: ErrorCode, message: string] };

function answer(job: Job): Reply {
  try {
    return { value: runJob(job) };
  } catch (error) {
    if (!(error instanceof OctroiError)) throw error;
    return { refusal: [error.code, error.message] };
  }
}

parentPort!.on("message", (job: Job) => parentPort!.postMessage(answer(job)));
