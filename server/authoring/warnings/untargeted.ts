// A grant limits only the arguments that are targets. Any other that names something reaches whatever it likes.
import type { Listing } from "../../manifest/listing.js";
import type { Problem } from "../../manifest/problem.js";
import {
  conditionOn,
  deniesOf,
  isGuarded,
  namesSame,
  reaches,
  type SettingsContext,
  targetTypes,
} from "../../manifest/context.js";
import { WORKING_FOLDER } from "../../targets/command/advice.js";
import { type ReachingArgument, reachingArguments } from "./reaching.js";
import { isUnconditional } from "./rules.js";

export function* checkUntargeted(context: SettingsContext): Generator<Problem> {
  for (const tool of context.tools) {
    for (const { pointer, name, place, what, type, optional } of reachingArgumentsOf(tool)) {
      // A file target would be the wrong cure for that one, and checkScopes names the right one.
      if (reaches(tool, "command") && WORKING_FOLDER.test(name) && pointer.lastIndexOf("/") === 0) continue;
      if (isLimited(pointer, tool, context)) continue;
      const target =
        type &&
        `Add the target { type: ${type}, from: ${pointer}${optional ? ", optional: true" : ""} }, or put`;
      yield {
        code: "untargeted_argument",
        place: [...tool.place, "schema", ...place],
        message: `${pointer} looks like ${what}, and no target or condition limits it`,
        cure: `${target ?? "Put"} a condition or an approval on each grant of ${tool.entry.capability}`,
      };
    }
  }
}

export function reachingArgumentsOf(tool: Listing): ReachingArgument[] {
  const { capability, description = "" } = tool.entry;
  const about = `${tool.name} ${capability} ${description.slice(0, 100)} ${targetTypes(tool).includes("file") ? "file" : ""}`;
  return reachingArguments(tool.schema, about);
}

/** Whether a deny rule for everyone looks at the argument, or closes the whole tool. */
export function isDeniedFor(pointer: string, tool: Listing, context: SettingsContext): boolean {
  const forEveryone = deniesOf(tool, context).filter(({ rule }) => !(rule.roles ?? rule.subjects));
  return forEveryone.some(({ rule }) => isUnconditional(rule) || conditionOn(rule, pointer));
}

function isLimited(pointer: string, tool: Listing, context: SettingsContext): boolean {
  return (
    tool.entry.targets.some((it) => namesSame(it.from, pointer) || ("cwd" in it && it.cwd === pointer)) ||
    isDeniedFor(pointer, tool, context) ||
    isGuarded(tool, context, (grant) => conditionOn(grant, pointer))
  );
}
