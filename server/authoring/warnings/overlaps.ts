// One grant is enough to allow a call, so a wider grant without a restriction undoes a narrower grant that has it.
import { isDeepStrictEqual } from "node:util";
import { exceeds } from "../../call.js";
import { groupBy, type Listing } from "../../manifest/listing.js";
import type { Problem } from "../../manifest/problem.js";
import { adviceFor, keysIn } from "../../targets/registry.js";
import { includesCondition } from "./containment.js";
import {
  entriesOf,
  type Grant,
  holdsOn,
  type Placed,
  quoted,
  reaches,
  type SettingsContext,
  toolsWith,
} from "../../manifest/context.js";

/** For each restriction of a grant, whether `other` lets the same calls through without it. */
const UNDONE_BY = {
  approval: ({ rule }: Placed<Grant>, other: Placed<Grant>) =>
    !other.rule.approval && closesNoSooner(other.rule, rule),
  // A grant that requires a sandbox leaves a confirm grant its calls that have none.
  confirm: ({ rule }: Placed<Grant>, { rule: other }: Placed<Grant>) =>
    !other.approval &&
    !other.confirm &&
    (other.sandbox !== "required" || rule.sandbox === "required") &&
    closesNoSooner(other, rule),
  // The first grant that covers a call is the one charged, and those that ask nobody come first.
  budget: ({ rule }: Placed<Grant>, other: Placed<Grant>, isEarlier: boolean) =>
    isEarlier &&
    Boolean(other.rule.approval) === Boolean(rule.approval) &&
    Boolean(other.rule.confirm) === Boolean(rule.confirm) &&
    closesNoSooner(other.rule, rule),
  unless_labels: ({ rule }: Placed<Grant>, other: Placed<Grant>) =>
    (!other.rule.approval || Boolean(rule.approval)) &&
    !other.rule.unless_labels?.every((label) => rule.unless_labels!.includes(label)),
};

export function* checkOverlaps({ grants }: SettingsContext): Generator<Problem> {
  const pairsOf = ({ roles, capabilities }: Grant) =>
    roles.flatMap((role) => capabilities.map((it) => quoted([role, it])));
  const byPair = groupBy(grants, ({ rule }) => pairsOf(rule));
  for (const grant of grants) {
    for (const restriction of ["approval", "confirm", "budget", "unless_labels"] as const) {
      if (!grant.rule[restriction]) continue;
      for (const pair of pairsOf(grant.rule)) {
        const [role, capability] = JSON.parse(pair) as [string, string];
        const tools = toolsWith(capability, grant);
        const peers = byPair.get(pair)!;
        const position = peers.indexOf(grant);
        const wider = peers.find((other, at) => {
          if (at === position || !UNDONE_BY[restriction](grant, other, at < position)) return false;
          const shared = tools.filter(({ serverName }) => holdsOn(other, serverName));
          return shared.length > 0 && includes(other.rule, grant.rule, shared);
        });
        if (!wider) continue;
        const other = quoted(wider.rule.id);
        const message = `the grant ${other} gives the role ${quoted(role)} the same calls to ${capability} without this ${restriction}`;
        const cures = {
          approval: `Narrow ${other}, or use a deny rule with \`approval\`, which holds a call whichever grant wins`,
          confirm: `Narrow ${other}, or give it \`confirm\` too`,
          budget: `Put this grant before ${other}, or narrow that one`,
          unless_labels: `Give ${other} the same unless_labels or an approval, or narrow it`,
        };
        yield {
          code: "cancelled_restriction",
          place: [...grant.place, restriction],
          message,
          cure: cures[restriction],
        };
        break;
      }
    }
  }
}

/** Whether `outer` is still open to a subject whenever `inner` is. */
function closesNoSooner(outer: Grant, inner: Grant): boolean {
  return (
    !outer.unless_labels ||
    Boolean(inner.unless_labels?.every((label) => outer.unless_labels!.includes(label)))
  );
}

function includes(outer: Grant, inner: Grant, tools: Listing[]): boolean {
  if (outer.sandbox === "required" && inner.sandbox === "exempt") return false;
  // An exception for some subjects, or until some time, is meant to lift the restriction.
  const isIn = (id: string) => outer.subjects!.includes(id);
  if (outer.subjects && !inner.subjects?.every(isIn)) return false;
  if (outer.expires && !(Date.parse(inner.expires ?? "") <= Date.parse(outer.expires))) return false;
  const keys = keysIn("grant").filter(([, type]) => tools.some((tool) => reaches(tool, type)));
  const coversAnyCommand = outer.commands?.includes("*") && keys.some(([key]) => key === "commands");
  return (
    (coversAnyCommand || keys.every(([key, type]) => includesTargets(key, type, outer, inner))) &&
    Object.entries(outer.when ?? {}).every(([pointer, it]) => includesCondition(it, inner.when?.[pointer])) &&
    !exceeds(inner.max_sensitivity ?? "internal", outer.max_sensitivity ?? "internal") &&
    (!outer.hours || isDeepStrictEqual(outer.hours, inner.hours))
  );
}

/** An entry that both grants list is usually meant as a lower tier. One that lies inside the other's is not. */
function includesTargets(key: string, type: string, outer: Grant, inner: Grant): boolean {
  const [wide = [], narrow = []] = [entriesOf(outer, key), entriesOf(inner, key)];
  const isIn = (list: string[], entry: string) =>
    list.some((it) => it === entry || adviceFor(type)!.includes(it, entry));
  if (key === "except_write_paths") {
    const written = inner.write_paths ?? inner.paths ?? [];
    const touches = (path: string) => isIn(written, path) || written.some((it) => isIn([path], it));
    return wide.every((path) => isIn(narrow, path) || !touches(path));
  }
  if (key === "write_paths" && outer.write_paths && !inner.write_paths && !inner.commands)
    return (inner.paths ?? []).every((path) => isIn(wide, path));
  if (key === "write_paths" && !outer.write_paths && !inner.commands)
    return narrow.every((path) => isIn(outer.paths ?? [], path));
  return (
    narrow.every((entry) => isIn(wide, entry)) ||
    narrow.some((entry) => !wide.includes(entry) && isIn(wide, entry))
  );
}
