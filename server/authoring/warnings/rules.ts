// Rules that can never take effect.
import type { Listing } from "../../manifest/listing.js";
import type { DocumentPlace, Problem } from "../../manifest/problem.js";
import type { Deny, Grant, Placed, SettingsContext } from "../../manifest/context.js";
import { entriesOf, reaches } from "../../manifest/context.js";
import { keysIn } from "../../targets/registry.js";

const DENY_KEYS = keysIn("deny");

export function* checkRules(context: SettingsContext): Generator<Problem> {
  for (const grant of context.grants) yield* checkUnusedKeys(grant);
  for (const deny of context.denies) yield* checkDeny(deny);
  yield* checkClassification(context);
  yield* checkDefaultLevel(context);
}

function* checkUnusedKeys({ rule, place, tools }: Placed<Grant>): Generator<Problem> {
  for (const [key, type] of idleKeys("grant", rule, tools))
    yield unused(
      place,
      key,
      `none of this grant's tools has a target of type ${type}, so ${key} limits nothing`,
    );
}

/** The rule's keys for the types of target that none of these tools has. */
function idleKeys(
  section: "grant" | "deny" | "classification",
  rule: object,
  tools: Listing[],
): [string, string][] {
  return keysIn(section).filter(
    ([key, type]) => entriesOf(rule, key) && !tools.some((tool) => reaches(tool, type)),
  );
}

function unused(place: DocumentPlace, key: string, message: string): Problem {
  const cure = `Give the tools their targets, or remove ${key}`;
  return { code: "unused_restriction", place: [...place, key], message, cure };
}

/** Whether the rule fires whatever the arguments are. */
export function isUnconditional(rule: Deny): boolean {
  return !rule.when && !DENY_KEYS.some(([key]) => entriesOf(rule, key));
}

function* checkDeny({ rule, place, tools }: Placed<Deny>): Generator<Problem> {
  const never = (why: string, cure: string) => ({
    code: "never_fires",
    place,
    message: `${why}, so this rule never fires`,
    cure,
  });
  const [idle] = idleKeys("deny", rule, tools);
  if (tools.length === 0) {
    const keys = (["servers", "capabilities", "kinds"] as const).filter((key) => rule[key]);
    if (keys.length > 0)
      yield {
        ...never(
          `no tool matches its ${keys.join(" and ")}`,
          "A tool must match every key: correct one, or split the rule",
        ),
        // A rule for a whole kind or server is there for the tools that are listed later.
        harmless: !rule.capabilities,
      };
  } else if (idle) {
    yield never(`none of its tools has a target of type ${idle[1]}`, "Give the tool that target");
  } else if (rule.roles?.every((role) => rule.except_roles?.includes(role))) {
    yield never("each of its roles is also in except_roles", "Remove the role from one list");
  }
}

function* checkClassification({ settings, classification }: SettingsContext): Generator<Problem> {
  if (!settings.servers) return;
  for (const { rule, place, tools } of classification) {
    for (const [key, type] of idleKeys("classification", rule, tools))
      yield unused(place, key, `no tool has a target of type ${type}, so these ${key} are not protected`);
  }
}

function* checkDefaultLevel({ classification, grants }: SettingsContext): Generator<Problem> {
  if (grants.length === 0 || grants.some(({ rule }) => rule.max_sensitivity === "public")) return;
  for (const { rule, place } of classification) {
    if (rule.sensitivity !== "internal") continue;
    yield {
      code: "unused_restriction",
      place: [...place, "sensitivity"],
      message: "every grant reaches what is internal, so this protects nothing",
      cure: "Write confidential, and raise max_sensitivity in the grants that may reach it",
    };
  }
}
