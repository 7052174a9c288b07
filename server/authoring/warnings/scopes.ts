// Arguments that move a call away from what a grant's conditions and targets have checked.
import { formatPointer } from "../../json/pointer.js";
import { listedValues } from "../../manifest/arguments/subschemas.js";
import type { Listing } from "../../manifest/listing.js";
import type { Problem } from "../../manifest/problem.js";
import {
  conditionOn,
  type Grant,
  quoted,
  type SettingsContext,
  targetTypes,
} from "../../manifest/context.js";
import type { Widener } from "../../targets/advice.js";
import { adviceFor } from "../../targets/registry.js";
import { nameOf } from "./reaching.js";
import { argumentNames, valueSchemas } from "./schemas.js";
import { isDeniedFor } from "./untargeted.js";

/** Each gets around a condition on an argument whose name matches `beside`. The types of target list their own. */
const WIDENERS: (Widener & { beside: RegExp })[] = [
  { names: /^all_namespaces$/, beside: /^namespace$/, effect: "reach every namespace" },
  {
    names: /^(?:kube_?)?context$|^cluster(?:_name)?$|^kubeconfig$/,
    beside: /^namespace$/,
    effect: "reach that namespace in any cluster",
  },
  {
    names: /^(?:(?:extra_)?args|flags|manifest|yaml|resource_yaml)$/,
    beside: /^namespace$/,
    effect: "name another namespace",
    cure: "Give that tool a capability of its own, and ask for approval",
  },
  {
    names: /^organi[sz]ation$|^(?:new|target|destination)_(?:owner|org)$/,
    beside: /^owner$/,
    effect: "copy or move a repository to another owner",
  },
  {
    names: /^repo(?:sitory)?(?:_name)?$/,
    beside: /^(?:owner|org)$/,
    effect: "reach another owner as ../other/name, if the server puts it in a URL as it is",
    cure: "Give it a `pattern` in the schema that allows no slash",
    closedByPattern: true,
  },
  {
    names: /^(?:q|query)$/,
    beside: /^(?:owner|org|repo|repository)$/,
    effect: "name other repositories in its search",
    cure: "Give that tool a capability of its own, and ask for approval or limit the server's own account",
  },
];

export function* checkScopes(context: SettingsContext): Generator<Problem> {
  const seen = new Set<string>();
  for (const { rule, tools } of context.grants.filter((grant) => !grant.rule.approval)) {
    for (const tool of tools) {
      const wideners = widenersOf(rule, tool);
      if (wideners.length === 0) continue;
      for (const name of argumentNames([{ ...tool.schema, additionalProperties: false }]) ?? []) {
        const widener = wideners.find(({ names }) => names.test(nameOf(name)));
        const place = [...tool.place, "schema", "properties", name];
        if (!widener || seen.has(quoted(place)) || isFixed(name, rule, tool, context)) continue;
        if (widener.closedByPattern && valueSchemas(tool.schema, [name]).every(({ pattern }) => pattern))
          continue;
        seen.add(quoted(place));
        yield {
          code: "open_scope",
          place,
          message: `with ${name}, a call under the grant ${quoted(rule.id)} can ${widener.effect}`,
          cure: widener.cure ?? "Put a condition on it, or remove it from the schema",
        };
      }
    }
  }
}

function widenersOf({ when = {} }: Grant, tool: Listing): Widener[] {
  return [
    ...WIDENERS.filter(({ beside }) => Object.keys(when).some((pointer) => beside.test(nameOf(pointer)))),
    ...targetTypes(tool).flatMap((type) => adviceFor(type)?.wideners ?? []),
  ];
}

function isFixed(name: string, grant: Grant, tool: Listing, context: SettingsContext): boolean {
  const pointer = formatPointer([name]);
  const schemas = valueSchemas(tool.schema, [name]);
  return (
    tool.entry.targets.some(
      (it) => ("cwd" in it && it.cwd === pointer) || (it.type === "sql" && it.from === pointer),
    ) ||
    (schemas.length > 0 && schemas.every((schema) => listedValues(schema)?.length === 1)) ||
    conditionOn(grant, pointer) !== undefined ||
    isDeniedFor(pointer, tool, context)
  );
}
