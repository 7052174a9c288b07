// Finds calls that given rules match, the plainest first, and only as many as are asked for. It changes one part of a
// call at a time, so it is quick enough for every build. The pack judges each call.
import type { Call } from "../call.js";
import { addedBy } from "../decision/input.js";
import { cached } from "../engine/builtins/cache.js";
import { entriesOf } from "../manifest/context.js";
import type { Listing } from "../manifest/listing.js";
import { buildInput } from "../policy-input.js";
import type { TargetSettings } from "../targets/derive.js";
import { canName, TARGET_TYPES } from "../targets/registry.js";
import { axesOf, type Axis } from "./axes.js";
import { type Caller, callersFor, type EntryList, entryLists, fillPlaceholders } from "./entries.js";
import { admit, createMarker, type Version } from "./marks.js";
import { createMatcher, isGrant, type Rule } from "./matcher.js";
import { filled } from "./patterns.js";
import { argumentsNaming, homeIn, type Reached } from "./reached.js";
import { type Choice, type Origin, type Sample, sampleOf, takesWords, targetsOf } from "./sample.js";

export interface Search {
  now: number;
  /** The rules whose entries and limits are tried. By default those that must match. */
  from?: Rule[];
  /** What every call must reach. */
  reached?: Reached;
  /** Whether commands are also tried on each listed path and host. */
  thorough?: boolean;
  /** The most calls to give. */
  most?: number;
}

export interface Examples {
  /** Calls to the tool that all of these rules match. Roles are left to the caller. */
  find(tool: Listing, rules: Rule[], search: Search): Generator<Sample, undefined>;
  /** Whether a grant covers the call, or a deny rule fires on it, if it is for that role and that tool. */
  matches(rule: Rule, sample: Sample): boolean;
}

const ADMISSIONS_KEPT = 256;

/** Only these `known` rules can be asked about. */
export async function loadExamples(version: Version, known: Rule[]): Promise<Examples> {
  const matcher = await createMatcher(version.context, known);
  // Each rule is asked about the same calls, and reading a command takes longer than the pack's answer.
  const admitted = cached(ADMISSIONS_KEPT, (json) => version.manifest.admit(JSON.parse(json) as Call));
  // A rule matches the same calls whether or not its server observes.
  const manifest = {
    ...version.manifest,
    admit: (call: Call) => admitted(JSON.stringify(call)),
    observes: () => false,
  };
  const side = { ...version, manifest, matcher };

  function matches(rule: Rule, { call, facts }: Sample): boolean {
    const admission = admit(side, call);
    if (typeof admission === "string") return false;
    const input = buildInput(call, addedBy(admission, facts));
    return [undefined, "confirm_required"].includes(matcher.objection(matcher.partOf(rule, "whole")!, input));
  }

  function originOf(tool: Listing, caller: Caller, rules: Rule[], now: number): Origin {
    const origin = { ...caller, subject: { ...caller.subject, roles: [] }, tool, now };
    const grants = rules.filter(isGrant);
    const required = grants.find(({ rule }) => rule.sandbox === "required");
    if (!required || grants[0]!.rule.sandbox === "exempt") return origin;
    const { call, facts } = sampleOf(origin, {});
    const asked = known.find(({ place }) => place === required.place)!;
    return { ...origin, sandbox: matcher.sandboxFor([asked], buildInput(call, addedBy(undefined, facts))) };
  }

  /** Calls that are likely to match, for one caller. */
  function* choicesFor(origin: Origin, rules: Rule[], lists: EntryList[], search: Search): Generator<Choice> {
    const { tool, now } = origin;
    const { from = rules, reached } = search;
    const targets = targetsOf(tool);
    const named = (target?: TargetSettings) => (target && reached ? argumentsNaming(reached, target) : []);
    function* textChoices(target: TargetSettings): Generator<Choice> {
      for (const text of named(target).length > 0 ? named(target) : textsFor(target, lists, origin, search))
        yield { arguments: { [target.from]: [takesWords(target) ? text.split(" ") : text] } };
    }
    // Most often the first entries are enough. A command needs a working folder too.
    if (!targets.some(({ type }) => type === "command"))
      yield joined(targets.map((target) => (textChoices(target).next().value as Choice | undefined) ?? {}));

    const markers = (rules.length > 0 ? rules.map((rule) => [rule]) : [[]]).map((own) =>
      createMarker([{ ...side, tool, rules: own }], origin, own[0] && new Set(own)),
    );
    const fits = (axis: Axis, choice: Choice) =>
      markers.every((marker) => {
        const marks = marker.mark(axis, choice);
        return typeof marks !== "string" && marker.isWanted(marks);
      });
    function* fitting(axis: Axis): Generator<Choice> {
      const target = targets.find((it) => it.from === axis.pointer);
      const others = named(target).length > 0 ? [] : axis.values.map(({ choice }) => choice);
      const folders = axis.folders ? foldersFor(axis, from, origin, fits) : [undefined];
      for (const choices of [target ? textChoices(target) : [], others]) {
        for (const choice of choices) {
          const found = folders
            .map((cwd) => (cwd ? { ...choice, cwd } : choice))
            .find((it) => fits(axis, it));
          if (found) yield found;
        }
      }
    }
    const conditions = lists.filter(({ about }) => about.startsWith("/"));
    const around = { tools: [tool], rules: from, lists: conditions, caller: origin, now };
    yield* oneAtATime(axesOf({ ...around, isWanted: () => true, namesEntries: false }).map(fitting));
  }

  function* find(tool: Listing, rules: Rule[], search: Search): Generator<Sample, undefined> {
    const { now, from = rules, reached } = search;
    let { most = Infinity } = search;
    const reaches = (type: string) => targetsOf(tool).some((it) => canName(it.type, type));
    const lists = entryLists(from, []).filter(({ about }) => about.startsWith("/") || reaches(about));
    const given: EntryList[] = reached
      ? [{ about: "file", key: "", section: "grant", entries: [reached.text] }]
      : [];
    for (const caller of callersFor(
      from,
      [...lists, ...given],
      (it) => it === reached?.text,
      reaches("tenant"),
    )) {
      const origin = originOf(tool, { ...caller, home: homeIn(reached) ?? caller.home }, from, now);
      for (const choice of choicesFor(origin, rules, lists, search)) {
        const sample = sampleOf(origin, choice);
        const admission = manifest.admit(sample.call);
        // A URI can lead to another listed resource than this one.
        const isOwn = admission.admitted && admission.entry.name === tool.name;
        if (!isOwn || !rules.every((rule) => matches(rule, sample))) continue;
        yield sample;
        if (--most === 0) return;
      }
    }
  }
  return { find, matches };
}

