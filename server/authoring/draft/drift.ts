import { OctroiError } from "../../errors.js";
import { valueAt } from "../../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";
import { listOf, propertiesOf } from "../../manifest/arguments/subschemas.js";
import { pinOf } from "../../manifest/pin.js";
import { readSettingsAt } from "../build/settings.js";

export interface Drift {
  tool: string;
  /** `unlisted`: only the server has it. `gone`: only the manifest has it. */
  change: "unlisted" | "gone" | "changed";
  details: string[];
}

/** A server's `tools` in the settings of a policy folder, or of one file. */
export async function listedTools(location: string, server: string): Promise<JsonObject> {
  const tools = valueAt((await readSettingsAt(location)).value, ["servers", server, "tools"]);
  if (isJsonObject(tools)) return tools;
  throw new OctroiError("unknown_server", `${location} lists no tools for the server ${server}`);
}

/** How a server's tools differ from its `tools` in the settings. */
export function findDrift(listed: JsonObject, tools: JsonObject[]): Drift[] {
  const offered = new Set(tools.map(({ name }) => name));
  const gone = Object.keys(listed).filter((name) => !offered.has(name));
  return [
    ...tools.flatMap((definition): Drift[] => {
      const tool = definition.name as string;
      const entry = valueAt(listed, [tool]);
      if (!isJsonObject(entry)) return [{ tool, change: "unlisted", details: [] }];
      const details = changesIn(entry, definition);
      return details.length > 0 ? [{ tool, change: "changed", details }] : [];
    }),
    ...gone.map((tool): Drift => ({ tool, change: "gone", details: [] })),
  ];
}

export function describeDrift({ tool, change, details }: Drift): string[] {
  return [`${change.padEnd(8)} ${JSON.stringify(tool)}`, ...details.map((detail) => `    ${detail}`)];
}

/** A pin settles it. Without one, only the arguments can be compared. */
function changesIn(entry: JsonObject, definition: JsonObject): string[] {
  const reviewed = [entry.pin].flat();
  const pin = pinOf(definition, reviewed);
  if (reviewed.includes(pin)) return [];
  const changes = argumentChanges(entry.schema, definition.inputSchema);
  if (entry.pin === undefined) return changes;
  if (entry.description !== definition.description) {
    changes.push(`its description is ${JSON.stringify(definition.description ?? "")}`);
  }
  return [...changes, `once you have reviewed it, its pin is ${pin}`];
}

/** The manifest's schema may well be stricter than the server's, so only names, types and `required` count. */
function argumentChanges(reviewed: Json | undefined, live: Json | undefined): string[] {
  const [before, after] = [propertiesOf(reviewed), propertiesOf(live)];
  const requires = (schema: Json | undefined, name: string) =>
    listOf(valueAt(schema, ["required"])).includes(name);
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const argument = `the argument ${JSON.stringify(name)}`;
    if (!Object.hasOwn(before, name)) return `${argument} is new`;
    if (!Object.hasOwn(after, name)) return `${argument} is gone`;
    if (requires(live, name) && !requires(reviewed, name)) return `${argument} is now required`;
    const [was, is] = [before, after].map((properties) =>
      JSON.stringify(valueAt(properties, [name, "type"])),
    );
    const narrowed = was === '"integer"' && is === '"number"';
    return was && is && was !== is && !narrowed ? `${argument} is now of type ${is}` : [];
  });
}
