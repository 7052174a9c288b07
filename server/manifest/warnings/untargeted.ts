// A grant limits only the arguments that are targets. Any other that names something reaches whatever it likes.
import type { Listing } from "../listing.js";
import type { Problem } from "../problem.js";
import { appliesTo, type Context, hasTarget } from "./context.js";
import { reachingArguments } from "./reaching.js";
import { isUnconditional } from "./rules.js";

export function* checkUntargeted(context: Context): Generator<Problem> {
  for (const tool of context.tools) {
    const { capability, description = "" } = tool.entry;
    const about = `${tool.name} ${capability} ${description.slice(0, 100)} ${hasTarget(tool, ["file"]) ? "file" : ""}`;
    for (const { pointer, place, what, type, optional } of reachingArguments(tool.schema, about)) {
      if (isLimited(pointer, tool, context)) continue;
      const target =
        type &&
        `Add the target { type: ${type}, from: ${pointer}${optional ? ", optional: true" : ""} }, or put`;
      yield {
        code: "untargeted_argument",
        place: [...tool.place, "schema", ...place],
        message: `${pointer} looks like ${what}, and no target or condition limits it`,
        cure: `${target ?? "Put"} a condition or an approval on each grant of ${capability}`,
      };
    }
  }
}

function isLimited(pointer: string, tool: Listing, { grants, grantsFor, denies }: Context): boolean {
  const names = (pointers: unknown[]) => pointers.includes(pointer) || pointers.includes(`${pointer}/*`);
  if (names(tool.entry.targets.flatMap((target) => [target.from, "cwd" in target && target.cwd])))
    return true;
  const forEveryone = denies.filter(({ rule }) => !(rule.roles ?? rule.subjects) && appliesTo(rule, tool));
  if (forEveryone.some(({ rule }) => isUnconditional(rule) || names(Object.keys(rule.when ?? {}))))
    return true;
  // Where there are grants, a tool that has none can't be called at all. A draft that observes has none yet.
  const own = grantsFor.get(tool.entry.capability) ?? [];
  return (
    (grants.length > 0 || tool.server.mode === "observe") &&
    own.every(({ rule }) => rule.approval ?? names(Object.keys(rule.when ?? {})))
  );
}
