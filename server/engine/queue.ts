// Queues one policy's evaluations, keeps each caller's in order, and replaces the worker when it fails.
import { ANSWER_FIELDS, IDLE, SLICE_MICROS } from "./messages.js";
import type { Answers, Calls, CompiledPolicy, LoadReport, Outcome } from "./messages.js";
import type { EngineLimits, Evaluate, Evaluation } from "./policy.js";
import { startThread, type Thread } from "./thread.js";

/** The most input that the worker holds at once. Messages are copied, so the rest waits here. */
const WINDOW_CHARACTERS = 2 << 20;
/** Once this many calls wait, they go after the current event, and the worker overlaps the tick's other requests. */
const SEND_AT = 8;
const LAST_ID = 2 ** 30;

interface Call {
  id: number;
  entrypoint: number;
  input: string | undefined;
  nowMs: number;
  callerId?: string;
  resolve: (evaluation: Evaluation) => void;
}

export interface Queue {
  loaded: Promise<LoadReport>;
  evaluate: Evaluate<number>;
  close(): Promise<void>;
}

export function startQueue(policy: CompiledPolicy, limits: EngineLimits): Queue {
  /** Unanswered calls. The worker has the first `sent.calls` of them. */
  let calls: Call[] = [];
  let sent = { calls: 0, characters: 0 };
  let sliceMicros = 0;
  let lastId = IDLE;
  let scheduled = false;
  let closed = false;
  const closers: (() => void)[] = [];
  const start = () => startThread(policy, limits, { busy: () => sent.calls > 0, answered, lost });
  let thread: Thread | undefined = start();

  function send(): void {
    const batch: Calls = [];
    while (sent.calls < calls.length && sent.characters < WINDOW_CHARACTERS) {
      const { id, entrypoint, input, nowMs } = calls[sent.calls++]!;
      sent.characters += input?.length ?? 0;
      batch.push(id, entrypoint, input, nowMs);
    }
    if (batch.length > 0) (thread ??= start()).send(batch);
    if (closed && calls.length === 0) void release();
  }

  function sendAtEndOfTick(): void {
    if (scheduled) return;
    scheduled = true;
    setImmediate(() => {
      scheduled = false;
      send();
    });
  }

  function answered(answers: Answers): void {
    const done = calls.splice(0, answers.length / ANSWER_FIELDS);
    sent.calls -= done.length;
    done.forEach((call, index) => {
      const at = index * ANSWER_FIELDS;
      sent.characters -= call.input?.length ?? 0;
      sliceMicros += answers[at + 1] as number;
      call.resolve(evaluationOf(answers[at] as Outcome, answers[at + 1] as number));
    });
    if (sliceMicros >= SLICE_MICROS) {
      endSlice(done.at(-1));
      thread!.send([]);
    }
    send();
  }

  /** The caller that was being served goes to the back, so that its slow inputs can't starve the others. */
  function endSlice(last: Call | undefined): void {
    const isServed = (call: Call) => call.callerId === last?.callerId;
    calls = calls.filter((call) => !isServed(call)).concat(calls.filter(isServed));
    sent = { calls: 0, characters: 0 };
    sliceMicros = 0;
  }

  /** Fails the call that killed the worker, and retries the others. If none was running, all fail. */
  function lost(culprit: number, why: string, micros: number): void {
    const isBlamed = (call: Call) => culprit === IDLE || call.id === culprit;
    for (const call of calls.filter(isBlamed)) call.resolve(evaluationOf({ failure: why }, micros));
    endSlice(calls.find(isBlamed));
    calls = calls.filter((call) => !isBlamed(call));
    thread = culprit === IDLE || closed ? undefined : start();
    send();
  }

  async function release(): Promise<void> {
    const last = thread;
    thread = undefined;
    const waiting = closers.splice(0);
    await last?.stop();
    for (const resolve of waiting) resolve();
  }

  return {
    loaded: thread.loaded,
    evaluate: (entrypoint, input, nowMs, callerId) =>
      new Promise((resolve) => {
        lastId = (lastId % LAST_ID) + 1;
        calls.push({ id: lastId, entrypoint, input, nowMs, callerId, resolve });
        if (calls.length - sent.calls === SEND_AT) process.nextTick(send);
        else sendAtEndOfTick();
      }),
    close: () =>
      new Promise((resolve) => {
        closed = true;
        closers.push(resolve);
        send();
      }),
  };
}

function evaluationOf(outcome: Outcome, micros: number): Evaluation {
  if (typeof outcome === "string") return { kind: "value", json: outcome, micros };
  if (outcome === undefined) return { kind: "undefined", micros };
  return { kind: "error", message: `the evaluation failed: ${outcome.failure}`, micros };
}
