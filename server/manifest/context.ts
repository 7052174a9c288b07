// What the checks of the settings, and the compiled manifest, need to look up.
import { parsePointer } from "../json/pointer.js";
import type { JsonObject } from "../json/value.js";
import { canName } from "../targets/registry.js";
import { hasPlace } from "./arguments/subschemas.js";
import { groupBy, type Listing } from "./listing.js";
import type { Settings } from "./schema.js";

export type Grant = NonNullable<Settings["grants"]>[number];
export type Deny = NonNullable<Settings["denies"]>[number];
export type Condition = NonNullable<Grant["when"]>[string];

/** A grant or a deny rule, with the tools that it applies to. */
export interface Placed<Rule> {
  rule: Rule;
  place: [section: "grants" | "denies", index: number];
  tools: Listing[];
}

export interface SettingsContext<Tool extends Listing = Listing> {
  settings: Settings;
  tools: Tool[];
  grants: Placed<Grant>[];
  denies: Placed<Deny>[];
  /** By capability, as is `grantsFor`. */
  toolsFor: Map<string, Listing[]>;
  grantsFor: Map<string, Placed<Grant>[]>;
}

export function contextOf<Tool extends Listing>(settings: Settings, tools: Tool[]): SettingsContext<Tool> {
  const toolsFor = groupBy(tools, ({ entry }) => [entry.capability]);
  const toolsOf = (capabilities: string[]) => capabilities.flatMap((it) => toolsFor.get(it) ?? []);
  const grants = (settings.grants ?? []).map((rule, index): Placed<Grant> => ({
    rule,
    place: ["grants", index],
    tools: toolsOf(rule.capabilities),
  }));
  const denies = (settings.denies ?? []).map((rule, index): Placed<Deny> => ({
    rule,
    place: ["denies", index],
    tools: (rule.capabilities ? toolsOf(rule.capabilities) : tools).filter((tool) => appliesTo(rule, tool)),
  }));
  const grantsFor = groupBy(grants, ({ rule }) => rule.capabilities);
  return { settings, tools, grants, denies, toolsFor, grantsFor };
}

export function appliesTo({ capabilities, servers, kinds }: Deny, { serverName, entry }: Listing): boolean {
  const fits = (list: string[] | undefined, value: string) => list?.includes(value) ?? true;
  return fits(capabilities, entry.capability) && fits(servers, serverName) && fits(kinds, entry.kind);
}

export function grantsOf({ entry }: Listing, { grantsFor }: SettingsContext): Grant[] {
  return (grantsFor.get(entry.capability) ?? []).map(({ rule }) => rule);
}

/** Whether each way to call the tool is a grant that asks a person, or one that `limits` the call. */
export function isGuarded(
  tool: Listing,
  context: SettingsContext,
  limits: (grant: Grant) => unknown,
): boolean {
  // Where there are grants, a tool that has none can't be called at all. A draft that observes has none yet.
  const needsGrant = context.grants.length > 0 || tool.server.mode === "observe";
  return (
    needsGrant && grantsOf(tool, context).every((grant) => grant.approval ?? (grant.confirm || limits(grant)))
  );
}

/** A rule's list under one of the keys that the types of target add. */
export function entriesOf(rule: object, key: string): string[] | undefined {
  return (rule as JsonObject)[key] as string[] | undefined;
}

/** The types of the tool's targets that pass `test`. A resource under `file:` always has one. */
export function targetTypes(
  { method, name, entry }: Listing,
  test: (target: Listing["entry"]["targets"][number]) => boolean = () => true,
): string[] {
  const isFileUri = method === "resources/read" && /^file:/i.test(name);
  return [...entry.targets.filter(test).map(({ type }) => type), ...(isFileUri ? ["file"] : [])];
}

/** Whether a call to the tool can have a target of this type. */
export function reaches(tool: Listing, type: string): boolean {
  return targetTypes(tool).some((declared) => canName(declared, type));
}

export function hasArgument({ schema }: Listing, pointer: string): boolean {
  return hasPlace(schema, parsePointer(pointer));
}

/** A pointer to a list means the same as one to its elements. */
export function namesSame(first: string, second: string): boolean {
  return first.replace(/\/\*$/, "") === second.replace(/\/\*$/, "");
}

export function conditionOn({ when = {} }: Grant | Deny, pointer: string): Condition | undefined {
  return Object.entries(when).find(([key]) => namesSame(key, pointer))?.[1];
}

export function quoted(value: unknown): string {
  return JSON.stringify(value);
}
