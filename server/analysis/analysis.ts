// What the rules of one version of the settings cover. Every answer comes from the pack, with a call that shows it.
import { addedBy } from "../decision/input.js";
import type { Listing } from "../manifest/listing.js";
import { buildInput } from "../policy-input.js";
import { explore, type Question } from "./explore.js";
import { admit, type Version } from "./marks.js";
import { createMatcher, type Rule } from "./matcher.js";
import type { Sample } from "./sample.js";

export type { Rule, Sample };

export interface Analysis {
  /** One valid call for each combination of these rules that a call can match. With `doubts`, some may be missing. */
  samples(
    tool: Listing,
    rules: Rule[],
    options?: Partial<Pick<Question, "roles" | "target" | "now">>,
  ): { samples: Sample[]; doubts: string[] };
  /** Whether a grant covers the call, or a deny rule fires on it, if it is for that role and that tool. */
  covers(rule: Rule, sample: Sample): boolean;
}

export async function analyse(version: Version): Promise<Analysis> {
  const { context } = version;
  const matcher = await createMatcher(context, [...context.grants, ...context.denies]);
  return {
    samples(tool, rules, options) {
      const question = { roles: [], now: Date.now(), ...options };
      const { samples, doubts, lastingDoubts } = explore([{ ...version, matcher, tool, rules }], question);
      return { samples, doubts: [...doubts, ...lastingDoubts] };
    },
    covers(rule, { call, facts }) {
      const admitted = admit(version, call);
      if (typeof admitted === "string") return false;
      const objection = matcher.objection(
        matcher.partOf(rule, "whole")!,
        buildInput(call, addedBy(admitted, facts)),
      );
      return objection === undefined || objection === "confirm_required";
    },
  };
}
