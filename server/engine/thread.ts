// Starts, watches and stops one policy worker, from the main thread.
import { Worker } from "node:worker_threads";
import { messageOf } from "../errors.js";
import { shippedPath } from "../paths.js";
import type { Answers, Calls, CompiledPolicy, LoadReport } from "./messages.js";
import type { EngineLimits } from "./policy.js";
import { createWatchdog } from "./watchdog.js";

const LOAD_TIMEOUT_MS = 60_000;

export interface Thread {
  loaded: Promise<LoadReport>;
  send(calls: Calls): void;
  stop(): Promise<unknown>;
}

export interface ThreadListener {
  busy(): boolean;
  answered(answers: Answers): void;
  /** The worker is gone. `culprit` is the id of the call that it was evaluating, or IDLE. */
  lost(culprit: number, why: string, micros: number): void;
}

/** The listener is not called after the worker has stopped or failed. */
export function startThread(policy: CompiledPolicy, limits: EngineLimits, listener: ThreadListener): Thread {
  const running = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker = new Worker(shippedPath("dist/server/engine/worker.js"), {
    workerData: { ...policy, memoryMb: limits.memoryMb, running },
    execArgv: [],
    // Its garbage is short-lived strings, so a small young generation saves memory at no cost in time.
    resourceLimits: { maxYoungGenerationSizeMb: 3 },
  });
  const watchdog = createWatchdog(limits, {
    running: () => Atomics.load(running, 0),
    busy: () => listener.busy(),
    exceeded: (id, why, spentMs) => lose(why, id, Math.round(spentMs * 1000)),
  });
  const loading = setTimeout(() => lose(`it did not load in ${LOAD_TIMEOUT_MS / 1000} s`), LOAD_TIMEOUT_MS);
  let report: (report: LoadReport) => void;
  const loaded = new Promise<LoadReport>((resolve) => (report = resolve));
  let stopped = false;

  function stop(): Promise<unknown> {
    stopped = true;
    watchdog.stop();
    clearTimeout(loading);
    return worker.terminate();
  }

  function lose(why: string, culprit = Atomics.load(running, 0), micros = 0): void {
    if (stopped) return;
    void stop();
    report({ refusal: { code: "invalid_module", message: why } });
    listener.lost(culprit, why, micros);
  }

  worker.on("message", (message: Answers | LoadReport) => {
    if (stopped) return;
    if (Array.isArray(message)) return listener.answered(message);
    clearTimeout(loading);
    report(message);
    if ("refusal" in message) lose(message.refusal.message);
  });
  worker.on("error", (error) => lose(messageOf(error)));

  return {
    loaded,
    send(calls) {
      worker.postMessage(calls);
      watchdog.start();
    },
    stop,
  };
}
