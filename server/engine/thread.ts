// One worker's life, as the main thread sees it.
import { Worker } from "node:worker_threads";
import { messageOf } from "../errors.js";
import { shippedPath } from "../paths.js";
import { watchDeadline } from "./deadline.js";
import type { Answers, Calls, LoadReport } from "./messages.js";
import type { EngineLimits } from "./policy.js";

const MEGABYTE = 1 << 20;
/** The JavaScript heap that the worker's own code and one batch of inputs need. */
const BASE_HEAP_MB = 48;
const LOAD_TIMEOUT_MS = 60_000;

export interface CompiledPolicy {
  module: WebAssembly.Module;
  data: string;
}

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

/** A thread that is stopped or lost tells its listener nothing more. */
export function startThread(policy: CompiledPolicy, limits: EngineLimits, listener: ThreadListener): Thread {
  const running = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker = new Worker(shippedPath("dist/server/engine/worker.js"), {
    workerData: { ...policy, memoryMb: limits.memoryMb, running },
    execArgv: [],
    // Built-ins allocate outside the Wasm memory, so the JavaScript heap has a ceiling too.
    resourceLimits: {
      maxYoungGenerationSizeMb: 3,
      maxOldGenerationSizeMb: BASE_HEAP_MB + limits.memoryMb + (4 * policy.data.length) / MEGABYTE,
    },
  });
  const watch = watchDeadline(limits.deadlineMs, {
    running: () => Atomics.load(running, 0),
    busy: () => listener.busy(),
    overdue: (id) => lose(`it ran for more than ${limits.deadlineMs} ms`, id, limits.deadlineMs * 1000),
  });
  const loading = setTimeout(() => lose(`it did not load in ${LOAD_TIMEOUT_MS / 1000} s`), LOAD_TIMEOUT_MS);
  let report: (report: LoadReport) => void;
  const loaded = new Promise<LoadReport>((resolve) => (report = resolve));
  let stopped = false;

  function stop(): Promise<unknown> {
    stopped = true;
    watch.stop();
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
  worker.on("error", (error: NodeJS.ErrnoException) =>
    lose(
      error.code === "ERR_WORKER_OUT_OF_MEMORY"
        ? `it needs more than ${limits.memoryMb} MB`
        : messageOf(error),
    ),
  );

  return {
    loaded,
    send(calls) {
      worker.postMessage(calls);
      watch.start();
    },
    stop,
  };
}
