import type { JsonObject } from "../json/value.js";
import { type Job, type Jobs, runJob } from "./jobs.js";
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
import { createWorkerQueue, type WorkerLimits } from "./worker-queue.js";

export interface ArgumentScreener {
  /** Masks any JSON that is part of a call. Resolves to undefined if it holds no secret. */
  maskArguments(json: string, rules: ArgumentRules, callerId?: string): Promise<MaskedArguments | undefined>;
}

/** The work is shared fairly between callers, which `callerId` tells apart. */
export interface Screener extends ArgumentScreener {
  /** Takes the body of a Complete or Screen request apart. */
  split(body: Buffer, callerId: string): Promise<SplitBody>;
  /** Masks and caps any JSON value. */
  screen(json: string, rules: ScreenRules, callerId: string): Promise<Screened>;
  /** Masks secrets in listed tools, resources or prompts, and relaxes each `outputSchema`. */
  screenListing(items: JsonObject[], rules: SecretRules, callerId: string): Promise<ScreenedListing>;
  /** Lets the waiting jobs finish, and stops the threads. */
  close(): Promise<void>;
}

const DEFAULT_LIMITS: WorkerLimits = { queueBytes: 128 * 1024 * 1024, jobMs: 60_000 };

/** Up to here, the work is too short to hold up decisions. */
const INLINE_BYTES = 16 * 1024;

/** A bundle's pattern costs about as much as all the built-in ones together, or at worst the square of that. */
function isQuick(bytes: number, patterns: SecretRules["patterns"]): boolean {
  const passes = patterns.reduce((sum, { pattern }) => sum + (isOpenEnded(pattern) ? 1 + bytes / 64 : 1), 1);
  return bytes * passes <= INLINE_BYTES;
}

/** Works in the calling thread, for a command that has no other callers to delay, and that stores no mask. */
export const inlineScreener: ArgumentScreener = {
  maskArguments: (json, rules) =>
    Promise.resolve(runJob({ name: "maskArguments", args: [json, rules, Buffer.alloc(0)] })),
};

export function createScreener(options: { digestKey: Buffer; limits?: Partial<WorkerLimits> }): Screener {
  const queue = createWorkerQueue({ ...DEFAULT_LIMITS, ...options.limits });

  async function run<Name extends keyof Jobs>(
    job: Job<Name>,
    bytes: number,
    callerId: string,
    rules?: SecretRules,
  ) {
    if (isQuick(bytes, rules?.patterns ?? [])) return runJob(job);
    return (await queue.run(job, bytes, callerId)) as ReturnType<Jobs[Name]>;
  }

  return {
    maskArguments: (json, rules, callerId = "") =>
      run({ name: "maskArguments", args: [json, rules, options.digestKey] }, json.length, callerId, rules),
    split: (body, callerId) => run({ name: "split", args: [body] }, body.length, callerId),
    screen: (json, rules, callerId) =>
      run({ name: "screen", args: [json, rules, options.digestKey] }, json.length, callerId, rules),
    async screenListing(items, rules, callerId) {
      const json = JSON.stringify(items);
      return run({ name: "screenListing", args: [json, rules] }, json.length, callerId, rules);
    },
    close: () => queue.close(),
  };
}
