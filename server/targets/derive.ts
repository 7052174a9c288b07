import type { Call } from "../call.js";
import { EVERY, mapPlaces, placesIn, type JsonPlace } from "../json/places.js";
import { formatPointer, parsePointer } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { TARGET_TYPES, type TargetTypeName } from "./registry.js";
import { InvalidTarget, type Derived, type Reader, type Scope, type Target } from "./target.js";

const MAX_LIST_LENGTH = 1000;

/** One of a tool's `targets`, as written. It also holds its type's own options. */
export interface TargetSettings {
  type: TargetTypeName;
  from: string;
  optional: boolean;
  default?: string | string[];
  recursive: boolean;
  cwd?: string;
}

export type TargetRule = TargetSettings & { path: readonly string[]; reader: Reader };

export async function prepareRule(settings: TargetSettings, scope: Scope): Promise<TargetRule> {
  // The schema has already checked the options against their type.
  const reader = await TARGET_TYPES.get(settings.type)!.prepare(settings as never, scope as never);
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
    if (rule.default !== undefined) args = withDefault(args, rule);
    checkSize(args, rule);
    args = mapPlaces(args, rule.path, (place) => {
      const derived = readArgument(place, rule, call);
      for (const each of derived)
        for (const facts of each.targets) targets.push(Object.assign({}, facts, { from: rule.from }));
      if (derived[0]?.normalized === undefined) return place.value;
      return Array.isArray(place.value) ? derived.map((each) => each.normalized!) : derived[0].normalized;
    }) as JsonObject;
  }
  return { targets, arguments: args };
}

function withDefault(args: JsonObject, { path, default: fallback }: TargetRule): JsonObject {
  // A list that is itself missing has no element to fill in.
  const fill = (place: JsonPlace) =>
    itemsOf(place.value).length > 0 || place.path.includes(EVERY)
      ? place.value
      : Array.isArray(place.value)
        ? [fallback!].flat()
        : fallback;
  try {
    return mapPlaces(args, path, fill) as JsonObject;
  } catch {
    return refuse(path, "is required");
  }
}

/** The limits hold for all places of a pointer together. */
function checkSize(args: JsonObject, { type, path }: TargetRule): void {
  const { maxLength = Infinity, language } = TARGET_TYPES.get(type)!;
  let [count, length] = [0, 0];
  for (const { value } of placesIn(args, path))
    for (const item of itemsOf(value))
      [count, length] = [count + 1, length + (typeof item === "string" ? item.length : 0)];
  if (count > MAX_LIST_LENGTH) refuse(path, `has more than ${MAX_LIST_LENGTH} items`);
  if (length > maxLength)
    refuse(path, `has more than ${maxLength} characters${language ? ` of ${language}` : ""}`);
}

function readArgument(
  { path, value, notList }: JsonPlace,
  { optional, reader }: TargetRule,
  call: Call,
): Derived[] {
  const pathOf = (index: number) => (Array.isArray(value) ? [...path, index] : path);
  const items = itemsOf(value);
  if (notList) refuse(path, "must be a list");
  if (items.length === 0) return optional ? [] : refuse(path, "is required");
  const texts = items.map((item, index) =>
    typeof item === "string" ? item : refuse(pathOf(index), "must be a string"),
  );
  if (Array.isArray(value) && reader.deriveList) return [naming(path, () => reader.deriveList!(texts, call))];
  return texts.map((text, index) => naming(pathOf(index), () => reader.derive(text, call)));
}

function itemsOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

/** Puts the argument's pointer in front of what a reader refuses. */
function naming(path: readonly PropertyKey[], derive: () => Derived): Derived {
  try {
    return derive();
  } catch (error) {
    // Besides its own refusals, a parser fails only on a value that is too deep or too large for it.
    return refuse(path, error instanceof InvalidTarget ? error.message : "is too complex to read");
  }
}

function refuse(path: readonly PropertyKey[], fault: string): never {
  throw new InvalidTarget(`The argument ${formatPointer(path)} ${fault}.`);
}
