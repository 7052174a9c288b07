import type { Call } from "../call.js";
import { parsePointer, valueAt, withValueAt } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { TARGET_TYPES, type TargetTypeName } from "./registry.js";
import { InvalidTarget, type Derived, type Reader, type Scope, type Target } from "./target.js";

const MAX_LIST_LENGTH = 1000;

/** One of a tool's `targets`, as written. It also holds its type's own options. */
export interface TargetSettings {
  type: TargetTypeName;
  from: string;
  optional: boolean;
  recursive: boolean;
}

export type TargetRule = TargetSettings & { path: readonly string[]; reader: Reader };

export async function prepareRule(settings: TargetSettings, scope: Scope): Promise<TargetRule> {
  // The schema has already checked the options against their type.
  const reader = await TARGET_TYPES[settings.type].prepare(settings as never, scope as never);
  return { ...settings, path: parsePointer(settings.from), reader };
}

/** The call's targets, and its arguments with each target in the spelling that was decided on. */
export function deriveTargets(
  rules: readonly TargetRule[],
  call: Call,
): { targets: Target[]; arguments: JsonObject } {
  const targets: Target[] = [];
  let args = call.action.arguments ?? {};
  for (const rule of rules) {
    const value = valueAt(call.action.arguments, rule.path);
    const derived = readArgument(value, rule, call);
    for (const facts of derived.flatMap((each) => each.targets)) targets.push({ ...facts, from: rule.from });
    if (derived[0]?.normalized === undefined) continue;
    const normalized = Array.isArray(value) ? derived.map((each) => each.normalized!) : derived[0].normalized;
    if (normalized !== value) args = withValueAt(args, rule.path, normalized) as JsonObject;
  }
  return { targets, arguments: args };
}

function readArgument(value: Json | undefined, rule: TargetRule, call: Call): Derived[] {
  const { from, reader } = rule;
  const { maxLength = Infinity, language } = TARGET_TYPES[rule.type];
  const items = Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
  const pointerOf = (index: number) => (Array.isArray(value) ? `${from}/${index}` : from);
  if (items.length === 0) return rule.optional ? [] : refuse(from, "is required");
  if (items.length > MAX_LIST_LENGTH) refuse(from, `has more than ${MAX_LIST_LENGTH} items`);
  const texts = items.map((item, index) =>
    typeof item === "string" ? item : refuse(pointerOf(index), "must be a string"),
  );
  if (texts.reduce((sum, text) => sum + text.length, 0) > maxLength) {
    refuse(from, `has more than ${maxLength} characters${language ? ` of ${language}` : ""}`);
  }
  if (Array.isArray(value) && reader.deriveList) return [naming(from, () => reader.deriveList!(texts, call))];
  return texts.map((text, index) => naming(pointerOf(index), () => reader.derive(text, call)));
}

/** Puts the argument's pointer in front of what a reader refuses. */
function naming(pointer: string, derive: () => Derived): Derived {
  try {
    return derive();
  } catch (error) {
    // Besides its own refusals, a parser fails only on a value that is too deep or too large for it.
    return refuse(pointer, error instanceof InvalidTarget ? error.message : "is too complex to read");
  }
}

function refuse(pointer: string, fault: string): never {
  throw new InvalidTarget(`The argument ${pointer} ${fault}.`);
}
