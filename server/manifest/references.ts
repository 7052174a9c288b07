// Checks that one part of the settings agrees with another.
import { EVERY } from "../json/places.js";
import { formatPointer, parsePointer } from "../json/pointer.js";
import type { JsonObject } from "../json/value.js";
import { keysIn } from "../targets/registry.js";
import { alternatives, hasType, mayBeList, propertiesOf } from "./arguments/subschemas.js";
import type { Deny, Grant, Placed, SettingsContext } from "./context.js";
import { grantsOf, hasArgument, holdsOn, isGuarded, quoted, reaches } from "./context.js";
import { groupBy, secretPointer, type Listing } from "./listing.js";
import { warnOfDeepPatterns, warnOfUnknownPlaceholders } from "./pattern-warnings.js";
import { describePlace, type DocumentPlace, type Findings } from "./problem.js";

const TARGET_KEYS = keysIn("grant");

type Review = SettingsContext & Findings;

export function checkReferences(review: Review): void {
  const labels = new Set(review.tools.flatMap(({ entry }) => entry.labels));
  for (const listing of review.tools) checkListing(listing, review);
  for (const grant of review.grants) checkGrant(grant, labels, review);
  for (const deny of review.denies) checkDeny(deny, review);
  warnOfDeepPatterns(review);
  checkIds(review.grants, review);
  checkIds(review.denies, review);
}

function checkListing(listing: Listing, review: Review): void {
  const { server, entry, place } = listing;
  if (!(entry.owner ?? server.owner)) {
    review.errors.push({ place: [...place, "owner"], message: "is required, here or on the server" });
  }
  entry.targets.forEach(({ from }, index) => {
    checkPointer(from, [listing], [...place, "targets", index, "from"], review);
  });
  entry.secret_arguments.forEach((argument, index) => {
    checkPointer(secretPointer(argument), [listing], [...place, "secret_arguments", index], review);
  });
  warnIfUnbounded(listing, review);
}

/** A tool that takes any text and has no target, such as a shell, is granted whole or not at all. */
function warnIfUnbounded(listing: Listing, review: Review): void {
  const { entry, schema, place } = listing;
  if (entry.targets.some(({ type }) => TARGET_KEYS.some(([, limited]) => limited === type))) return;
  const seemsLimited = grantsOf(listing, review).some((grant) => TARGET_KEYS.some(([key]) => key in grant));
  if ((entry.kind === "read" && !seemsLimited) || isGuarded(listing, review, ({ when }) => when)) return;
  const free = alternatives(schema, [schema])
    .flatMap((part) => Object.entries(propertiesOf(part)))
    .filter(([, property]) => takesFreeText(schema, property as JsonObject))
    .map(([name]) => formatPointer([name]))
    .filter((pointer) => !entry.targets.some(({ from }) => from === pointer))
    // A bundle does not keep the order of keys, and loading it must give the build's own message.
    .sort();
  if (free.length === 0) return;
  const message = `a ${entry.kind} tool takes free-form text (${free.join(", ")}) that no target or condition limits`;
  const cure = `Add a target, or put a condition or an approval on each grant of ${entry.capability}`;
  review.warnings.push({ code: "free_text", place, message, cure });
}

function takesFreeText(root: JsonObject, property: JsonObject): boolean {
  const inside = new Set(alternatives(root, [property]));
  for (const outer of inside)
    for (const part of alternatives(root, [outer.items, ...Object.values(propertiesOf(outer))]))
      inside.add(part);
  return [...inside].some(
    (part) => hasType(part, "string") && !(part.enum ?? part.const ?? part.pattern ?? part.format),
  );
}

function checkGrant(placed: Placed<Grant>, labels: Set<string>, review: Review): void {
  const { rule: grant, place, tools: covered } = placed;
  checkCapabilities(placed, review);
  if (covered.length === 0) return;
  checkTerms(placed, review);
  for (const pointer of Object.keys(grant.when ?? {}))
    checkPointer(pointer, covered, [...place, "when", pointer], review);
  warnOfUnknownPlaceholders(grant.when, place, review);
  if (grant.budget?.sum) checkSum(grant.budget.sum, covered, [...place, "budget", "sum"], review);
  grant.unless_labels?.forEach((label, index) => {
    if (labels.has(label)) return;
    const message = `no tool leaves the label ${JSON.stringify(label)}, so this grant never closes`;
    const cure = "Correct the label, or add it to a tool's labels";
    review.warnings.push({ code: "unknown_label", place: [...place, "unless_labels", index], message, cure });
  });
}

