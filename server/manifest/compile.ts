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
import {
  classificationOf,
  type ClassificationRule,
  type Grant,
  grantsOf,
  type SettingsContext,
} from "./context.js";
import { groupBy, secretPointer, type Listing } from "./listing.js";
import type { Entry, Manifest } from "./manifest.js";
import { openingsOf } from "./openings.js";
import { similarTools } from "./similar.js";

export type CheckedListing = Listing & { checkArguments: ArgumentCheck };

const RESOURCES = "resources/read";

/** `written` is the settings before defaults are filled in, as approvers see them. */
export async function compileManifest(
  context: SettingsContext<CheckedListing>,
  written: JsonObject,
  packPrograms?: Json,
): Promise<Manifest> {
  const { settings } = context;
  const classified = perServer(context, buildClassification);
  const gates = await buildGates(context, classified, packPrograms);
  const route = router(gates);
  const entries = gates.map(({ entry }) => entry);
  const servers = new Map<string | undefined, Listing["server"]>(Object.entries(settings.servers ?? {}));
  return {
    admit: (call, masked, now) =>
      admit(call, route(call.environment?.server, call.action.method, call.action.name), masked, now),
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
        exceeds(
          classified(environment?.server).ofPath(path, true, { home: homeOf(environment) }),
          UNCLASSIFIED,
        )
      );
    },
    mentionsTable: (text, server) =>
      classified(server).mentionsTable(text, servers.get(server)!.default_schema),
    labels: [...new Set(gates.flatMap(({ entry }) => entry.labels))],
    searchPatterns: perServer(context, searchPatternsOf),
    grantIds: context.grants.map(({ rule }) => rule.id),
    openings: openingsOf(context, written),
    entries,
    similarTools: similarTools(entries),
  };
}

/** Builds from each server's classification. Servers that have none of their own share the top file's. */
function perServer<T>(
  context: SettingsContext,
  build: (rules: ClassificationRule[]) => T,
): (server?: string) => T {
  const owners = new Set([undefined, ...context.classification.map(({ server }) => server)]);
  const built = new Map([...owners].map((server) => [server, build(classificationOf(server, context))]));
  return (server) => built.get(server) ?? built.get(undefined)!;
}

async function buildGates(
  context: SettingsContext<CheckedListing>,
  classified: (server: string) => Classification,
  packPrograms?: Json,
): Promise<Gate[]> {
  const { settings, tools, grants } = context;
  const protectedPaths = buildProtectedPaths(grants.map(({ rule }) => rule));
  return Promise.all(
    tools.map(async (listing) => {
      const { kind, targets } = listing.entry;
      const classification = classified(listing.serverName);
      const own = grantsOf(listing, context);
      const scope = { settings, server: listing.server, kind, classification, protectedPaths, packPrograms };
      return {
        entry: entryOf(listing, own),
        checkArguments: listing.checkArguments,
        targetRules: await Promise.all(targets.map((target) => prepareRule(target, scope))),
        scope,
        ...(grants.length > 0 && { grants: own }),
      };
    }),
  );
}

function entryOf({ serverName, server, method, name, entry }: Listing, grants: readonly Grant[]): Entry {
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
