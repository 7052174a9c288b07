import { formatPointer } from "../json/pointer.js";
import type { JsonObject } from "../json/value.js";
import type { DocumentPlace } from "./problem.js";
import type { EntrySettings, ServerSettings, Settings } from "./schema.js";

const METHODS = { tools: "tools/call", resources: "resources/read", prompts: "prompts/get" } as const;

/** A tool, resource prefix or prompt as written, with where it stands. */
export interface Listing {
  serverName: string;
  server: ServerSettings;
  method: string;
  name: string;
  entry: EntrySettings;
  schema: JsonObject;
  place: DocumentPlace;
}

export function listingsOf(settings: Settings): Listing[] {
  return Object.entries(settings.servers ?? {}).flatMap(([serverName, server]) =>
    Object.entries(METHODS).flatMap(([section, method]) =>
      Object.entries(server[section as keyof typeof METHODS] ?? {}).map(([name, entry]) => {
        const place = ["servers", serverName, section, name];
        return { serverName, server, method, name, entry, schema: (entry.schema ?? {}) as JsonObject, place };
      }),
    ),
  );
}

/** A secret argument is given by its name or by a pointer. */
export function secretPointer(argument: string): string {
  return argument.startsWith("/") ? argument : formatPointer([argument]);
}

export function groupBy<T>(items: readonly T[], keysOf: (item: T) => Iterable<string>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)!.push(item);
    }
  }
  return groups;
}
