// The sets of roles to try a call with. A change shows with the role of the grant that now decides, the role of the
// rule that used to, and any roles that spare the subject a deny rule.
import type { Deny } from "../../manifest/context.js";
import { groupBy } from "../../manifest/listing.js";
import { distinctBy } from "../entries.js";
import { isGrant, type Rule } from "../matcher.js";

/** Roles that the rules treat alike. The first stands for all. */
export type RoleClass = string[];

const MOST_EXCEPTIONS = 6;

/**
 * `rules` are those that bear on the call, `differing` those that treat it in another way in each version, and
 * `enforced` the lists of `enforce_for`. Smaller sets come first. Undefined if there are too many.
 */
export function roleSets(rules: Rule[], differing: Rule[], enforced: string[][]): RoleClass[][] | undefined {
  const rolesOf = (some: Rule[]) => some.map(({ rule }) => rule.roles ?? []);
  const denies = rules.filter((it) => !isGrant(it));
  const sparing = denies.map(({ rule }) => (rule as Deny).except_roles ?? []);
  const lists = [...rolesOf(rules), ...sparing, ...enforced];
  // Some lists match a role in any letter case.
  const exact = groupBy([...lists.keys()], (index) => lists[index]!);
  const loose = groupBy([...lists.keys()], (index) => lists[index]!.map((role) => role.toLowerCase()));
  const listsWith = (role: string) => [JSON.stringify([exact.get(role), loose.get(role.toLowerCase())])];
  const classes = [...groupBy([...exact.keys()], listsWith).values()];
  const among = (some: string[][]) => classes.filter(([role]) => some.some((list) => list.includes(role!)));

  const exceptions = among(sparing);
  if (exceptions.length > MOST_EXCEPTIONS) return undefined;
  const subsets = exceptions.reduce<RoleClass[][]>(
    (sets, it) => [...sets, ...sets.map((set) => [...set, it])],
    [[]],
  );
  const seconds = among([...rolesOf([...denies, ...differing]), ...enforced]);
  const pairs = [[], ...classes.flatMap((first) => [[first], ...seconds.map((second) => [first, second])])];
  const sets = pairs.flatMap((pair) =>
    subsets.map((subset) => classes.filter((it) => pair.includes(it) || subset.includes(it))),
  );
  return distinctBy(sets, (set) => set).sort((a, b) => a.length - b.length);
}
