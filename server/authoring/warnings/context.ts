// What every check of the settings needs to look up.
import type { JsonObject } from "../../json/value.js";
import { groupBy, type Listing, listingsOf } from "../../manifest/listing.js";
import type { DocumentPlace } from "../../manifest/problem.js";
import type { Settings } from "../../manifest/schema.js";

export type Grant = NonNullable<Settings["grants"]>[number];
export type Deny = NonNullable<Settings["denies"]>[number];
export type Condition = NonNullable<Grant["when"]>[string];

/** A grant or a deny rule, with the tools that it applies to. */
export interface Placed<Rule> {
  rule: Rule;
  place: DocumentPlace;
  tools: Listing[];
}

export interface SettingsContext {
  settings: Settings;
  tools: Listing[];
  grants: Placed<Grant>[];
  denies: Placed<Deny>[];
  toolsFor: Map<string, Listing[]>;
  grantsFor: Map<string, Placed<Grant>[]>;
}

/** For each key of a grant that limits targets, the types of target that it limits. */
export const LIMITED_TYPES: Record<string, string[]> = {
  paths: ["file", "command"],
  write_paths: ["file", "command"],
  except_write_paths: ["file", "command"],
  hosts: ["url", "command"],
  tables: ["sql"],
  functions: ["sql"],
  recipients: ["email"],
  commands: ["command"],
};

export function contextOf(settings: Settings): SettingsContext {
  const tools = listingsOf(settings);
  const toolsFor = groupBy(tools, ({ entry }) => [entry.capability]);
  const toolsOf = (capabilities: string[]) => capabilities.flatMap((it) => toolsFor.get(it) ?? []);
  const grants = (settings.grants ?? []).map((rule, index) => ({
    rule,
    place: ["grants", index],
    tools: toolsOf(rule.capabilities),
  }));
  const denies = (settings.denies ?? []).map((rule, index) => ({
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

/** A rule's list under one of the keys that the types of target add. */
export function entriesOf(rule: Grant | Deny, key: string): string[] | undefined {
  return (rule as JsonObject)[key] as string[] | undefined;
}

export function hasTarget(tool: Listing, types: string[]): boolean {
  return (
    tool.entry.targets.some(({ type }) => types.includes(type)) || (types.includes("file") && isFileUri(tool))
  );
}

export function isFileUri({ method, name }: Listing): boolean {
  return method === "resources/read" && /^file:/i.test(name);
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
