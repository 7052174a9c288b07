// Arguments that move a call away from what a grant's conditions and targets have checked.
import { formatPointer } from "../../json/pointer.js";
import type { Listing } from "../../manifest/listing.js";
import type { Problem } from "../../manifest/problem.js";
import { conditionOn, type SettingsContext, type Grant, hasTarget, quoted } from "./context.js";
import { nameOf } from "./reaching.js";
import { argumentNames, listedValues, valueSchemas } from "./schemas.js";
import { isDeniedFor, WORKING_FOLDER } from "./untargeted.js";

interface Widener {
  /** The argument's name, in lower case with `_` between words. */
  names: RegExp;
  /** What it gets around: a type of target, or a condition on an argument with such a name. */
  beside: string | RegExp;
  effect: string;
  cure?: string;
  /** Whether a `pattern` in its schema is taken to close it. */
  closedByPattern?: true;
}

const REMOVE = "Remove it from the schema, so that such a call is refused";

const WIDENERS: Widener[] = [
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
  { names: /^(?:raw|mime|headers)$/, beside: "email", effect: "name more recipients", cure: REMOVE },
  {
    names: /^(?:q|query)$/,
    beside: /^(?:owner|org|repo|repository)$/,
    effect: "name other repositories in its search",
    cure: "Give that tool a capability of its own, and ask for approval or limit the server's own account",
  },
  {
    names: /^(?:database|db|schema|catalog)(?:_?name)?$|^connection(?:_\w+)?$|^dsn$/,
    beside: "sql",
    effect: "run its statement against other tables of the same names",
  },
  {
    names: /^env(?:s|ironment)?(?:_var(?:iable)?s)?$/,
    beside: "command",
    effect: "make a listed command run any program, as PATH does",
    cure: REMOVE,
  },
  {
    names: WORKING_FOLDER,
    beside: "command",
    effect: "run in another folder than the one that is checked",
    cure: "Name it under `cwd` in the command's target",
  },
];

export function* checkScopes(context: SettingsContext): Generator<Problem> {
  const seen = new Set<string>();
  for (const { rule, tools } of context.grants.filter((grant) => !grant.rule.approval)) {
    for (const tool of tools) {
      for (const name of argumentNames([{ ...tool.schema, additionalProperties: false }]) ?? []) {
        const widener = WIDENERS.find((it) => it.names.test(nameOf(name)) && isBeside(it, rule, tool));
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

function isBeside({ beside }: Widener, grant: Grant, tool: Listing): boolean {
  if (typeof beside === "string") return hasTarget(tool, [beside]);
  return Object.keys(grant.when ?? {}).some((pointer) => beside.test(nameOf(pointer)));
}

function isFixed(name: string, grant: Grant, tool: Listing, context: SettingsContext): boolean {
  const pointer = formatPointer([name]);
  const schemas = valueSchemas(tool.schema, [name]);
  return (
    tool.entry.targets.some(
      (target) => ("cwd" in target && target.cwd === pointer) || isSql(target, pointer),
    ) ||
    (schemas.length > 0 && schemas.every((schema) => listedValues(schema)?.length === 1)) ||
    conditionOn(grant, pointer) !== undefined ||
    isDeniedFor(pointer, tool, context)
  );
}

function isSql({ type, from }: { type: string; from: string }, pointer: string): boolean {
  return type === "sql" && from === pointer;
}
