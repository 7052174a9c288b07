// Deny rules that fire on fewer calls than they seem to.
import type { Problem } from "../../manifest/problem.js";
import { appliesTo, type SettingsContext, type Deny, type Placed, quoted } from "../../manifest/context.js";
import { isUnconditional } from "./rules.js";

export function* checkNarrowDenies(context: SettingsContext): Generator<Problem> {
  for (const deny of context.denies) {
    yield* checkKinds(deny, context);
    yield* checkAlternatives(deny);
  }
}

function* checkKinds({ rule, place }: Placed<Deny>, context: SettingsContext): Generator<Problem> {
  if (!rule.kinds?.includes("write") || rule.kinds.includes("destructive")) return;
  const standsIn = (other: Deny) =>
    (isUnconditional(other) || !isUnconditional(rule)) &&
    (!other.roles || Boolean(rule.roles?.every((role) => other.roles!.includes(role))));
  const missed = context.tools.find(
    (tool) =>
      appliesTo({ ...rule, kinds: ["destructive"] }, tool) &&
      // A subject can have several roles, so any grant counts.
      context.grantsFor
        .get(tool.entry.capability)
        ?.some((grant) => !(rule.approval && grant.rule.approval)) &&
      !context.denies.some((other) => standsIn(other.rule) && appliesTo(other.rule, tool)),
  );
  if (!missed) return;
  yield {
    code: "narrow_deny",
    place: [...place, "kinds"],
    message: `write does not include destructive, so this rule leaves ${quoted(missed.name)} open`,
    cure: "Write [write, destructive]",
  };
}

/** The same value under two arguments, such as a cluster and a namespace, usually means "either". */
function* checkAlternatives({ rule, place }: Placed<Deny>): Generator<Problem> {
  const stems = Object.values(rule.when ?? {}).flatMap((condition) => {
    const texts = [condition.in, condition.glob].flat().filter((value) => typeof value === "string");
    const letters = texts.map((text) => text.toLowerCase().replace(/[^a-z]/g, ""));
    return [...new Set(letters.map((text) => text.slice(0, 4)))];
  });
  if (!stems.some((stem, index) => stem !== "" && stems.indexOf(stem) < index)) return;
  yield {
    code: "narrow_deny",
    place: [...place, "when"],
    message: "this rule fires only when all of its conditions hold at once",
    cure: "To deny a call that meets any one of them, write a rule for each",
  };
}
