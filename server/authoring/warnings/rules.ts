// Rules that can never take effect.
import { exceeds } from "../../call.js";
import type { Listing } from "../../manifest/listing.js";
import type { Problem } from "../../manifest/problem.js";
import { includesPath } from "./containment.js";
import {
  appliesTo,
  type SettingsContext,
  type Deny,
  entriesOf,
  type Grant,
  hasTarget,
  isFileUri,
  LIMITED_TYPES,
  type Placed,
  quoted,
} from "./context.js";

/** For each type of target, the keys of a grant that can cover it. The first is the usual one. */
const COVERING_KEYS: Record<string, string[]> = {
  file: ["paths", "write_paths"],
  url: ["hosts"],
  sql: ["tables"],
  email: ["recipients"],
  command: ["commands"],
};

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
  for (const [key, types] of Object.entries(LIMITED_TYPES)) {
    if (!entriesOf(rule, key) || tools.some((tool) => hasTarget(tool, types))) continue;
    const message = `none of this grant's tools has a target of type ${types[0]}, so ${key} limits nothing`;
    yield {
      code: "unused_restriction",
      place: [...place, key],
      message,
      cure: `Give the tools their targets, or remove ${key}`,
    };
  }
}

function* checkCoverage({ rule, place }: Placed<Grant>, context: SettingsContext): Generator<Problem> {
  for (const [index, capability] of rule.capabilities.entries()) {
    const tools = context.toolsFor.get(capability) ?? [];
    const obstacles = tools.map(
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
  const required = tool.entry.targets.filter((target) => !target.optional || target.default !== undefined);
  return [...required.map(({ type }) => type), ...(isFileUri(tool) ? ["file"] : [])];
}

function missingKey(grant: Grant, tool: Listing): Obstacle {
  const lacks = (key: string) => !entriesOf(grant, key)?.length;
  for (const type of requiredTypes(tool)) {
    const keys = COVERING_KEYS[type]?.filter((key) => key !== "write_paths" || tool.entry.kind !== "read");
    if (keys?.every(lacks))
      return { why: `it lists no ${keys[0]}`, cure: `Add ${keys[0]}; left out, they cover nothing` };
    if (type === "command" && lacks("paths") && !entriesOf(grant, "commands")!.includes("*"))
      return { why: "it lists no paths", cure: "Add the folder that the commands run in to paths" };
  }
}

function tooSensitive(grant: Grant, tool: Listing, { settings }: SettingsContext): Obstacle {
  const ceiling = grant.max_sensitivity ?? "internal";
  const above = (settings.classification ?? []).filter(({ sensitivity }) => exceeds(sensitivity, ceiling));
  const isHiddenPath = (path: string) =>
    above.some(({ paths }) => paths?.some((it) => includesPath(it, path)));
  const isHiddenTable = (table: string) =>
    above.some(({ tables }) => tables?.includes(table) || tables?.includes(table.replace(/[^.]*$/, "*")));
  const types = requiredTypes(tool);
  const isHidden =
    (types.includes("file") && [...(grant.paths ?? []), ...(grant.write_paths ?? [])].every(isHiddenPath)) ||
    (types.includes("sql") && grant.tables?.every(isHiddenTable));
  if (isHidden)
    return { why: `all that it lists is classified above ${ceiling}`, cure: "Raise its max_sensitivity" };
}

function denied(grant: Grant, tool: Listing, { denies }: SettingsContext): Obstacle {
  const deny = denies.find(
    ({ rule }) =>
      isUnconditional(rule) &&
      !(rule.approval ?? rule.subjects ?? rule.except_roles) &&
      grant.roles.every((role) => rule.roles?.includes(role) ?? true) &&
      appliesTo(rule, tool),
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
  return !rule.when && !entriesOf(rule, "commands");
}

function* checkDeny({ rule, place, tools }: Placed<Deny>): Generator<Problem> {
  const never = (why: string, cure: string) => ({
    code: "never_fires",
    place,
    message: `${why}, so this rule never fires`,
    cure,
  });
  if (tools.length === 0) {
    const keys = (["servers", "capabilities", "kinds"] as const).filter((key) => rule[key]);
    if (keys.length > 0)
      yield never(
        `no tool matches its ${keys.join(" and ")}`,
        "A tool must match every key: correct one, or split the rule",
      );
  } else if (entriesOf(rule, "commands") && !tools.some((tool) => hasTarget(tool, ["command"]))) {
    yield never("none of its tools has a target of type command", "Give the tool that target");
  } else if (rule.roles?.every((role) => rule.except_roles?.includes(role))) {
    yield never("each of its roles is also in except_roles", "Remove the role from one list");
  }
}

function* checkClassification({ settings, tools }: SettingsContext): Generator<Problem> {
  for (const key of ["paths", "tables"] as const) {
    const types = LIMITED_TYPES[key]!;
    if (!settings.servers || tools.some((tool) => hasTarget(tool, types))) continue;
    for (const [index, rule] of (settings.classification ?? []).entries()) {
      if (!rule[key]) continue;
      const message = `no tool has a target of type ${types[0]}, so these ${key} are not protected`;
      yield {
        code: "unused_restriction",
        place: ["classification", index, key],
        message,
        cure: `Give the tools their targets, or remove ${key}`,
      };
    }
  }
}

function* checkDefaultLevel({ settings, grants }: SettingsContext): Generator<Problem> {
  if (grants.length === 0 || grants.some(({ rule }) => rule.max_sensitivity === "public")) return;
  for (const [index, { sensitivity }] of (settings.classification ?? []).entries()) {
    if (sensitivity !== "internal") continue;
    yield {
      code: "unused_restriction",
      place: ["classification", index, "sensitivity"],
      message: "every grant reaches what is internal, so this protects nothing",
      cure: "Write confidential, and raise max_sensitivity in the grants that may reach it",
    };
  }
}
