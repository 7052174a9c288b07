// A worker's side of a pool.
import { isGeneratorObject } from "node:util/types";
import { parentPort, workerData } from "node:worker_threads";
import { OctroiError } from "../../errors.js";
import type { Steps } from "../steps.js";
import { DONE, FAILED, IDLE, JOB, JOB_FIELDS, RECALLED, SKIPPED, STEP } from "./messages.js";
import type { Answers, Failure, Jobs, LoadReport, WorkerData } from "./messages.js";

/** Jobs that take each step together run a third faster, because its code stays in the processor's caches. */
const GROUP_JOBS = 32;
/** A group that takes longer has a slow job, and is finished one job at a time. */
const GROUP_MS = 6;
/** How long such a group's answers may wait for one another. Those that arrive together share a commit. */
const HOLD_MS = 2;
const LAST_STEP = 2 ** 30;

/** Each returns its value, or `Steps` that lead to it. A job may be run twice, so it must change nothing. */
type Handlers = Record<string, (...args: never[]) => unknown>;

interface Task {
  id: number;
  start(): unknown;
  steps?: Steps<unknown>;
  ending?: number;
  value?: unknown;
  ms: number;
}

let steps = IDLE;

/** Runs a part of a job under the pool's shorter deadline. */
export function timedStep<T>(work: () => T): T {
  const { shared } = (workerData ?? {}) as Partial<WorkerData<unknown>>;
  // Outside a pool, nothing watches the time.
  if (!shared) return work();
  Atomics.store(shared, STEP, (steps = (steps % LAST_STEP) + 1));
  try {
    return work();
  } finally {
    Atomics.store(shared, STEP, IDLE);
  }
}

/** Answers the pool's jobs with the handlers that `load` makes. The pool's `loaded` resolves to the other value. */
export async function serve<Setup>(load: (setup: Setup) => Promise<[Handlers, unknown]>): Promise<void> {
  const data = workerData as WorkerData<Setup | undefined>;
  const report = (message: LoadReport) => parentPort!.postMessage(message);
  try {
    const [handlers, loaded] = await load(data.setup!);
    data.setup = undefined;
    parentPort!.on("message", (jobs: Jobs) => answer(handlers, data.shared, jobs));
    report({ loaded });
  } catch (error) {
    report({ failure: failureOf(error) });
  }
}

function answer(handlers: Handlers, shared: Int32Array, jobs: Jobs): void {
  const groups = Math.ceil(jobs.length / JOB_FIELDS / GROUP_JOBS);
  for (let group = 1, at = 0; group <= groups; group++) {
    const tasks: Task[] = [];
    for (; at < (jobs.length * group) / groups; at += JOB_FIELDS) {
      const [id, name, args] = [jobs[at] as number, jobs[at + 1] as string, jobs[at + 2] as never[]];
      tasks.push({ id, start: () => handlers[name]!(...args), ms: 0 });
    }
    runGroup(shared, tasks);
  }
}

function runGroup(shared: Int32Array, tasks: Task[]): void {
  let now = performance.now();
  const lateAt = Atomics.load(shared, RECALLED) ? now : now + GROUP_MS;

  /** Takes one step. Once the group is late it takes all the rest, so that a slow job has one deadline. */
  function advance(task: Task): void {
    Atomics.store(shared, JOB, task.id);
    const started = now;
    do {
      takeStep(task);
      now = performance.now();
    } while (task.ending === undefined && now >= lateAt);
    task.ms += now - started;
  }

  while (now < lateAt && tasks.some(({ ending }) => ending === undefined))
    for (const task of tasks) if (task.ending === undefined && now < lateAt) advance(task);

  let answers: Answers = [];
  let postAt = now + HOLD_MS;
  for (const task of tasks) {
    if (task.ending === undefined && !Atomics.load(shared, RECALLED)) advance(task);
    answers.push(task.ending ?? SKIPPED, task.value, task.ms);
    if (now < postAt && task !== tasks.at(-1)) continue;
    Atomics.store(shared, JOB, IDLE);
    parentPort!.postMessage(answers);
    answers = [];
    postAt = (now = performance.now()) + HOLD_MS;
  }
}

function takeStep(task: Task): void {
  try {
    if (!task.steps) {
      const started = task.start();
      if (!isGeneratorObject(started)) return void ([task.ending, task.value] = [DONE, started]);
      task.steps = started as Steps<unknown>;
    }
    const { done, value } = task.steps.next();
    if (done) [task.ending, task.value] = [DONE, value];
  } catch (error) {
    [task.ending, task.value] = [FAILED, failureOf(error)];
  }
}

function failureOf(error: unknown): Failure {
  return error instanceof OctroiError ? [error.code, error.message] : (error as Error);
}
