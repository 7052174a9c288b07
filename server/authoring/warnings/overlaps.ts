// One grant is enough to allow a call, so a wider grant without a restriction undoes a narrower grant that has it.
import { setImmediate } from "node:timers/promises";
import type { Examples } from "../../analysis/examples.js";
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
import { groupBy, type Listing } from "../../manifest/listing.js";
import type { Problem } from "../../manifest/problem.js";
import { keysIn } from "../../targets/registry.js";
import { ALL_TIME, type LoadExamples } from "./examples.js";

type Restriction = keyof typeof UNDONE_BY;

/** For each restriction of a grant, whether a call that `other` covers too goes without it. */
const UNDONE_BY = {
  approval: (_: Grant, other: Grant) => !other.approval,
  // A grant that requires a sandbox leaves a confirm grant its calls that have none.
  confirm: (grant: Grant, other: Grant) =>
    !other.approval && !other.confirm && (other.sandbox !== "required" || grant.sandbox === "required"),
  // The first grant that covers a call is the one charged, and those that ask nobody come first.
  budget: (grant: Grant, other: Grant, isEarlier: boolean) =>
    isEarlier &&
    Boolean(other.approval) === Boolean(grant.approval) &&
    Boolean(other.confirm) === Boolean(grant.confirm),
  unless_labels: (grant: Grant, other: Grant) =>
    (!other.approval || Boolean(grant.approval)) &&
    !other.unless_labels?.every((label) => grant.unless_labels!.includes(label)),
};

/** Another grant of the same role and capability, which would undo the restriction on the calls that both cover. */
interface Rival {
  other: Placed<Grant>;
  role: string;
  capability: string;
}

export async function checkOverlaps({ grants }: SettingsContext, load: LoadExamples): Promise<Problem[]> {
  const pairsOf = ({ roles, capabilities }: Grant) =>
    roles.flatMap((role) => capabilities.map((it) => quoted([role, it])));
  const byPair = groupBy(grants, ({ rule }) => pairsOf(rule));
  // A grant for some subjects or until some time is meant as an exception, but a folder can't make one to the top file.
  const unbounded = new Map(
    grants
      .filter(({ server, rule }) => server !== undefined && (rule.subjects ?? rule.expires))
      .map((placed) => {
        const { subjects, expires, ...rule } = placed.rule;
        return [placed, { ...placed, rule }];
      }),
  );
  function* rivalsOf(grant: Placed<Grant>, restriction: Restriction): Generator<Rival> {
    for (const pair of grant.rule[restriction] ? pairsOf(grant.rule) : []) {
      const [role, capability] = JSON.parse(pair) as [string, string];
      const peers = byPair.get(pair)!;
      const position = peers.indexOf(grant);
      for (const [at, other] of peers.entries())
        if (at !== position && UNDONE_BY[restriction](grant.rule, other.rule, at < position))
          yield { other: (grant.server === undefined && unbounded.get(other)) || other, role, capability };
    }
  }

  const problems: Problem[] = [];
  let examples: Examples | undefined;
  for (const grant of grants) {
    let includes: Inclusion | undefined;
    for (const restriction of Object.keys(UNDONE_BY) as Restriction[]) {
      for (const rival of rivalsOf(grant, restriction)) {
        // Decisions go on between one comparison and the next.
        await setImmediate();
        includes ??= inclusionOf(grant, (examples ??= await load([...grants, ...unbounded.values()])), load);
        const tools = toolsWith(rival.capability, grant).filter((it) => holdsOn(rival.other, it.serverName));
        if (!(await includes(rival.other, tools, restriction === "unless_labels"))) continue;
        problems.push(describe(grant, restriction, rival));
        break;
      }
    }
  }
  return problems;
}

function describe({ place }: Placed<Grant>, restriction: Restriction, rival: Rival): Problem {
  const other = quoted(rival.other.rule.id);
  const cures = {
    approval: `Narrow ${other}, or use a deny rule with \`approval\`, which holds a call whichever grant wins`,
    confirm: `Narrow ${other}, or give it \`confirm\` too`,
    budget: `Put this grant before ${other}, or narrow that one`,
    unless_labels: `Give ${other} the same unless_labels or an approval, or narrow it`,
  };
  return {
    code: "cancelled_restriction",
    place: [...place, restriction],
    message: `the grant ${other} gives the role ${quoted(rival.role)} the same calls to ${rival.capability} without this ${restriction}`,
    cure: cures[restriction],
  };
}

const isOpen = (command: string) => command === "*" || command.endsWith(" ...");

function withOpenCommands(grant: Placed<Grant>): Placed<Grant> {
  return { ...grant, rule: { ...grant.rule, commands: grant.rule.commands?.filter(isOpen) } };
}

type Inclusion = (outer: Placed<Grant>, tools: Listing[], ignoreLabels: boolean) => Promise<boolean>;

/**
 * Whether another grant covers every call that this one does, or every call under one of its entries. An entry that
 * both list is usually meant as a lower tier, so it does not count.
 */
function inclusionOf(grant: Placed<Grant>, examples: Examples, load: LoadExamples): Inclusion {
  const narrowed = keysIn("grant").flatMap(([key, type]) => {
    const entries = key.startsWith("except") ? [] : (entriesOf(grant.rule, key) ?? []);
    return (entries.length > 1 ? entries : []).map((entry) => {
      return { key, type, entry, inner: { ...grant, rule: { ...grant.rule, [key]: [entry] } } };
    });
  });
  return async (outer, tools, ignoreLabels) => {
    const own = narrowed.filter(
      ({ key, type, entry }) =>
        !entriesOf(outer.rule, key)?.includes(entry) && tools.some((it) => reaches(it, type)),
    );
    const called = tools.filter((tool) => !examples.find(tool, [grant], ALL_TIME).next().done);
    const runsCommands = called.some((tool) => reaches(tool, "command"));
    for (const inner of called.length > 0 ? [grant, ...own.map((it) => it.inner)] : []) {
      const search = { ...ALL_TIME, from: [inner, outer], thorough: true };
      // Whether each tool has a call under the first grant, and the second covers all that are found.
      const covers = (asked: Examples, [first, second]: Placed<Grant>[], most?: number) =>
        called.every((tool) => {
          let isCovered = false;
          for (const sample of asked.find(tool, [first!], { ...search, most })) {
            if (ignoreLabels && sample.facts.labels) continue;
            isCovered = asked.matches(second!, sample);
            if (!isCovered) break;
          }
          return isCovered;
        });
      // One plain call usually shows that it does not.
      if (!covers(examples, [grant, outer], 1)) continue;
      // Samples can't show all that further words can do, so only an open entry counts as covering an open one.
      const pair = [inner, inner.rule.commands?.some(isOpen) ? withOpenCommands(outer) : outer];
      const hasCommands = pair[1]!.rule.commands?.length !== 0;
      if ((hasCommands || !runsCommands) && covers(await load(pair), pair)) return true;
    }
    return false;
  };
}
