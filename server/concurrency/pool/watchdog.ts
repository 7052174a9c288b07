import { IDLE } from "./messages.js";

const CHECKS_PER_DEADLINE = 10;
const LONGEST_GAP_MS = 25;
const MEGABYTE = 1 << 20;
/** Memory growth during one job that is put down to the rest of the service. */
const SLACK_MB = 128;

export interface Watchdog {
  /** Starts the checks, unless they are under way. */
  start(): void;
  stop(): void;
}

interface Watched {
  /** The id of the job or the step that is running, or IDLE. */
  running(): number;
  /** Whether any job is still unanswered. The checks pause when none is. */
  busy(): boolean;
  exceeded(id: number, why: string, spentMs: number): void;
}

/**
 * Watches jobs from outside, with one timer for all of them.
 *
 * Time counts against a job only while it is the one running and the process is using a processor, so a long
 * queue, a pause or a starved machine makes no job overdue.
 *
 * Memory is judged by the growth of the process. A worker's own heap
 * limit won't do for that: one allocation far past it aborts the whole process.
 */
export function createWatchdog(
  { deadlineMs, memoryMb }: Record<"deadlineMs" | "memoryMb", number>,
  watched: Watched,
): Watchdog {
  const gapMs = Math.min(deadlineMs / CHECKS_PER_DEADLINE, LONGEST_GAP_MS);
  let timer: NodeJS.Timeout | undefined;
  let last = usage();
  let job = { id: IDLE, spentMs: 0, startMb: 0 };

  function check(): void {
    if (!watched.busy()) return stop();
    const [id, before, now] = [watched.running(), last, (last = usage())];
    if (id === IDLE || id !== job.id) {
      job = { id, spentMs: 0, startMb: now.residentMb };
      return;
    }
    job.spentMs += Math.min(now.wallMs - before.wallMs, now.processorMs - before.processorMs);
    if (job.spentMs >= deadlineMs) {
      watched.exceeded(id, `it ran for more than ${deadlineMs} ms`, job.spentMs);
    } else if (now.residentMb - job.startMb > memoryMb + SLACK_MB) {
      watched.exceeded(id, `it needs more than ${memoryMb} MB`, job.spentMs);
    }
  }

  function stop(): void {
    clearInterval(timer);
    timer = undefined;
  }

  return { start: () => void (timer ??= setInterval(check, gapMs)), stop };
}

function usage(): { wallMs: number; processorMs: number; residentMb: number } {
  const { user, system } = process.cpuUsage();
  return {
    wallMs: performance.now(),
    processorMs: (user + system) / 1000,
    residentMb: process.memoryUsage.rss() / MEGABYTE,
  };
}
