import { createPool, type Pool, type PoolOptions } from "../concurrency/pool/pool.js";
import { OctroiError } from "../errors.js";
import type { JsonObject } from "../json/value.js";
import { SCREEN_JOBS, type ScreenJobs } from "./jobs.js";
import type {
  ArgumentRules,
  MaskedArguments,
  Screened,
  ScreenedListing,
  ScreenRules,
  SecretRules,
} from "./rules.js";
import { isOpenEnded } from "./secrets/custom.js";
import type { SplitBody } from "./split.js";

/** The work is shared fairly between callers, which `callerId` tells apart. */
export interface Screener {
  /** Threads that belong to no revision. They start on first need. */
  workers: Pool<ScreenJobs>;
  /** Masks any JSON that is part of a call. Resolves to undefined if it holds no secret. */
  maskArguments(json: string, rules: ArgumentRules, callerId: string): Promise<MaskedArguments | undefined>;
  /** Takes the body of a Complete or Screen request apart. */
  split(body: Buffer, callerId: string): Promise<SplitBody>;
  /** Masks and caps any JSON value. A small one is screened in this thread, unless there are workers `forSmall`. */
  screen(json: string, rules: ScreenRules, callerId: string, forSmall?: Pool<object>): Promise<Screened>;
  /** Masks secrets in listed tools, resources or prompts, and relaxes each `outputSchema`. */
  screenListing(items: JsonObject[], rules: SecretRules, callerId: string): Promise<ScreenedListing>;
  /** Lets the waiting jobs finish, and stops the threads. */
  close(): Promise<void>;
}

const LIMITS = { jobMs: 60_000, waitMs: 60_000, memoryMb: 1024 };

/** A running job can't be paused, so jobs above this size have their own thread, where they delay no small one. */
const LARGE_BYTES = 1024 * 1024;

/** Up to here, the work is too short to hold up decisions. */
const INLINE_BYTES = 16 * 1024;

/** A bundle's pattern costs about as much as all the built-in ones together, or at worst the square of that. */
function isQuick(bytes: number, patterns: SecretRules["patterns"]): boolean {
  const passes = patterns.reduce((sum, { pattern }) => sum + (isOpenEnded(pattern) ? 1 + bytes / 64 : 1), 1);
  return bytes * passes <= INLINE_BYTES;
}

export function createScreener({
  digestKey,
  ...options
}: { digestKey: Buffer } & Partial<PoolOptions>): Screener {
  const workers = createPool<ScreenJobs>({ ...LIMITS, ...options });
  const large = createPool<ScreenJobs>({ ...LIMITS, ...options, size: 1 });

  async function run<Name extends keyof ScreenJobs>(
    name: Name,
    args: Parameters<ScreenJobs[Name]>,
    callerId: string,
    rules?: SecretRules,
    forSmall?: Pool<object>,
  ): Promise<ReturnType<ScreenJobs[Name]>> {
    const bytes = args[0].length;
    const pool = isQuick(bytes, rules?.patterns ?? []) ? forSmall : bytes > LARGE_BYTES ? large : workers;
    if (!pool) return (SCREEN_JOBS[name] as (...args: unknown[]) => ReturnType<ScreenJobs[Name]>)(...args);
    return (pool as Pool<ScreenJobs>).run(name, args, bytes, callerId).catch((cause: unknown) => {
      if (cause instanceof OctroiError) throw cause;
      throw new OctroiError("screening_failed", "The result could not be screened.", { cause });
    });
  }

  return {
    workers,
    maskArguments: (json, rules, callerId) => run("maskArguments", [json, rules, digestKey], callerId, rules),
    split: (body, callerId) => run("split", [body], callerId),
    screen: (json, rules, callerId, forSmall) =>
      run("screen", [json, rules, digestKey], callerId, rules, forSmall),
    screenListing: (items, rules, callerId) =>
      run("screenListing", [JSON.stringify(items), rules], callerId, rules),
    close: async () => void (await Promise.all([workers.close(), large.close()])),
  };
}
