// From counted calls to the least grants that cover them.
import { posix } from "node:path";
import { groupBy } from "../../manifest/listing.js";
import { isWritable } from "./needs.js";
import { addNeed, type CountedNeed, type Group, totalOf, type Usage } from "./usage.js";

export interface Suggestion extends Omit<Group, "roles" | "needs" | "tools"> {
  tools: string[];
  role: string;
  /** The other roles that these subjects had. */
  otherRoles: string[];
  needs: CountedNeed[];
}

export interface Suggestions {
  /** Those with a `doubt` are for a person to judge. */
  grants: Suggestion[];
  /** Roles and places that the settings would read as a pattern, or can't hold. */
  unwritable: string[];
}

const MIN_CALLS = 5;
const RARE = `they were seen under ${MIN_CALLS} times`;

export function suggestGrants({ groups, members }: Usage): Suggestions {
  const unwritable = new Set<string>();
  const canWrite = (key: string, text: string) => isWritable(key, text) || !unwritable.add(text);
  // Of a subject's roles, the one that the fewest subjects have gives the least away.
  const roleOf = ({ roles }: Group) =>
    roles.toSorted((a, b) => members.get(a)!.size - members.get(b)!.size)[0]!;
  const byRole = groupBy([...groups.values()], (it) => [
    JSON.stringify([roleOf(it), it.capability, it.doubt, it.sensitivity]),
  ]);
  const grants = [...byRole]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, same]) => merged(roleOf(same[0]!), same))
    .filter(({ role }) => canWrite("roles", role))
    .flatMap((grant) => {
      const needs = withPlaceholders(grant.needs.filter(({ key, value }) => canWrite(key, value)));
      return needs.length === 0 && grant.needs.length > 0 ? [] : splitRare({ ...grant, needs });
    });
  return { grants, unwritable: [...unwritable] };
}

function merged(role: string, groups: Group[]): Suggestion {
  const needs: Group["needs"] = new Map();
  for (const group of groups) for (const need of group.needs.values()) addNeed(needs, need);
  const { roles: _, ...shared } = groups[0]!;
  return {
    ...shared,
    role,
    otherRoles: [...new Set(groups.flatMap(({ roles }) => roles))].filter((other) => other !== role),
    ...totalOf(groups),
    needs: [...needs.values()],
  };
}

/** Where several subjects each used a folder of their own, nobody is given the others'. */
function withPlaceholders(needs: CountedNeed[]): CountedNeed[] {
  const templateOf = ({ key, value, subject }: CountedNeed) => {
    const placeholder = (name: string) =>
      name === subject.tenant ? "{tenant}" : name === subject.id ? "{subject}" : name;
    // A placeholder right below the root would let the name of a tenant pick any folder.
    return isPath(key) ? value.replace(/(?<=.\/)[^/]+/g, placeholder) : value;
  };
  return [...groupBy(needs, (need) => [`${need.key} ${templateOf(need)}`]).values()].map((same) => {
    const [first] = same as [CountedNeed];
    const differ = same.some(({ value }) => value !== first.value);
    return { ...first, value: differ ? templateOf(first) : first.value, ...totalOf(same) };
  });
}

function splitRare(grant: Suggestion): Suggestion[] {
  const often = grant.needs.filter(({ calls }) => calls >= MIN_CALLS);
  const lacksCommands = grant.needs.some(isCommand) && !often.some(isCommand);
  const isRare = grant.calls < MIN_CALLS || lacksCommands || (grant.needs.length > 0 && often.length === 0);
  if (grant.doubt ?? isRare)
    return [{ ...grant, doubt: grant.doubt ?? RARE, needs: outermost(grant.needs, grant.needs) }];
  // One call may name a folder and a file in it, and so count twice towards that folder.
  const needs = outermost(grant.needs, often).map((it) => ({
    ...it,
    calls: Math.min(it.calls, grant.calls),
  }));
  const rare = needs.filter(({ calls }) => calls < MIN_CALLS);
  const usual = { ...grant, needs: needs.filter(({ calls }) => calls >= MIN_CALLS) };
  if (rare.length === 0) return [usual];
  const { calls, tools } = totalOf(rare);
  return [usual, { ...grant, doubt: RARE, calls: Math.min(grant.calls, calls), tools, needs: rare }];
}

/** Counts each path towards the highest of `folders` that holds it. The most used come first. */
function outermost(needs: CountedNeed[], folders: CountedNeed[]): CountedNeed[] {
  const listed = new Set(folders.map(({ key, value }) => `${key} ${value}`));
  const topOf = ({ key, value }: CountedNeed) => {
    let top = value;
    for (let path = value; isPath(key) && path !== "/"; path = posix.dirname(path))
      if (listed.has(`${key} ${path}`)) top = path;
    return top;
  };
  return [...groupBy(needs, (need) => [`${need.key} ${topOf(need)}`]).values()]
    .map((same) => ({ ...same[0]!, value: topOf(same[0]!), ...totalOf(same) }))
    .sort((a, b) => b.calls - a.calls || (a.value < b.value ? -1 : 1));
}

function isPath(key: string): boolean {
  return key.endsWith("paths");
}

function isCommand({ key }: CountedNeed): boolean {
  return key === "commands";
}
