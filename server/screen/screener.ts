import type { JsonObject } from "../json/value.js";
import { type Job, type Jobs, runJob } from "./jobs.js";
import type { Screened, ScreenedListing, ScreenRules, SecretRules } from "./rules.js";
import { isOpenEnded } from "./secrets/custom.js";
import type { SplitBody } from "./split.js";
import { createWorkerQueue, type WorkerLimits } from "./worker-queue.js";

export interface Screener {
  /** Takes the body of a Complete or Screen request apart. */
  split(body: Buffer): Promise<SplitBody>;
  /** Masks and caps any JSON value. */
  screen(json: string, rules: ScreenRules): Promise<Screened>;
  /** Masks secrets in listed tools, resources or prompts, and relaxes each `outputSchema`. */
  screenListing(items: JsonObject[], rules: SecretRules): Promise<ScreenedListing>;
  /** Lets the waiting jobs finish, and stops the worker. */
  close(): Promise<void>;
}

const DEFAULT_LIMITS: WorkerLimits = { queueBytes: 128 * 1024 * 1024, jobMs: 60_000 };

/** Up to here, the work is too short to hold up decisions. */
const INLINE_BYTES = 16 * 1024;

/** A bundle's pattern costs about as much as all the built-in ones together, or at worst the square of that. */
function isBrief(bytes: number, patterns: SecretRules["patterns"]): boolean {
  const passes = patterns.reduce((sum, { pattern }) => sum + (isOpenEnded(pattern) ? 1 + bytes / 64 : 1), 1);
  return bytes * passes <= INLINE_BYTES;
}

export function createScreener(options: { digestKey: Buffer; limits?: Partial<WorkerLimits> }): Screener {
  const queue = createWorkerQueue({ ...DEFAULT_LIMITS, ...options.limits });

  async function run<Name extends keyof Jobs>(job: Job<Name>, bytes: number, rules?: SecretRules) {
    if (isBrief(bytes, rules?.patterns ?? [])) return runJob(job);
    return (await queue.run(job, bytes)) as ReturnType<Jobs[Name]>;
  }

  return {
    split: (body) => run({ name: "split", args: [body] }, body.length),
    screen: (json, rules) =>
      run({ name: "screen", args: [json, rules, options.digestKey] }, json.length, rules),
    async screenListing(items, rules) {
      const json = JSON.stringify(items);
      return run({ name: "screenListing", args: [json, rules] }, json.length, rules);
    },
    close: () => queue.close(),
  };
}
