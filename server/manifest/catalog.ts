// What the settings say about each listed tool, for people to read. It decides nothing.
import type { Kind } from "../call.js";
import { valueAt } from "../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../json/value.js";
import { adviceFor, keysIn, type TargetTypeName } from "../targets/registry.js";
import { listedValues, propertiesOf } from "./arguments/subschemas.js";
import {
  deniesOf,
  type Placed,
  placedGrantsOf,
  reaches,
  type SettingsContext,
  targetTypes,
} from "./context.js";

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
  /** By what a target is, such as "a file": the keys of which a grant needs one to cover it. */
  neededKeys: Record<string, string[]>;
  /** By pointer, the only values that its schema accepts. */
  enums: Record<string, Json[]>;
}

export interface Catalog {
  tools: CatalogEntry[];
  classification: JsonObject[];
}

/** `written` is `data.octroi`. */
export function catalogOf(context: SettingsContext, written: JsonObject): Catalog {
  const asWritten = ({ place }: Placed<unknown>) =>
    valueAt(written, place.map(String)) as CatalogEntry["grants"][number];
  const grantKeys = keysIn("grant");
  const tools = context.tools.map((tool): CatalogEntry => {
    const { serverName, server, method, name, entry, schema } = tool;
    const { capability, kind } = entry;
    const advised = targetTypes(tool).flatMap((type) => adviceFor(type) ?? []);
    return {
      ...{ server: serverName, method, name, capability, kind, owner: (entry.owner ?? server.owner)! },
      grants: placedGrantsOf(tool, context).map(asWritten),
      denies: deniesOf(tool, context).map(asWritten),
      observesExcept: server.mode === "observe" ? server.enforce_for : undefined,
      targets: entry.targets.map(({ type, from }) => ({ type, from })),
      idleKeys: grantKeys.filter(([, type]) => !reaches(tool, type)).map(([key]) => key),
      neededKeys: Object.fromEntries(advised.map((advice) => [advice.noun, advice.coveredBy(kind)])),
      enums: Object.fromEntries(enumsIn(schema, "")),
    };
  });
  const classification = context.classification.map((placed) => ({
    ...asWritten(placed),
    ...(placed.server !== undefined && { server: placed.server }),
  }));
  return { tools, classification };
}

function enumsIn(schema: Json | undefined, pointer: string): [string, Json[]][] {
  if (!isJsonObject(schema)) return [];
  const listed = listedValues(schema);
  if (listed) return [[pointer, listed]];
  return [...Object.entries(propertiesOf(schema)), ["*", schema.items] as const].flatMap(([name, member]) =>
    enumsIn(member, `${pointer}/${name}`),
  );
}
