// Deny rules that fire on fewer calls than they seem to.
import type { Problem } from "../../manifest/problem.js";
import {
  appliesTo,
  approvesEachCall,
  deniesOf,
  grantsOf,
  holdsOn,
  type SettingsContext,
  type Deny,
  type Placed,
  quoted,
} from "../../manifest/context.js";
import { isUnconditional } from "./rules.js";

export function* checkNarrowDenies(context: SettingsContext): Generator<Problem> {
  for (const deny of context.denies) {
    yield* checkKinds(deny, context);
    yield* checkAlternatives(deny);
  }
}

function* checkKinds({ rule, place, server }: Placed<Deny>, context: SettingsContext): Generator<Problem> {
  if (!rule.kinds?.includes("write") || rule.kinds.includes("destructive")) return;
  const standsIn = (other: Deny) =>
    (isUnconditional(other) || !isUnconditional(rule)) &&
    (!other.roles || Boolean(rule.roles?.every((role) => other.roles!.includes(role))));
  const missed = context.tools.find(
    (tool) =>
      holdsOn({ server }, tool.serverName) &&
      appliesTo({ ...rule, kinds: ["destructive"] }, tool) &&
      // A subject can have several roles, so any grant counts.
      grantsOf(tool, context).some((grant) => !(rule.approval && approvesEachCall(grant))) &&
      !deniesOf(tool, context).some((other) => standsIn(other.rule)),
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
