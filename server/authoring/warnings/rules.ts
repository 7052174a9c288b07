// Rules that can never take effect.
import { exceeds } from "../../call.js";
import type { Listing } from "../../manifest/listing.js";
import type { DocumentPlace, Problem } from "../../manifest/problem.js";
import type { Deny, Grant, Placed, SettingsContext } from "../../manifest/context.js";
import {
  classificationOf,
  deniesOf,
  entriesOf,
  quoted,
  reaches,
  targetTypes,
  toolsWith,
} from "../../manifest/context.js";
import { adviceFor, keysIn } from "../../targets/registry.js";

const DENY_KEYS = keysIn("deny");

export function* checkRules(context: SettingsContext): Generator<Problem> {
  for (const grant of context.grants) {
    yield* checkUnusedKeys(grant);
    yield* checkCoverage(grant, context);
  }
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

function* checkCoverage(grant: Placed<Grant>, context: SettingsContext): Generator<Problem> {
  const { rule, place } = grant;
  for (const [index, capability] of rule.capabilities.entries()) {
    const obstacles = toolsWith(capability, grant).map(
      (tool) => missingKey(rule, tool) ?? tooSensitive(rule, tool, context) ?? denied(rule, tool, context),
    );
    if (obstacles.length === 0 || obstacles.includes(undefined)) continue;
    const { why, cure } = obstacles[0]!;
    const message = `this grant allows no call to ${capability}, because ${why}`;
    yield { code: "covers_nothing", place: [...place, "capabilities", index], message, cure };
  }
}

type Obstacle = { why: string; cure: string } | undefined;

function requiredTypes(tool: Listing): string[] {
  return targetTypes(tool, (target) => !target.optional || target.default !== undefined);
}

function missingKey(grant: Grant, tool: Listing): Obstacle {
  const lacks = (key: string) => !entriesOf(grant, key)?.length;
  for (const type of requiredTypes(tool)) {
    const keys = adviceFor(type)?.coveredBy(tool.entry.kind);
    if (keys?.every(lacks))
      return { why: `it lists no ${keys[0]}`, cure: `Add ${keys[0]}; left out, they cover nothing` };
    if (type === "command" && lacks("paths") && !grant.commands!.includes("*"))
      return { why: "it lists no paths", cure: "Add the folder that the commands run in to paths" };
  }
}

function tooSensitive(grant: Grant, tool: Listing, context: SettingsContext): Obstacle {
  const ceiling = grant.max_sensitivity ?? "internal";
  const above = classificationOf(tool.serverName, context).filter(({ sensitivity }) =>
    exceeds(sensitivity, ceiling),
  );
  const isHidden = keysIn("classification").some(([key, type]) => {
    if (!requiredTypes(tool).includes(type)) return false;
    const advice = adviceFor(type)!;
    const hidden = above.flatMap((rule) => entriesOf(rule, key) ?? []);
    const listed = advice.coveredBy(tool.entry.kind).flatMap((it) => entriesOf(grant, it) ?? []);
    return listed.every((entry) => hidden.some((it) => advice.includes(it, entry)));
  });
  if (isHidden)
    return { why: `all that it lists is classified above ${ceiling}`, cure: "Raise its max_sensitivity" };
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
