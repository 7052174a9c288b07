// What the settings say about each listed tool, for people to read. It decides nothing.
import type { Kind } from "../call.js";
import { isJsonObject, type Json, type JsonObject } from "../json/value.js";
import { TARGET_TYPES, type TargetTypeName } from "../targets/registry.js";
import { groupBy, type Listing } from "./listing.js";

type Rule = JsonObject & { id: string };

export interface CatalogEntry extends Record<"server" | "method" | "name" | "capability" | "owner", string> {
  kind: Kind;
  /** The grants for its capability, as written. */
  grants: (Rule & { roles: string[] })[];
  /** The deny rules that can fire on it, as written. */
  denies: Rule[];
  /** Present if its server only observes: the roles that it enforces for all the same. */
  observesExcept?: string[];
  targets: { type: TargetTypeName; from: string }[];
  /** The keys of a grant that do nothing for this tool, since it has no such target. */
  idleKeys: string[];
  /** By target type, the key without which a grant covers no call that has such a target. */
  neededKeys: Partial<Record<TargetTypeName, string>>;
  /** By pointer, the only values that its schema accepts. */
  enums: Record<string, Json[]>;
}

export interface Catalog {
  tools: CatalogEntry[];
  classification: JsonObject[];
}

const grantKeys = (type: TargetTypeName): string[] =>
  Object.keys((TARGET_TYPES[type].keys as { grant?: object }).grant ?? {});

/** `written` is `data.octroi`. */
export function catalogOf(listings: Listing[], written: JsonObject): Catalog {
  const { grants = [], denies = [], classification = [] } = written as Record<string, CatalogEntry["grants"]>;
  const grantsFor = groupBy(grants, (grant) => grant.capabilities as string[]);
  const tools = listings.map(({ serverName, server, method, name, entry, schema }): CatalogEntry => {
    const { capability, kind } = entry;
    const names = (rule: Rule, key: string, value: string): boolean =>
      (rule[key] as string[] | undefined)?.includes(value) ?? true;
    const types = entry.targets.map(({ type }) => type);
    // A command's words name files and URLs.
    const used = [...types, ...(types.includes("command") ? (["file", "url"] as const) : [])].flatMap(
      grantKeys,
    );
    return {
      ...{ server: serverName, method, name, capability, kind, owner: (entry.owner ?? server.owner)! },
      grants: grantsFor.get(capability) ?? [],
      denies: denies.filter(
        (rule) =>
          names(rule, "capabilities", capability) &&
          names(rule, "kinds", kind) &&
          names(rule, "servers", serverName),
      ),
      observesExcept: server.mode === "observe" ? server.enforce_for : undefined,
      targets: entry.targets.map(({ type, from }) => ({ type, from })),
      idleKeys: (Object.keys(TARGET_TYPES) as TargetTypeName[])
        .flatMap(grantKeys)
        .filter((key) => !used.includes(key)),
      neededKeys: Object.fromEntries(types.map((type) => [type, grantKeys(type)[0]])),
      enums: Object.fromEntries(enumsIn(schema, "")),
    };
  });
  return { tools, classification };
}

function enumsIn(schema: Json | undefined, pointer: string): [string, Json[]][] {
  if (!isJsonObject(schema)) return [];
  if (schema.const !== undefined) return [[pointer, [schema.const]]];
  if (Array.isArray(schema.enum)) return [[pointer, schema.enum]];
  const members = Object.entries(isJsonObject(schema.properties) ? schema.properties : {});
  return [...members, ["*", schema.items] as const].flatMap(([name, member]) =>
    enumsIn(member, `${pointer}/${name}`),
  );
}
