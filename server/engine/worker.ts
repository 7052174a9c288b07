// The thread that evaluates one policy.
import { parentPort, workerData } from "node:worker_threads";
import { messageOf, OctroiError } from "../errors.js";
import { instantiate, type PolicyInstance } from "./instance.js";
import { CALL_FIELDS, IDLE, SLICE_MICROS } from "./messages.js";
import type { Answers, Calls, LoadReport, Outcome, WorkerSetup } from "./messages.js";

/** How long finished answers may wait for the rest of their batch. */
const HOLD_MS = 2;

const port = parentPort!;
const setup = workerData as WorkerSetup;
let sliceMicros = 0;

port.postMessage(load());

function load(): LoadReport {
  try {
    const policy = instantiate(setup.module, setup.data, setup.memoryMb);
    setup.data = ""; // The Wasm memory has it now.
    port.on("message", (calls: Calls) => answer(policy, calls));
    return { entrypoints: policy.entrypoints };
  } catch (error) {
    const code = error instanceof OctroiError ? error.code : "invalid_module";
    return { refusal: { code, message: messageOf(error) } };
  }
}

function answer(policy: PolicyInstance, calls: Calls): void {
  if (calls.length === 0) sliceMicros = 0;
  let answers: Answers = [];
  let started = performance.now();
  let lastPosted = started;
  for (let at = 0; at < calls.length && sliceMicros < SLICE_MICROS; at += CALL_FIELDS) {
    Atomics.store(setup.running, 0, calls[at] as number);
    const outcome = attempt(policy, calls, at);
    const finished = performance.now();
    const micros = Math.round((finished - started) * 1000);
    answers.push(outcome, micros);
    sliceMicros += micros;
    started = finished;
    const goesOn = at + CALL_FIELDS < calls.length && sliceMicros < SLICE_MICROS;
    if (goesOn && finished - lastPosted < HOLD_MS) continue;
    Atomics.store(setup.running, 0, IDLE);
    port.postMessage(answers);
    answers = [];
    started = lastPosted = performance.now();
  }
}

function attempt(policy: PolicyInstance, calls: Calls, at: number): Outcome {
  try {
    return policy.evaluate(
      calls[at + 1] as number,
      calls[at + 2] as string | undefined,
      calls[at + 3] as number,
    );
  } catch (error) {
    return { failure: messageOf(error) };
  }
}