/** The first choice of every part together, and then that with each further choice. Nothing if a part has none. */
function* oneAtATime(parts: Generator<Choice>[]): Generator<Choice> {
  const firsts: Choice[] = [];
  for (const part of parts) {
    const first = part.next();
    if (first.done) return;
    firsts.push(first.value);
  }
  yield joined(firsts);
  for (const [index, part] of parts.entries())
    for (const choice of part) yield joined(firsts.with(index, choice));
}

function joined(choices: Choice[]): Choice {
  return choices.reduce(
    (all, it) => ({ ...all, ...it, arguments: { ...all.arguments, ...it.arguments } }),
    {},
  );
}

/** Arguments at the edges of each entry: first those that name a target of their own type. */
function* textsFor(
  target: TargetSettings,
  lists: EntryList[],
  caller: Caller,
  { thorough }: Search,
): Generator<string> {
  const { sampling, alsoNames = [] } = TARGET_TYPES.get(target.type)!;
  for (const type of [target.type, ...(thorough ? alsoNames : [])]) {
    for (const { key, section, entries } of lists.filter(({ about }) => about === type)) {
      for (const entry of entries) {
        const own = TARGET_TYPES.get(type)!
          .sampling.patterns(fillPlaceholders(entry, caller), key, target as never, section === "grant")
          .flat();
        const all =
          type === target.type ? own : own.flatMap((it) => sampling.embed!(type, it, target as never));
        const fills = target.type === "command" ? [1, 0, 3] : [0, 1, 3];
        yield* new Set(fills.flatMap((fill) => all.map((it) => filled(it, fill).trimEnd())));
      }
    }
  }
}

/** Where to run a command: the first folder that the rules let it read, and the first that they list for writing. */
function foldersFor(
  { folders }: Axis,
  rules: Rule[],
  caller: Caller,
  fits: (axis: Axis, choice: Choice) => boolean,
): (string | undefined)[] {
  const listed = (key: string) =>
    rules
      .flatMap(({ rule }) => entriesOf(rule, key) ?? [])
      .map((it) => fillPlaceholders(it, caller).replace(/\*+/g, "example"));
  const firstOf = (cwds: (string | undefined)[]) =>
    cwds.find((cwd) => fits(folders!, { ...folders!.values[0]!.choice, cwd }));
  return [...new Set([firstOf([...listed("paths"), "/example"]), firstOf(listed("write_paths"))])];
}