function checkTerms({ rule: grant, place, tools }: Placed<Grant>, { errors }: Review): void {
  const { confirm, approval, sandbox, commands = [] } = grant;
  const refuse = (key: string, message: string) => errors.push({ place: [...place, key], message });
  if (confirm && approval)
    refuse("confirm", "a grant asks an approver or the person at the keyboard; keep one");
  if (sandbox && commands.length === 0) refuse("sandbox", "applies to commands, and this grant lists none");
  if (sandbox === "exempt" && commands.includes("*"))
    refuse("sandbox", 'with commands: ["*"], everything would run outside the sandbox; list the commands');
  if (sandbox === "required" && grant.max_sensitivity === "public")
    refuse("sandbox", "can hide only what is classified, so max_sensitivity can't be public");
  const byCapability = [...groupBy(tools, ({ entry }) => [entry.capability])];
  const [other] = byCapability.find(([, own]) => own.every((tool) => !reaches(tool, "command"))) ?? [];
  if (sandbox === "required" && other !== undefined)
    refuse("sandbox", `covers only commands, and no tool of ${other} runs one; give that a grant of its own`);
}

function checkSum(pointer: string, listings: Listing[], place: DocumentPlace, review: Review): void {
  const path = parsePointer(pointer);
  if (listings.some(({ schema }) => starParents(path).some((parent) => mayBeList(schema, parent))))
    review.errors.push({ place, message: "must name one number, so it takes no *" });
  else checkPointer(pointer, listings, place, review);
}

function starParents(path: string[]): string[][] {
  return path.flatMap((key, depth) => (key === EVERY ? [path.slice(0, depth)] : []));
}

function checkDeny(placed: Placed<Deny>, review: Review): void {
  const { rule: deny, place, tools: covered } = placed;
  deny.servers?.forEach((server, index) => {
    const refuse = (message: string) => review.errors.push({ place: [...place, "servers", index], message });
    if (!Object.hasOwn(review.settings.servers ?? {}, server)) refuse(`no server is named ${quoted(server)}`);
    else if (!holdsOn(placed, server))
      refuse(`a server's rules apply to it alone; to reach ${quoted(server)}, move this one to the top file`);
  });
  warnOfUnknownPlaceholders(deny.when, place, review);
  checkCapabilities(placed, review);
  for (const [pointer, { optional }] of Object.entries(deny.when ?? {})) {
    const pointerPlace = [...place, "when", pointer];
    const lacking = covered.find((listing) => !hasArgument(listing, pointer));
    if (checkPointer(pointer, covered, pointerPlace, review) && lacking && !optional) {
      const message = `${JSON.stringify(lacking.name)} has no such argument, and a missing value fires the rule`;
      const cure = "Narrow the rule's capabilities, or add `optional: true`";
      review.warnings.push({ code: "missing_argument", place: pointerPlace, message, cure });
    }
  }
}

function checkCapabilities({ rule, place, server }: Placed<Grant | Deny>, review: Review): void {
  rule.capabilities?.forEach((capability, index) => {
    const message = `no tool${server === undefined ? "" : " of this server"} has the capability ${quoted(capability)}`;
    if (!review.toolsFor.get(capability)?.some(({ serverName }) => holdsOn({ server }, serverName)))
      review.errors.push({ place: [...place, "capabilities", index], message });
  });
}

function checkPointer(pointer: string, listings: Listing[], place: DocumentPlace, review: Review): boolean {
  const having = listings.find((listing) => hasArgument(listing, pointer));
  if (having) {
    const object = starParents(parsePointer(pointer)).find((parent) => !mayBeList(having.schema, parent));
    const message = `* stands for the elements of a list, so here it is only the member named "*"`;
    if (object) review.warnings.push({ code: "literal_wildcard", place, message, cure: "Name each member" });
    return true;
  }
  const where =
    listings.length === 1 ? `the schema of ${JSON.stringify(listings[0]!.name)} has no` : "no schema has the";
  review.errors.push({ place, message: `${where} argument ${JSON.stringify(pointer)}` });
  return false;
}

/** Budgets, lasting approvals and the record know a grant by its id alone, so no two files may share one. */
function checkIds(rules: Placed<Grant | Deny>[], { errors }: Review): void {
  for (const [id, [first, ...others]] of groupBy(rules, ({ rule }) => [rule.id])) {
    for (const { place, server } of others) {
      const elsewhere = server === first!.server ? "" : `, also at ${describePlace(first!.place)}`;
      errors.push({ place: [...place, "id"], message: `${quoted(id)} is used twice${elsewhere}` });
    }
  }
}
