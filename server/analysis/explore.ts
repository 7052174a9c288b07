// Finds one call for each combination of rules that a call to a tool can match. A call has the marks of all its parts,
// and parts with the same marks are alike. So the axes are combined mark by mark, and not value by value.
import { addedBy } from "../decision/input.js";
import { classificationOf } from "../manifest/context.js";
import { buildInput } from "../policy-input.js";
import { canName } from "../targets/registry.js";
import { axesOf, type Axis, nestedPointers, type Value } from "./axes.js";
import { type Caller, callersFor, distinctBy, entryLists } from "./entries.js";
import { admit, createMarker, type Marker, type Side } from "./marks.js";
import { isGrant, type Rule } from "./matcher.js";
import { type Choice, type Origin, type Sample, sampleOf, targetsOf } from "./sample.js";

export interface Question {
  now: number;
  /** Leaves out the calls that match none of these rules. */
  focus?: ReadonlySet<Rule>;
  /** The entries whose overlaps with all others are tried. */
  entries: ReadonlySet<string>;
  /** Those of them that get a sample each, if they are few. */
  named: ReadonlySet<string>;
}

export interface Explored {
  /** Each with the rules that it matches. */
  samples: (Sample & { matches: Rule[] })[];
  /** Why the samples may miss a combination. */
  doubts: Set<string>;
  /** The same, for a regular expression that is the same in each version. */
  lastingDoubts: Set<string>;
}

type Marked = Value & { marks: bigint };

const MOST_COMBINATIONS = 2000;
const MOST_JOINS = 500;
/** For one tool. Each takes about a millisecond. */
const MOST_TRIES = 20_000;
const MOST_NAMED_ENTRIES = 20;
const ALIKE_TO_TRY = 2;
const TOO_MANY = "its rules combine in too many ways to try them all";
const MISFIT = "some sample calls do not fit its schema";

export function explore(sides: Side[], { now, focus, entries, named }: Question): Explored {
  const tools = sides.map(({ tool }) => tool);
  const rules = sides.flatMap((side) => side.rules);
  const reaches = (type: string) => tools.flatMap(targetsOf).some((it) => canName(it.type, type));
  const classification = sides.flatMap(({ tool, context }) => classificationOf(tool.serverName, context));
  const lists = entryLists(rules, classification).filter(
    ({ about }) => about.startsWith("/") || reaches(about),
  );
  const isWanted = (entry: string) => entries.has(entry);
  const namesEntries = named.size <= MOST_NAMED_ENTRIES;
  const found: Explored = { samples: [], doubts: new Set(), lastingDoubts: new Set() };
  const tooMany = () => void found.doubts.add(TOO_MANY);
  let tries = 0;

  for (const [index, caller] of callersFor(rules, lists, isWanted, reaches("tenant")).entries()) {
    const axes = axesOf({ tools, rules, lists, caller, now, isWanted, namesEntries, tooMany });
    for (const value of axes.flatMap(({ values, folders }) => [...values, ...(folders?.values ?? [])]))
      if (!named.has(value.entry!)) delete value.entry;
    for (const pointer of nestedPointers(axes))
      found.doubts.add(`${pointer} overlaps another argument that is tested`);
    const subject = { ...caller.subject, roles: [] };
    for (const origin of originsOf(sides, { ...caller, subject }, now, reaches("command"))) {
      if (tries > MOST_TRIES) tooMany();
      // The answer is a doubt already, so more callers would only take time.
      if (index > 0 && found.doubts.has(TOO_MANY)) return found;
      const marker = createMarker(sides, origin, focus);
      const values = axes.map((axis) => distinctValues(axis, marker, found.doubts));
      for (const { choice, entry, marks } of combine(values, marker, found.doubts)) {
        const sample = { ...sampleOf(origin, choice), entry, matches: marker.matching(marks) };
        if (sides.every((side) => typeof admit(side, sample.call) === "string")) found.doubts.add(MISFIT);
        else found.samples.push(sample);
      }
      tries += marker.tries();
      // A caller whose placeholders have no value meets fewer conditions, and rightly so.
      if (index === 0) for (const axis of axes) doubtRegexes(sides, axis, marker, found);
    }
  }
  return found;
}

/** With each version's schema: in no sandbox, and in each that a grant of either version requires. */
function originsOf(sides: Side[], caller: Caller, now: number, runsCommands: boolean): Origin[] {
  const required = sides.flatMap(({ matcher, rules, tool }) => {
    const { call, facts } = sampleOf({ ...caller, tool, now }, {});
    const input = buildInput(call, addedBy(undefined, facts));
    const marked = (sandbox: string) => rules.filter(isGrant).filter(({ rule }) => rule.sandbox === sandbox);
    return (runsCommands ? marked("required") : []).flatMap((grant) => {
      const exempt = marked("exempt").filter(({ rule }) =>
        rule.roles.some((it) => grant.rule.roles.includes(it)),
      );
      return matcher.sandboxFor([grant, ...exempt], input) ?? [];
    });
  });
  const exempts = sides.some(({ rules }) => rules.some((it) => isGrant(it) && it.rule.sandbox === "exempt"));
  const untrusted = exempts && runsCommands ? [{ ...required[0], untrustedRepository: true }] : [];
  return distinctBy(sides, ({ tool }) => tool.schema).flatMap(({ tool }) =>
    distinctBy([undefined, ...required, ...untrusted], (it) => it).map((sandbox) => ({
      ...caller,
      tool,
      now,
      sandbox,
    })),
  );
}

