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

/**
 * The work is shared fairly between callers. `near` is a pool that already runs, which may take small jobs. It takes
 * all of them while `othersWait`, so that a batch's results are ready together and share one commit.
 */
type Asker = [callerId: string, near?: Pool<object>, othersWait?: boolean];

export interface Screener {
  /** Threads that belong to no revision. They start on first need. */
  workers: Pool<ScreenJobs>;
  /** Masks any JSON that is part of a call. Resolves to undefined if it holds no secret. */
  maskArguments(json: string, rules: ArgumentRules, ...asker: Asker): Promise<MaskedArguments | undefined>;
  /** Takes the body of a Complete or Screen request apart. */
  split(body: Buffer, ...asker: Asker): Promise<SplitBody>;
  /** Masks and caps any JSON value. */
  screen(json: string, rules: ScreenRules, ...asker: Asker): Promise<Screened>;
  /** Masks secrets in listed tools, resources or prompts, and relaxes each `outputSchema`. */
  screenListing(items: JsonObject[], rules: SecretRules, ...asker: Asker): Promise<ScreenedListing>;
  /** Lets the waiting jobs finish, and stops the threads. */
  close(): Promise<void>;
}

const LIMITS = { jobMs: 60_000, waitMs: 60_000, memoryMb: 1024 };

/** A running job can't be paused, so jobs above this size have their own thread, where they delay no small one. */
const LARGE_BYTES = 1024 * 1024;

/** Up to here, a job may run in the main thread, which saves a lone caller the trip to a worker. */
const INLINE_BYTES = 16 * 1024;
/** The most of the main thread's time that such jobs take. */
const INLINE_SHARE = 1 / 20;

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

  let inlineFrom = 0;

  async function run<Name extends keyof ScreenJobs>(
    name: Name,
    args: Parameters<ScreenJobs[Name]>,
    [callerId, near, othersWait]: Asker,
    rules?: SecretRules,
  ): Promise<ReturnType<ScreenJobs[Name]>> {
    const [bytes, now] = [args[0].length, performance.now()];
    const forSmall: Pool<ScreenJobs> | undefined = othersWait || now < inlineFrom ? near : undefined;
    const pool = isQuick(bytes, rules?.patterns ?? []) ? forSmall : bytes > LARGE_BYTES ? large : workers;
    if (pool) return pool.run(name, args, bytes, callerId).catch(failed);
    try {
      return (SCREEN_JOBS[name] as (...args: unknown[]) => ReturnType<ScreenJobs[Name]>)(...args);
    } finally {
      if (near) inlineFrom = now + (performance.now() - now) / INLINE_SHARE;
    }
  }

  return {
    workers,
    maskArguments: (json, rules, ...asker) => run("maskArguments", [json, rules, digestKey], asker, rules),
    split: (body, ...asker) => run("split", [body], asker),
    async screen(json, rules, ...asker) {
      const screened = await run("screen", [json, rules, digestKey], asker, rules);
      return Object.assign(screened, { json: screened.json ?? json });
    },
    screenListing: (items, rules, ...asker) =>
      run("screenListing", [JSON.stringify(items), rules], asker, rules),
    close: async () => void (await Promise.all([workers.close(), large.close()])),
  };
}

function failed(cause: unknown): never {
  if (cause instanceof OctroiError) throw cause;
  throw new OctroiError("screening_failed", "The result could not be screened.", { cause });
}
