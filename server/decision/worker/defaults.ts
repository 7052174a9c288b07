// A schema's default is judged, because the server may apply it. But a server may also treat an argument that is sent
// quite differently from one that is left out, so the tool gets a default only if the allow rests on it.
import { isDeepStrictEqual } from "node:util";
import { EVERY } from "../../json/places.js";
import { formatPointer, withoutMembers } from "../../json/pointer.js";
import type { Path } from "../../manifest/arguments/subschemas.js";
import { groupBy } from "../../manifest/listing.js";
import type { PolicyInput } from "../../policy-input.js";
import { denial, type PolicyResult } from "../result.js";

const MAX_TRIALS = 64;

const TOO_MANY = denial(
  "invalid_arguments",
  "Too many arguments are left to their defaults; send more of them.",
);

/** Asks the policy again without the defaults, and then, if its answer changes, without each in turn. */
export function withholdDefaults(
  input: PolicyInput,
  allowed: PolicyResult,
  defaults: readonly Path[],
  ask: (input: string) => PolicyResult,
): [PolicyResult, withheld?: string[]] {
  const { budget } = allowed;
  const actionWithout = (pointers: string[]) => ({
    ...input.action,
    arguments: withoutMembers(input.action.arguments!, pointers),
  });
  // A budget's amount is read by the service, and not by the policy.
  const counted = budget && "sum" in budget ? `${budget.sum}/` : "";
  const optional = defaults.filter((path) => !counted.startsWith(`${formatPointer(path)}/`));
  // The elements of a list go together, so that their number does not add to the trials.
  const groups = groupBy(optional, (path) => [
    formatPointer(path.map((key) => (typeof key === "number" ? EVERY : key))),
  ]);

  let withheld: string[] = [];
  for (const [index, group] of [optional, ...(groups.size > 1 ? groups.values() : [])].entries()) {
    if (withheld.length === optional.length) break;
    const pointers = [...withheld, ...group.map((path) => formatPointer(path))];
    if (index > MAX_TRIALS) return [TOO_MANY];
    const result = ask(JSON.stringify({ ...input, action: actionWithout(pointers) }));
    if (result.reasons[0].code === "policy_error") return [result];
    if (isDeepStrictEqual({ ...result, reasons: allowed.reasons }, allowed)) withheld = pointers;
  }
  return [allowed, withheld.length > 0 ? withheld : undefined];
}
