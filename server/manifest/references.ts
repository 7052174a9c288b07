// Checks that one part of the settings agrees with another.
import { EVERY } from "../json/places.js";
import { formatPointer, parsePointer } from "../json/pointer.js";
import type { JsonObject } from "../json/value.js";
import { addedKeys } from "../targets/registry.js";
import { alternatives, hasPlace, mayBeList } from "./arguments/subschemas.js";
import { groupBy, secretPointer, type Listing } from "./listing.js";
import { warnOfDeepPatterns, warnOfUnknownPlaceholders } from "./pattern-warnings.js";
import type { Findings, DocumentPlace } from "./problem.js";
import type { Settings } from "./schema.js";

type Grant = NonNullable<Settings["grants"]>[number];
type Deny = NonNullable<Settings["denies"]>[number];

const TARGET_KEYS = Object.keys(addedKeys("grant"));

interface Scope extends Findings {
  settings: Settings;
  listings: Listing[];
  byCapability: Map<string, Listing[]>;
  grantsFor: Map<string, Grant[]>;
  labels: Set<string>;
}

export function checkReferences(settings: Settings, listings: Listing[], findings: Findings): void {
  const { grants, denies } = settings;
  const scope: Scope = {
    ...findings,
    settings,
    listings,
    byCapability: groupBy(listings, ({ entry }) => [entry.capability]),
    grantsFor: groupBy(grants ?? [], (grant) => grant.capabilities),
    labels: new Set(listings.flatMap(({ entry }) => entry.labels)),
  };
  for (const listing of listings) checkListing(listing, scope);
  grants?.forEach((grant, index) => checkGrant(grant, ["grants", index], scope));
  denies?.forEach((deny, index) => checkDeny(deny, ["denies", index], scope));
  warnOfDeepPatterns(settings, listings, findings);
  checkIds("grants", grants ?? [], scope);
  checkIds("denies", denies ?? [], scope);
}

function checkListing(listing: Listing, scope: Scope): void {
  const { server, entry, place } = listing;
  if (!(entry.owner ?? server.owner)) {
    scope.errors.push({ place: [...place, "owner"], message: "is required, here or on the server" });
  }
  entry.targets.forEach(({ from }, index) => {
    checkPointer(from, [listing], [...place, "targets", index, "from"], scope);
  });
  entry.secret_arguments.forEach((argument, index) => {
    checkPointer(secretPointer(argument), [listing], [...place, "secret_arguments", index], scope);
  });
  warnIfUnbounded(listing, scope);
}

/** A tool that takes any text and has no target, such as a shell, is granted whole or not at all. */
function warnIfUnbounded({ server, entry, schema, place }: Listing, scope: Scope): void {
  if (entry.targets.some(({ type }) => type !== "tenant")) return;
  const grants = scope.grantsFor.get(entry.capability) ?? [];
  const seemsLimited = grants.some((grant) => TARGET_KEYS.some((key) => key in grant));
  if (entry.kind === "read" && !seemsLimited) return;
  // Where there are grants, a tool that has none can't be called at all. A draft that observes has none yet.
  if (
    (scope.grantsFor.size > 0 || server.mode === "observe") &&
    grants.every((grant) => grant.when ?? grant.approval)
  )
    return;
  const free = alternatives(schema, [schema])
    .flatMap(({ properties }) => Object.entries((properties ?? {}) as JsonObject))
    .filter(([, property]) => takesFreeText(schema, property as JsonObject))
    .map(([name]) => formatPointer([name]))
    .filter((pointer) => !entry.targets.some(({ from }) => from === pointer))
    // A bundle does not keep the order of keys, and loading it must give the build's own message.
    .sort();
  if (free.length === 0) return;
  const message = `a ${entry.kind} tool takes free-form text (${free.join(", ")}) that no target or condition limits`;
  const cure = `Add a target, or put a condition or an approval on each grant of ${entry.capability}`;
  scope.warnings.push({ code: "free_text", place, message, cure });
}

function takesFreeText(root: JsonObject, property: JsonObject): boolean {
  const inside = new Set(alternatives(root, [property]));
  for (const { items, properties } of inside) {
    for (const part of alternatives(root, [items, ...Object.values((properties ?? {}) as JsonObject)]))
      inside.add(part);
  }
  return [...inside].some(
    (part) =>
      [part.type].flat().includes("string") && !(part.enum ?? part.const ?? part.pattern ?? part.format),
  );
}

