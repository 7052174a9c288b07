// Starts, watches and stops one worker, from the main thread.
import { Worker } from "node:worker_threads";
import { messageOf, OctroiError } from "../../errors.js";
import { shippedPath } from "../../paths.js";
import { CELLS, IDLE, JOB, STEP } from "./messages.js";
import type { Answers, Failure, Jobs, LoadReport } from "./messages.js";
import { createWatchdog } from "./watchdog.js";

const LOAD_TIMEOUT_MS = 60_000;

export interface ThreadLimits {
  /** What the worker runs, if not the jobs of decisions. */
  script?: string;
  jobMs: number;
  /** For each `timedStep` of a job. */
  stepMs?: number;
  /** The most that a job may allocate. */
  memoryMb: number;
}

/** A job ended with its worker. The message says why. */
export class WorkerLost extends Error {
  constructor(
    why: string,
    /** How long the job had run, if it was stopped at a limit. */
    readonly spentMs: number | undefined,
    readonly inStep: boolean,
  ) {
    super(why);
  }
}

export interface Thread {
  shared: Int32Array;
  send(jobs: Jobs): void;
  stop(): Promise<unknown>;
}

export interface ThreadListener {
  busy(): boolean;
  loaded(value: unknown): void;
  answered(answers: Answers): void;
  /** The worker is gone. `culprit` is the id of the job that it was running, or IDLE. */
  lost(culprit: number, error: Error): void;
}

export function errorOf(failure: Failure): Error {
  return Array.isArray(failure) ? new OctroiError(...failure) : failure;
}

/** The listener is not called after the worker has stopped or failed. */
export function startThread(setup: unknown, limits: ThreadLimits, listener: ThreadListener): Thread {
  const shared = new Int32Array(new SharedArrayBuffer(CELLS * Int32Array.BYTES_PER_ELEMENT));
  const worker = new Worker(shippedPath(limits.script ?? "dist/server/worker/worker.js"), {
    workerData: { setup, shared },
    execArgv: [],
    // Its garbage is short-lived, so a small young generation saves memory at little cost in time.
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  });
  const watch = (cell: number, deadlineMs: number) =>
    createWatchdog(
      { deadlineMs, memoryMb: limits.memoryMb },
      {
        running: () => Atomics.load(shared, cell),
        busy: () => listener.busy(),
        exceeded: (_, why, spentMs) => lose(why, spentMs),
      },
    );
  const watchdogs = [watch(JOB, limits.jobMs), ...(limits.stepMs ? [watch(STEP, limits.stepMs)] : [])];
  const loading = setTimeout(() => lose(`it did not load in ${LOAD_TIMEOUT_MS / 1000} s`), LOAD_TIMEOUT_MS);
  let stopped = false;

  function stop(): Promise<unknown> {
    stopped = true;
    for (const watchdog of watchdogs) watchdog.stop();
    clearTimeout(loading);
    return worker.terminate();
  }

  function lose(why: string | Error, spentMs?: number): void {
    if (stopped) return;
    const [culprit, inStep] = [Atomics.load(shared, JOB), Atomics.load(shared, STEP) !== IDLE];
    void stop();
    listener.lost(culprit, typeof why === "string" ? new WorkerLost(why, spentMs, inStep) : why);
  }

  worker.on("message", (message: Answers | LoadReport) => {
    if (stopped) return;
    if (Array.isArray(message)) return listener.answered(message);
    clearTimeout(loading);
    if ("failure" in message) lose(errorOf(message.failure));
    else listener.loaded(message.loaded);
  });
  worker.on("error", (error) => lose(messageOf(error)));
  worker.on("exit", () => lose("its worker was ended"));
  // Timers keep the process alive while the worker loads or has a job.
  worker.unref();

  return {
    shared,
    send(jobs) {
      worker.postMessage(jobs);
      for (const watchdog of watchdogs) watchdog.start();
    },
    stop,
  };
}
