import type { JsonObject } from "../json/value.js";
import { type Job, type Jobs, runJob } from "./jobs.js";
import type { MaskedArguments, Screened, ScreenedListing, ScreenRules, SecretRules } from "./rules.js";
import { isOpenEnded } from "./secrets/custom.js";
import type { SplitBody } from "./split.js";
import { createWorkerQueue, type WorkerLimits } from "./worker-queue.js";

export interface ArgumentScreener {
  /** Masks a call's arguments: only the canaries in them, or every secret. */
  maskArguments(
    args: JsonObject,
    rules: SecretRules,
    level: "canaries" | "secrets",
    callerId: string,
  ): Promise<MaskedArguments>;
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

type MaskJob = Job<"maskArguments">;

function argumentScreener(
  run: (job: MaskJob, callerId: string) => Promise<ReturnType<Jobs["maskArguments"]>>,
): ArgumentScreener {
  return {
    async maskArguments(args, rules, level, callerId) {
      // The patterns are left out where they are not used, so that they don't count towards the job's cost.
      const used = level === "canaries" ? { ...rules, patterns: [] } : rules;
      const job: MaskJob = { name: "maskArguments", args: [JSON.stringify(args), used, level] };
      const { json, redactions } = await run(job, callerId);
      return { arguments: redactions.length > 0 ? (JSON.parse(json) as JsonObject) : args, redactions };
    },
  };
}

/** Works in the calling thread, for a command that has no other callers to delay. */
export const inlineScreener = argumentScreener((job) => Promise.resolve(runJob(job)));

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
    ...argumentScreener((job, callerId) => run(job, job.args[0].length, callerId, job.args[1])),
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