function checkGrant(grant: Grant, place: DocumentPlace, scope: Scope): void {
  const covered = listingsFor(grant.capabilities, place, scope);
  if (covered.length === 0) return;
  for (const pointer of Object.keys(grant.when ?? {}))
    checkPointer(pointer, covered, [...place, "when", pointer], scope);
  warnOfUnknownPlaceholders(grant.when, place, scope);
  if (grant.budget?.sum) checkSum(grant.budget.sum, covered, [...place, "budget", "sum"], scope);
  grant.unless_labels?.forEach((label, index) => {
    if (scope.labels.has(label)) return;
    const message = `no tool leaves the label ${JSON.stringify(label)}, so this grant never closes`;
    const cure = "Correct the label, or add it to a tool's labels";
    scope.warnings.push({ code: "unknown_label", place: [...place, "unless_labels", index], message, cure });
  });
}

function checkSum(pointer: string, listings: Listing[], place: DocumentPlace, scope: Scope): void {
  const path = parsePointer(pointer);
  if (listings.some(({ schema }) => starParents(path).some((parent) => mayBeList(schema, parent))))
    scope.errors.push({ place, message: "must name one number, so it takes no *" });
  else checkPointer(pointer, listings, place, scope);
}

function starParents(path: string[]): string[][] {
  return path.flatMap((key, depth) => (key === EVERY ? [path.slice(0, depth)] : []));
}

function checkDeny(deny: Deny, place: DocumentPlace, scope: Scope): void {
  deny.servers?.forEach((server, index) => {
    if (Object.hasOwn(scope.settings.servers ?? {}, server)) return;
    scope.errors.push({
      place: [...place, "servers", index],
      message: `no server is named ${JSON.stringify(server)}`,
    });
  });
  warnOfUnknownPlaceholders(deny.when, place, scope);
  const listed = deny.capabilities ? listingsFor(deny.capabilities, place, scope) : scope.listings;
  for (const [pointer, { optional }] of Object.entries(deny.when ?? {})) {
    const covered = listed.filter(
      ({ serverName, entry }) =>
        (deny.servers?.includes(serverName) ?? true) && (deny.kinds?.includes(entry.kind) ?? true),
    );
    const pointerPlace = [...place, "when", pointer];
    const lacking = covered.find((listing) => !has(listing, pointer));
    if (checkPointer(pointer, covered, pointerPlace, scope) && lacking && !optional) {
      const message = `${JSON.stringify(lacking.name)} has no such argument, and a missing value fires the rule`;
      const cure = "Narrow the rule's capabilities, or add `optional: true`";
      scope.warnings.push({ code: "missing_argument", place: pointerPlace, message, cure });
    }
  }
}

function listingsFor(capabilities: string[], place: DocumentPlace, scope: Scope): Listing[] {
  return capabilities.flatMap((capability, index) => {
    const listings = scope.byCapability.get(capability);
    const message = `no tool has the capability ${JSON.stringify(capability)}`;
    if (!listings) scope.errors.push({ place: [...place, "capabilities", index], message });
    return listings ?? [];
  });
}

function has({ schema }: Listing, pointer: string): boolean {
  return hasPlace(schema, parsePointer(pointer));
}

function checkPointer(pointer: string, listings: Listing[], place: DocumentPlace, scope: Scope): boolean {
  const having = listings.find((listing) => has(listing, pointer));
  if (having) {
    const object = starParents(parsePointer(pointer)).find((parent) => !mayBeList(having.schema, parent));
    const message = `* stands for the elements of a list, so here it is only the member named "*"`;
    if (object) scope.warnings.push({ code: "literal_wildcard", place, message, cure: "Name each member" });
    return true;
  }
  const where =
    listings.length === 1 ? `the schema of ${JSON.stringify(listings[0]!.name)} has no` : "no schema has the";
  scope.errors.push({ place, message: `${where} argument ${JSON.stringify(pointer)}` });
  return false;
}

function checkIds(section: string, rules: { id: string }[], scope: Scope): void {
  const seen = new Set<string>();
  rules.forEach(({ id }, index) => {
    if (seen.has(id))
      scope.errors.push({ place: [section, index, "id"], message: `${JSON.stringify(id)} is used twice` });
    seen.add(id);
  });
}
