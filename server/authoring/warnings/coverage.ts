// Grants that allow no call. The pack says what a grant covers.
import { setImmediate } from "node:timers/promises";
import {
  deniesOf,
  type Grant,
  type Placed,
  quoted,
  type SettingsContext,
  targetTypes,
  toolsWith,
} from "../../manifest/context.js";
import type { Listing } from "../../manifest/listing.js";
import type { Problem } from "../../manifest/problem.js";
import { adviceFor, keysIn } from "../../targets/registry.js";
import { ALL_TIME, type LoadExamples } from "./examples.js";
import { isUnconditional } from "./rules.js";

type Obstacle = { why: string; cure: string } | undefined;

const TARGET_KEYS = ["max_sensitivity", ...keysIn("grant").map(([key]) => key)];

export async function checkCoverage(context: SettingsContext, load: LoadExamples): Promise<Problem[]> {
  // Other checks look at a grant's conditions, so these have only its lists and its level.
  const listsOf = new Map(
    context.grants
      .filter(({ tools }) => tools.some((tool) => requiredTypes(tool).length > 0))
      .map((grant) => {
        const rule = Object.fromEntries(
          Object.entries(grant.rule).filter(([key]) => TARGET_KEYS.includes(key)),
        );
        return [grant, { ...grant, rule: rule as Grant }];
      }),
  );
  const examples = listsOf.size > 0 ? await load([...listsOf.values()]) : undefined;

  async function obstacleTo(grant: Placed<Grant>, tool: Listing): Promise<Obstacle> {
    const lists = listsOf.get(grant)!;
    if (requiredTypes(tool).length === 0 || !examples!.find(tool, [lists], ALL_TIME).next().done)
      return denied(grant.rule, tool, context);
    const raised = { ...lists, rule: { ...lists.rule, max_sensitivity: "critical" as const } };
    if (!(await load([raised])).find(tool, [raised], ALL_TIME).next().done) {
      const why = `all that it lists is classified above ${grant.rule.max_sensitivity ?? "internal"}`;
      return { why, cure: "Raise its max_sensitivity" };
    }
    // A schema can refuse every sample call. That is no fault of the grant.
    if (examples!.find(tool, [], { ...ALL_TIME, from: [lists] }).next().done) return undefined;
    const keys = requiredTypes(tool).flatMap((type) => adviceFor(type)?.grantKeys ?? []);
    const missing = keys.find((key) => !(key in lists.rule));
    return missing
      ? { why: `it lists no ${missing}`, cure: `Add ${missing}; left out, they cover nothing` }
      : { why: `its ${keys.join(" and ")} cover nothing that the tool can reach`, cure: "Correct them" };
  }

  const problems: Problem[] = [];
  for (const grant of context.grants) {
    // Decisions go on between one grant and the next.
    await setImmediate();
    for (const [index, capability] of grant.rule.capabilities.entries()) {
      let obstacle: Obstacle;
      for (const tool of toolsWith(capability, grant)) if (!(obstacle = await obstacleTo(grant, tool))) break;
      if (!obstacle) continue;
      const message = `this grant allows no call to ${capability}, because ${obstacle.why}`;
      problems.push({
        code: "covers_nothing",
        place: [...grant.place, "capabilities", index],
        message,
        cure: obstacle.cure,
      });
    }
  }
  return problems;
}

function requiredTypes(tool: Listing): string[] {
  return targetTypes(tool, (it) => it.type !== "tenant" && (!it.optional || it.default !== undefined));
}

function denied(grant: Grant, tool: Listing, context: SettingsContext): Obstacle {
  const deny = deniesOf(tool, context).find(
    ({ rule }) =>
      isUnconditional(rule) &&
      !(rule.approval ?? rule.subjects ?? rule.except_roles) &&
      grant.roles.every((role) => rule.roles?.includes(role) ?? true),
  );
  return (
    deny && {
      why: `the rule ${quoted(deny.rule.id)} denies them all`,
      cure: "Remove the capability, or narrow that rule",
    }
  );
}
