// Worker threads that callers share fairly. No caller's jobs can take every worker, and a worker that fails is replaced.
import { OctroiError } from "../../errors.js";
import { usableCores } from "./cores.js";
import { fairQueue } from "./fair-queue.js";
import { ANSWER_FIELDS, DONE, IDLE, JOB, RECALLED, SKIPPED } from "./messages.js";
import type { Answers, Failure, Jobs } from "./messages.js";
import { errorOf, startThread, type Thread, type ThreadLimits, WorkerLost } from "./thread.js";

/** Two at least, so that one caller's slow job leaves another for the rest. The main thread can't feed more than eight. */
const MOST_WORKERS = Math.min(Math.max(usableCores(), 2), 8);
/** What a worker holds at once. Messages are copied and can't be reordered, so the rest waits here. */
const WINDOW = { jobs: 64, size: 256 << 10 };
/** Once this many jobs wait, they go after the current event, and the worker overlaps the tick's other requests. */
const SEND_AT = 8;
/** A worker that has held a job for this long gives back the ones behind it, if other callers could go first. */
const SLICE_MS = 8;
/** A worker is added once jobs have had to wait for about as long as it takes to start one. */
const GROW_AFTER_MS = 300;
const LAST_ID = 2 ** 30;

export interface PoolOptions extends ThreadLimits {
  /** What each worker loads. */
  setup?: unknown;
  size?: number;
  /** A caller's job is refused if it has waited this long for its turn. */
  waitMs: number;
  /** Its workers end once it has had no job for this long. */
  idleMs?: number;
  onLost?(cause: string, callerId?: string): void;
}

type Handlers<Table> = Record<keyof Table, (...args: never[]) => unknown>;

export interface Pool<Table extends Handlers<Table>> {
  /** Starts the first worker, and resolves to what it reports. Otherwise the first job starts it. */
  load(): Promise<unknown>;
  /** `size` is about the arguments' bytes. Rejects with what the job threw, with `WorkerLost`, or as overloaded. */
  run<Name extends keyof Table>(
    name: Name,
    args: Parameters<Table[Name]>,
    size: number,
    callerId?: string,
  ): Promise<ReturnType<Table[Name]>>;
  /** Answers what is queued, then frees the workers. A later job is still answered, by a short-lived worker. */
  close(): Promise<void>;
}

