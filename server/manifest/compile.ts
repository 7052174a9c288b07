import { exceeds } from "../call.js";
import { parsePointer } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { DEFAULT_MAX_BYTES } from "../screen/rules.js";
import { buildClassification, type Classification, UNCLASSIFIED } from "../targets/classification.js";
import { prepareRule } from "../targets/derive.js";
import { guessPath, homeOf } from "../targets/file/path.js";
import { buildProtectedPaths } from "../targets/file/protected-paths.js";
import { searchPatternsOf } from "../targets/file/search.js";
import { TARGET_TYPES } from "../targets/registry.js";
import { InvalidTarget } from "../targets/target.js";
import { hasUriPrefix, normalizeUri } from "../targets/uri.js";
import { admit, type Gate, type Route } from "./admit.js";
import type { ArgumentCheck } from "./arguments/validator.js";
import { catalogOf } from "./catalog.js";
import { type Grant, grantsOf, type SettingsContext } from "./context.js";
import { groupBy, secretPointer, type Listing } from "./listing.js";
import type { Entry, Manifest } from "./manifest.js";
import { similarTools } from "./similar.js";

export type CheckedListing = Listing & { checkArguments: ArgumentCheck };

const RESOURCES = "resources/read";

/** `written` is the settings before defaults are filled in, for the catalog. */
export async function compileManifest(
  context: SettingsContext<CheckedListing>,
  written: JsonObject,
  packPrograms?: Json,
): Promise<Manifest> {
  const { settings } = context;
  const classification = buildClassification(settings.classification ?? []);
  const gates = await buildGates(context, classification, packPrograms);
  const route = router(gates);
  const entries = gates.map(({ entry }) => entry);
  const servers = new Map<string | undefined, Listing["server"]>(Object.entries(settings.servers ?? {}));
  return {
    admit: (call, masked) =>
      admit(call, route(call.environment?.server, call.action.method, call.action.name), masked),
    find: (server, method, name) => route(server, method, name).gate?.entry,
    observes(name, roles) {
      const server = servers.get(name);
      const isEnforced = (role: string) => roles.some((held) => held.toLowerCase() === role.toLowerCase());
      return server?.mode === "observe" && !server.enforce_for.some(isEnforced);
    },
    isClassified(text, environment) {
      const path = guessPath(text, servers.get(environment?.server)?.root, environment);
      return (
        path !== undefined &&
        exceeds(classification.ofPath(path, true, { home: homeOf(environment) }), UNCLASSIFIED)
      );
    },
    mentionsTable: (text, server) => classification.mentionsTable(text, servers.get(server)!.default_schema),
    labels: [...new Set(gates.flatMap(({ entry }) => entry.labels))],
    searchPatterns: searchPatternsOf(settings.classification ?? []),
    grantIds: context.grants.map(({ rule }) => rule.id),
    entries,
    similarTools: similarTools(entries),
    catalog: () => catalogOf(context, written),
  };
}

async function buildGates(
  context: SettingsContext<CheckedListing>,
  classification: Classification,
  packPrograms?: Json,
): Promise<Gate[]> {
  const { settings, tools, grantsFor } = context;
  const protectedPaths = buildProtectedPaths(settings.grants ?? []);
  const granteesOf = new Map(
    [...grantsFor].map(([capability, grants]) => [
      capability,
      new Set(grants.flatMap(({ rule }) => rule.roles)),
    ]),
  );
  return Promise.all(
    tools.map(async (listing) => {
      const { capability, kind, targets } = listing.entry;
      const scope = { settings, server: listing.server, kind, classification, protectedPaths, packPrograms };
      return {
        entry: entryOf(listing, grantsOf(listing, context)),
        checkArguments: listing.checkArguments,
        targetRules: await Promise.all(targets.map((target) => prepareRule(target, scope))),
        scope,
        ...(granteesOf.size > 0 && { grantees: granteesOf.get(capability) ?? new Set<string>() }),
      };
    }),
  );
}

function entryOf({ serverName, server, method, name, entry }: Listing, grants: Grant[]): Entry {
  return {
    server: serverName,
    method,
    name,
    capability: entry.capability,
    kind: entry.kind,
    owner: (entry.owner ?? server.owner)!,
    pins: [entry.pin ?? []].flat(),
    secretArguments: entry.secret_arguments.map((argument) => parsePointer(secretPointer(argument))),
    screenArguments: entry.screen_arguments,
    allowMasks: entry.allow_masks,
    namesFiles: entry.targets.some(
      ({ type }) => type === "file" || TARGET_TYPES.get(type)!.alsoNames?.includes("file"),
    ),
    dedupeMs: entry.dedupe,
    labels: entry.labels,
    gatedByLabels: grants.some((grant) => grant.unless_labels),
    result: { maxBytes: entry.result?.max_bytes ?? DEFAULT_MAX_BYTES, fields: entry.result?.fields ?? {} },
  };
}

function router(gates: Gate[]): (server: string | undefined, method: string, name: string) => Route {
  const lookUps = new Map<string | undefined, { named: Map<string, Gate[]>; prefixes: [string, Gate][] }>();
  for (const [server, own] of groupBy(gates, ({ entry }) => [entry.server])) {
    const prefixes = own
      .filter(({ entry }) => entry.method === RESOURCES)
      .map((gate): [string, Gate] => [normalizeUri(gate.entry.name).uri, gate])
      .sort(([a], [b]) => b.length - a.length);
    lookUps.set(server, { named: groupBy(own, ({ entry }) => [entry.name]), prefixes });
  }
  return (server, method, name) => {
    const own = lookUps.get(server);
    if (method !== RESOURCES)
      return { name, gate: own?.named.get(name)?.find(({ entry }) => entry.method === method) };
    try {
      const { uri, path } = normalizeUri(name);
      return { name: uri, path, gate: own?.prefixes.find(([prefix]) => hasUriPrefix(uri, prefix))?.[1] };
    } catch (error) {
      if (!(error instanceof InvalidTarget)) throw error;
      return { name, fault: error.message };
    }
  };
}
