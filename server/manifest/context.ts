// What the checks of the settings, and the compiled manifest, need to look up.
import { parsePointer } from "../json/pointer.js";
import type { JsonObject } from "../json/value.js";
import { canName } from "../targets/registry.js";
import { hasPlace } from "./arguments/subschemas.js";
import { groupBy, type Listing } from "./listing.js";
import type { DocumentPlace } from "./problem.js";
import type { Settings } from "./schema.js";

export type Grant = NonNullable<Settings["grants"]>[number];
export type Deny = NonNullable<Settings["denies"]>[number];
export type Condition = NonNullable<Grant["when"]>[string];
export type ClassificationRule = NonNullable<Settings["classification"]>[number];

/** A rule of the settings, with the tools that it applies to. */
export interface Placed<Rule> {
  rule: Rule;
  place: DocumentPlace;
  /** The server in whose folder it stands, and to which alone it applies. Absent for a rule of the top file. */
  server?: string;
  tools: Listing[];
}

/** Each list has the top file's rules, and then those of the servers' folders. */
export interface SettingsContext<Tool extends Listing = Listing> {
  settings: Settings;
  tools: Tool[];
  grants: Placed<Grant>[];
  denies: Placed<Deny>[];
  classification: Placed<ClassificationRule>[];
  /** By capability, whatever the server, as is `grantsFor`. */
  toolsFor: Map<string, Listing[]>;
  grantsFor: Map<string, Placed<Grant>[]>;
  /** What `grantsOf` has found so far. */
  grantLists: Map<string, readonly Grant[]>;
}

type Section = "grants" | "denies" | "classification";
type RuleIn<Key extends Section> = NonNullable<Settings[Key]>[number];

export function contextOf<Tool extends Listing>(settings: Settings, tools: Tool[]): SettingsContext<Tool> {
  const toolsFor = groupBy(tools, ({ entry }) => [entry.capability]);
  const toolsOf = (capabilities?: string[]) => capabilities?.flatMap((it) => toolsFor.get(it) ?? []) ?? tools;
  const parts = [[undefined, settings] as const, ...Object.entries(settings.servers ?? {})];
  // Rules that name the same tools share one list, or the lists would grow as tools times rules.
  const lists = new Map<string, Listing[]>();
  function toolsNamedBy({ capabilities, servers, kinds }: Partial<Deny>, server?: string): Listing[] {
    const key = quoted([server, capabilities, servers, kinds]);
    const isNamed = (tool: Listing) =>
      holdsOn({ server }, tool.serverName) && appliesTo({ servers, kinds }, tool);
    return lists.get(key) ?? lists.set(key, toolsOf(capabilities).filter(isNamed)).get(key)!;
  }
  const placed = <Key extends Section>(section: Key) =>
    parts.flatMap(([server, part]) =>
      (part[section] ?? []).map((rule, index): Placed<RuleIn<Key>> => ({
        rule,
        place: [...(server === undefined ? [] : ["servers", server]), section, index],
        server,
        tools: toolsNamedBy(rule as Partial<Deny>, server),
      })),
    );
  const [grants, denies, classification] = [placed("grants"), placed("denies"), placed("classification")];
  const grantsFor = groupBy(grants, ({ rule }) => rule.capabilities);
  return { settings, tools, grants, denies, classification, toolsFor, grantsFor, grantLists: new Map() };
}

/** Whether a rule stands in the top file or in this server's folder. */
export function holdsOn({ server }: { server?: string }, serverName: string | undefined): boolean {
  return server === undefined || server === serverName;
}

/** Whether the rule's own keys name the tool, wherever the rule stands. */
export function appliesTo(
  { capabilities, servers, kinds }: Partial<Deny>,
  { serverName, entry }: Listing,
): boolean {
  const fits = (list: string[] | undefined, value: string) => list?.includes(value) ?? true;
  return fits(capabilities, entry.capability) && fits(servers, serverName) && fits(kinds, entry.kind);
}

export function placedGrantsOf(tool: Listing, { grantsFor }: SettingsContext): Placed<Grant>[] {
  return (grantsFor.get(tool.entry.capability) ?? []).filter((it) => holdsOn(it, tool.serverName));
}

/** Tools with the same grants share one list, or the lists would grow as tools times grants. */
export function grantsOf(tool: Listing, context: SettingsContext): readonly Grant[] {
  const key = quoted([tool.entry.capability, tool.server.grants && tool.serverName]);
  if (!context.grantLists.has(key))
    context.grantLists.set(
      key,
      placedGrantsOf(tool, context).map(({ rule }) => rule),
    );
  return context.grantLists.get(key)!;
}

export function deniesOf(tool: Listing, { denies }: SettingsContext): Placed<Deny>[] {
  return denies.filter((it) => holdsOn(it, tool.serverName) && appliesTo(it.rule, tool));
}

export function classificationOf(server: string | undefined, context: SettingsContext): ClassificationRule[] {
  return context.classification.filter((it) => holdsOn(it, server)).map(({ rule }) => rule);
}

/** The grant's tools that have this capability. */
export function toolsWith(capability: string, { tools }: Placed<Grant>): Listing[] {
  return tools.filter(({ entry }) => entry.capability === capability);
}

/** Whether an approver sees every call under the grant. Under a lasting approval, nobody does. */
export function approvesEachCall({ approval }: Grant): boolean {
  return approval !== undefined && approval.lasts === undefined;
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
