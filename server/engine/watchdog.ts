import { IDLE } from "./messages.js";

const CHECKS_PER_DEADLINE = 10;

export interface Watch {
  /** Starts the checks, unless they are under way. */
  start(): void;
  stop(): void;
}

interface Watched {
  /** The id of the call that is being evaluated, or IDLE. */
  running(): number;
  /** Whether any call is still unanswered. The checks pause when none is. */
  busy(): boolean;
  overdue(id: number): void;
}

/**
 * Watches evaluations from outside, with one timer for all of them. Time counts against a call only while it
 * is the one running and the process is using a processor, so a long queue, a pause or a starved machine
 * makes no call overdue.
 */
export function watchDeadline(deadlineMs: number, watched: Watched): Watch {
  let timer: NodeJS.Timeout | undefined;
  let last = { id: IDLE, wallMs: 0, processorMs: 0 };
  let spentMs = 0;

  function check(): void {
    if (!watched.busy()) return stop();
    const { user, system } = process.cpuUsage();
    const now = { id: watched.running(), wallMs: performance.now(), processorMs: (user + system) / 1000 };
    const stillRunning = now.id !== IDLE && now.id === last.id;
    const elapsedMs = Math.min(now.wallMs - last.wallMs, now.processorMs - last.processorMs);
    spentMs = stillRunning ? spentMs + elapsedMs : 0;
    last = now;
    if (spentMs >= deadlineMs) watched.overdue(now.id);
  }

  function stop(): void {
    clearInterval(timer);
    timer = undefined;
  }

  return { start: () => void (timer ??= setInterval(check, deadlineMs / CHECKS_PER_DEADLINE)), stop };
}