interface Job {
  id: number;
  name: unknown;
  args: unknown;
  size: number;
  callerId: string;
  queuedAt: number;
  sentAt: number;
  /** The worker whose answer counts. */
  slot?: Slot;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

interface Slot {
  thread: Thread;
  state: "loading" | "open" | "recalled";
  /** The jobs that it has yet to answer, in order, and their size. */
  sent: Job[];
  size: number;
  /** Whose work it has had since it was last idle. */
  callers: Set<string>;
  /** The job that it was running at the last review. */
  running?: number;
}

export function createPool<Table extends Handlers<Table>>(options: PoolOptions): Pool<Table> {
  const { size = MOST_WORKERS } = options;
  const queue = fairQueue<Job>();
  const slots = new Set<Slot>();
  const closers: (() => void)[] = [];
  let [lastId, unsent, pressedMs, closed] = [IDLE, 0, 0, false];
  let timer: NodeJS.Timeout | undefined;
  const idleTimer = options.idleMs && setTimeout(() => isIdle() && void release(), options.idleMs).unref();

  function start(callers: string[] = [], loading?: Pick<Job, "resolve" | "reject">): void {
    const thread = startThread(options.setup, options, {
      busy: () => slot.sent.length > 0,
      loaded(value) {
        loading?.resolve(value);
        answered(slot, []);
      },
      answered: (answers) => answered(slot, answers),
      lost(culprit, error) {
        loading?.reject(error);
        lost(slot, culprit, error);
      },
    });
    const slot: Slot = { thread, state: "loading", sent: [], size: 0, callers: new Set(callers) };
    slots.add(slot);
  }

  /** The least busy worker that has room, unless that would put the caller on every worker. */
  function slotFor(callerId: string): Slot | undefined {
    const own = [...slots].filter(({ callers }) => callers.has(callerId));
    const allowed = own.length >= Math.max(size - 1, 1) ? own : [...slots];
    return allowed.filter(hasRoom).sort((a, b) => a.sent.length - b.sent.length)[0];
  }

  function dispatch(): void {
    unsent = 0;
    const [now, turns, batches] = [performance.now(), queue.inTurn(), new Map<Slot, Jobs>()];
    for (const jobs of turns) {
      while (jobs[0]?.callerId && now - jobs[0].queuedAt > options.waitMs) jobs.shift()!.reject(tooLong());
      for (let slot; jobs[0] && (slot = slotFor(jobs[0].callerId));) {
        const batch = batches.get(slot) ?? batches.set(slot, []).get(slot)!;
        slot.callers.add(jobs[0].callerId);
        for (let job; hasRoom(slot) && (job = jobs.shift());) {
          [job.slot, job.sentAt] = [slot, now];
          slot.sent.push(job);
          slot.size += job.size;
          batch.push(job.id, job.name, job.args);
        }
      }
    }
    for (const [{ thread }, batch] of batches) thread.send(batch);
    if (turns.length > 0) timer ??= setInterval(review, SLICE_MS);
    if (slots.size === 0 && turns.some((jobs) => jobs.length > 0)) start();
    else if (closed && isIdle()) void release();
  }

  const isIdle = () => queue.inTurn().length === 0 && [...slots].every(({ sent }) => sent.length === 0);

  function answered(slot: Slot, answers: Answers): void {
    const done = slot.sent.splice(0, answers.length / ANSWER_FIELDS);
    const skipped = done.filter((job, index) => {
      const [ending, value] = [answers[index * ANSWER_FIELDS], answers[index * ANSWER_FIELDS + 1]];
      slot.size -= job.size;
      queue.charge(job.callerId, answers[index * ANSWER_FIELDS + 2] as number);
      if (ending === SKIPPED) return true;
      if (job.slot !== slot) return false;
      if (ending === DONE) job.resolve(value);
      else job.reject(errorOf(value as Failure));
    });
    takeBack(slot, skipped);
    if (slot.sent.length === 0) {
      slot.state = "open";
      slot.callers.clear();
      Atomics.store(slot.thread.shared, RECALLED, 0);
    }
    dispatch();
  }

  function takeBack(slot: Slot, jobs: Job[]): void {
    const own = jobs.filter((job) => job.slot === slot);
    for (const job of own) job.slot = undefined;
    queue.restore(own);
  }

  /** Fails the job that ended the worker, and runs the others again. */
  function lost(slot: Slot, culprit: number, error: Error): void {
    slots.delete(slot);
    const blamed = slot.sent.find(({ id }) => id === culprit);
    options.onLost?.(error.message, blamed?.callerId);
    if (blamed?.slot === slot) blamed.reject(error);
    takeBack(
      slot,
      slot.sent.filter((job) => job !== blamed),
    );
    if (blamed) queue.charge(blamed.callerId, (error instanceof WorkerLost && error.spentMs) || 0);
    // Until it has loaded, the new worker counts as that caller's, who could otherwise end the others one by one.
    if (blamed && !closed) start([blamed.callerId]);
    else if (slots.size === 0 && slot.state === "loading")
      for (const jobs of queue.inTurn()) for (const job of jobs.splice(0)) job.reject(error);
    dispatch();
  }

  /** Takes jobs back from a slow worker, and adds a worker if there have long been too few. */
  function review(): void {
    if (idleTimer) idleTimer.refresh();
    if (isIdle()) return (timer = void clearInterval(timer));
    const waiting = queue.inTurn().map(([job]) => job!.callerId);
    const late = [...slots].filter(({ sent }) => sent[0] && performance.now() - sent[0].sentAt > SLICE_MS);
    for (const slot of slots) {
      const before = slot.running;
      slot.running = Atomics.load(slot.thread.shared, JOB);
      if (slot.running === IDLE || !late.includes(slot)) continue;
      if (new Set([...slot.callers, ...waiting]).size > 1) recall(slot, slot.running === before);
    }
    const isPressed = late.length > 0 && [...slots].every(({ sent }) => sent.length > 0);
    if (isPressed && slots.size < size && (pressedMs += SLICE_MS) >= GROW_AFTER_MS) {
      pressedMs = 0;
      start();
    }
    dispatch();
  }

  /** A worker that is stuck in one job may hold finished answers behind it, so those jobs are taken back too. */
  function recall(slot: Slot, isStuck: boolean): void {
    slot.state = "recalled";
    Atomics.store(slot.thread.shared, RECALLED, 1);
    const running = isStuck && slot.sent.find(({ id }) => id === slot.running);
    if (!running) return;
    takeBack(
      slot,
      slot.sent.filter((job) => job !== running),
    );
    slot.callers = new Set([running.callerId]);
  }

  async function release(): Promise<void> {
    const [stopping, waiting] = [[...slots].map(({ thread }) => thread.stop()), closers.splice(0)];
    slots.clear();
    timer = void clearInterval(timer);
    await Promise.all(stopping);
    for (const resolve of waiting) resolve();
  }

  return {
    load: () => new Promise((resolve, reject) => start([], { resolve, reject })),
    run: (name, args, size, callerId = "") =>
      new Promise((resolve, reject) => {
        const [id, queuedAt] = [(lastId = (lastId % LAST_ID) + 1), performance.now()];
        queue.push({ id, name, args, size, callerId, queuedAt, sentAt: 0, slot: undefined, resolve, reject });
        if (++unsent === 1) setImmediate(() => unsent > 0 && dispatch());
        else if (unsent === SEND_AT) process.nextTick(dispatch);
      }),
    close: () =>
      new Promise((resolve) => {
        closed = true;
        closers.push(resolve);
        dispatch();
      }),
  };
}

function hasRoom({ state, sent, size }: Slot): boolean {
  return state === "open" && sent.length < WINDOW.jobs && size < WINDOW.size;
}

function tooLong(): OctroiError {
  return new OctroiError("overloaded", "your earlier calls are still being checked: try again shortly");
}
