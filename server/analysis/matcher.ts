// Asks the shipped pack about one rule, or one aspect of a rule, at a time. It runs in the calling thread.
import { hash } from "node:crypto";
import { readShippedPack } from "../bundle/shipped.js";
import type { Sandbox } from "../call.js";
import { SANDBOX_ENTRYPOINT } from "../decision/sandbox.js";
import { instantiate } from "../engine/instance.js";
import { compilePolicy } from "../engine/load.js";
import { DEFAULT_LIMITS } from "../engine/policy.js";
import type { Deny, Grant, Placed, SettingsContext } from "../manifest/context.js";
import { withRuleIndex } from "../manifest/rule-index.js";
import type { Settings } from "../manifest/schema.js";
import type { PolicyInput } from "../policy-input.js";
import { keysIn } from "../targets/registry.js";

export type Rule = Placed<Grant> | Placed<Deny>;

export const isGrant = (rule: Rule): rule is Placed<Grant> => rule.place.at(-2) === "grants";

const TARGET_KEYS = [...keysIn("grant").map(([key]) => key), "max_sensitivity"];

/** The keys that judge each aspect of a call. A rule matches a call if it matches every aspect. */
const ASPECTS = {
  subject: ["subjects"],
  time: ["hours", "expires"],
  labels: ["unless_labels"],
  level: ["max_sensitivity"],
  targets: TARGET_KEYS,
  command: [...TARGET_KEYS, "sandbox"],
};

export const MATCHED_KEYS = [...new Set(Object.values(ASPECTS).flat()), "when", "confirm"];

/** Besides these, each condition is an aspect, named by its pointer. So is a budget's sum, with `sum` in front. */
export type Aspect = keyof typeof ASPECTS | "whole" | `${"" | "sum"}/${string}`;

export interface Matcher {
  /** That aspect of the rule, as JSON. Undefined if the rule says nothing about it. */
  partOf(rule: Rule, aspect: Aspect): string | undefined;
  /** Undefined if the part matches, and otherwise the code of the reason. `confirm_required` is also a match. */
  objection(part: string, input: PolicyInput): string | undefined;
  /** The sandbox that a subject with these grants must set up. */
  sandboxFor(grants: Rule[], input: PolicyInput): Sandbox | undefined;
}

const ROLE = "role";
/** A deny rule fires on an unreadable command only if some grant would let that run. */
const ANY_COMMAND = { commands: ["*"], write_paths: ["/"], max_sensitivity: "critical" };

const compiled = new Map<string, Promise<WebAssembly.Module>>();
let shipped: Promise<WebAssembly.Module> | undefined;

/** A module gets faster as it is used, and most bundles have the same one. */
export function compileOnce(wasm: Uint8Array): Promise<WebAssembly.Module> {
  const key = hash("sha256", wasm);
  return compiled.get(key) ?? compiled.set(key, compilePolicy(wasm)).get(key)!;
}

export function shippedModule(): Promise<WebAssembly.Module> {
  return (shipped ??= readShippedPack().then((files) => compileOnce(files.get("policy.wasm")!)));
}

/** Loads each part as a rule of its own, under a capability of its own. Matchers may share the `answers`. */
export async function createMatcher(
  { settings }: SettingsContext,
  rules: readonly Rule[],
  answers = new Map<string, Map<string, string | undefined>>(),
): Promise<Matcher> {
  const parts = new Map(rules.map((rule) => [rule, partsOf(rule)]));
  const distinct = new Set([...parts.values()].flatMap((own) => [...own.values()]));
  const ids = new Map([...distinct].map((part, index) => [part, String(index)]));
  const loaded = [...ids].map(([part, id]) => ({
    id,
    ...(JSON.parse(part) as { grant?: object; deny?: object }),
  }));
  const servers = Object.entries(settings.servers ?? {}).map(
    ([name, { classification }]) => [name, { classification }] as const,
  );
  const octroi = {
    grants: loaded.map(({ id, grant = ANY_COMMAND }) => ({
      ...grant,
      id,
      roles: [ROLE, id],
      capabilities: [id, ROLE],
    })),
    denies: loaded.flatMap(({ id, deny }) => (deny ? [{ ...deny, id, capabilities: [id] }] : [])),
    classification: settings.classification,
    servers: Object.fromEntries(servers),
  };
  const classified = hash("sha256", JSON.stringify([octroi.classification, servers]));
  const data = withRuleIndex(JSON.stringify({ octroi }), octroi as unknown as Settings);
  const pack = instantiate(await shippedModule(), data, DEFAULT_LIMITS.memoryMb);

  function evaluate(entrypoint: string, input: PolicyInput, capability: string, roles: string[]): unknown {
    const asked = { ...input, subject: { ...input.subject, roles }, action: { ...input.action, capability } };
    return JSON.parse(pack.evaluate(pack.entrypoints[entrypoint]!, JSON.stringify(asked), 0) ?? "null");
  }
  return {
    partOf: (rule, aspect) => parts.get(rule)!.get(aspect),
    objection(part, input) {
      // What a sandbox must hide depends on the classification, which matchers may not share.
      const key = JSON.stringify(input) + (input.environment.sandbox ? classified : "");
      const known = answers.get(part) ?? answers.set(part, new Map()).get(part)!;
      if (known.has(key)) return known.get(key);
      const { reasons } = evaluate("mcp/authz/decision", input, ids.get(part)!, [ROLE]) as {
        reasons: [{ code: string }];
      };
      const [{ code }] = reasons;
      const answer = part.startsWith('{"deny"')
        ? code === "denied"
          ? undefined
          : "cleared"
        : code === "granted"
          ? undefined
          : code;
      known.set(key, answer);
      return answer;
    },
    sandboxFor(grants, input) {
      const roles = grants.map((grant) => ids.get(parts.get(grant)!.get("whole")!)!);
      return (evaluate(SANDBOX_ENTRYPOINT, input, ROLE, roles) as { sandbox: Sandbox } | null)?.sandbox;
    },
  };
}

function partsOf(placed: Rule): Map<Aspect, string> {
  const { when = {}, budget } = placed.rule as Grant;
  const pick = (keys: string[]) =>
    Object.fromEntries(Object.entries(placed.rule).filter(([key]) => keys.includes(key)));
  const parts: [string, object][] = [
    ...Object.entries({ ...ASPECTS, whole: MATCHED_KEYS }).map(([aspect, keys]): [string, object] => [
      aspect,
      pick(keys),
    ]),
    ...Object.entries(when).map(([pointer, it]): [string, object] => [pointer, { when: { [pointer]: it } }]),
  ];
  if (budget?.sum) parts.push([`sum${budget.sum}`, { when: { [budget.sum]: { min: 0, max: budget.max } } }]);
  // A grant that lists nothing covers no target, and reaches only the default level.
  const always = isGrant(placed) ? ["whole", "level", "targets", "command"] : ["whole"];
  const said = parts.filter(([aspect, part]) => Object.keys(part).length > 0 || always.includes(aspect));
  const section = isGrant(placed) ? "grant" : "deny";
  return new Map(
    said
      .filter(([aspect]) => isGrant(placed) || aspect !== "targets")
      .map(([aspect, part]) => [aspect as Aspect, JSON.stringify({ [section]: part })]),
  );
}