function combine(axes: Marked[][], marker: Marker, doubts: Set<string>): Marked[] {
  let combinations: Marked[] = [{ choice: {}, marks: 0n }];
  for (const values of axes) {
    const next = new Map<string, Marked>();
    for (const before of combinations) {
      for (const value of values) {
        const [marks, entry] = [before.marks | value.marks, before.entry ?? value.entry];
        if (next.has(`${marks} ${entry}`) || !marker.isWanted(marks) || (before.entry && value.entry))
          continue;
        const args = { ...before.choice.arguments, ...value.choice.arguments };
        next.set(`${marks} ${entry}`, {
          marks,
          entry,
          choice: { ...before.choice, ...value.choice, arguments: args },
        });
      }
    }
    if (next.size > MOST_COMBINATIONS) doubts.add(TOO_MANY);
    combinations = [...next.values()].slice(0, MOST_COMBINATIONS);
  }
  return combinations;
}

/** One value for each set of marks, and one more for each named entry. */
function distinctValues(axis: Axis, marker: Marker, doubts: Set<string>): Marked[] {
  const kept = new Map<string, Marked>();
  function tryValue(choice: Choice, entry?: string): bigint | string {
    const marks = marker.mark(axis, choice);
    if (typeof marks === "string") return marks;
    for (const name of [undefined, entry])
      if (!kept.has(`${marks} ${name}`)) kept.set(`${marks} ${name}`, { choice, marks, entry: name });
    return marks;
  }
  const unnamed = () => [...kept.values()].filter(({ entry }) => entry === undefined);

  // Every command reads its working folder. Each is tried in the folders that the most grants cover.
  const folders = axis.folders ? distinctValues(axis.folders, marker, doubts) : [];
  const cwds = axis.folders ? bestFolders(axis, folders, marker) : [undefined];
  const tried = new Map<string, number>();
  const [fitting, misfitting] = [new Set<string | undefined>(), new Set<string | undefined>()];
  for (const { choice, entry, region, fill } of axis.values) {
    const alike = `${region} ${fill} ${entry}`;
    if (region !== undefined && tried.get(alike) === ALIKE_TO_TRY) continue;
    const [outcome] = cwds.map((cwd) => tryValue(cwd ? { ...choice, cwd } : choice, entry));
    if (typeof outcome === "bigint") tried.set(alike, (tried.get(alike) ?? 0) + 1);
    if (outcome !== "invalid_arguments") fitting.add(region);
    else if (fill === 0 && axis.takesText) misfitting.add(region);
  }
  if (kept.size === 0 || [...misfitting].some((region) => !fitting.has(region))) doubts.add(MISFIT);
  for (const { choice } of unnamed().filter(({ marks }) => marker.mayBeGranted(marks)))
    for (const folder of folders) tryValue({ ...choice, cwd: folder.choice.cwd }, folder.entry);

  // One grant must cover all the targets of a call, so two together can be newly allowed though each was before.
  const isOpen = (marks: bigint) => marker.isWanted(marks) && marker.mayBeGranted(marks);
  const singles = unnamed().filter(({ marks }) => isOpen(marks));
  const expected = new Set(singles.map(({ marks }) => marks));
  const joined = axis.join ? [...singles] : [];
  for (const first of joined) {
    for (const second of singles) {
      const both = first.marks | second.marks;
      // Where a server observes, two that share no grant are let through on no grant's terms.
      const isNew = !expected.has(both) && (marker.observes || isOpen(both));
      const choice = isNew ? axis.join!(first.choice, second.choice) : undefined;
      const marks = choice && tryValue(choice);
      if (typeof marks !== "bigint") continue;
      if (expected.add(both).size > MOST_JOINS) {
        doubts.add(TOO_MANY);
        return [...kept.values()];
      }
      if (isOpen(both)) joined.push({ choice: choice!, marks });
    }
  }
  return [...kept.values()];
}

/** The working folders that no other beats, for both reading and writing. */
function bestFolders(axis: Axis, folders: Marked[], marker: Marker): (string | undefined)[] {
  const all = [...axis.cwds!, ...folders.map(({ choice }) => choice.cwd)].flatMap((cwd) => {
    const marks = axis.probes!.map((probe) => marker.mark(axis.folders!, { ...probe, cwd }));
    return marks.every((it) => typeof it === "bigint") ? { cwd, marks } : [];
  });
  const distinct = distinctBy(all, ({ marks }) => String(marks));
  const beats = (a: bigint[], b: bigint[]) => a !== b && a.every((marks, at) => (marks | b[at]!) === b[at]);
  const best = distinct.filter(({ marks }) => !distinct.some((other) => beats(other.marks, marks)));
  return best.length > 0 ? best.map(({ cwd }) => cwd) : [undefined];
}

/** Samples are made of a regular expression, but not of its overlap with anything else. */
function doubtRegexes(sides: Side[], { aspects, pointer }: Axis, marker: Marker, found: Explored): void {
  const bySide = sides.map(
    ({ rules, matcher }) =>
      new Set(rules.flatMap((rule) => aspects.flatMap((it) => matcher.partOf(rule, it) ?? []))),
  );
  const parts = [...new Set(bySide.flatMap((own) => [...own]))];
  const regexes = parts.filter((part) => part.includes('"regex":'));
  const isUnmet = regexes.some((part) => !marker.hasBothOutcomes(part));
  if (regexes.length === 0 || (parts.length === 1 && !isUnmet)) return;
  const isChanged = bySide.some(({ size }) => size < parts.length);
  found[isUnmet || isChanged ? "doubts" : "lastingDoubts"].add(`a regular expression tests ${pointer}`);
}
