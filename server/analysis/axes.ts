// The ways in which calls to one tool can differ, each with values on both sides of every boundary that a rule draws.
import { SENSITIVITIES } from "../call.js";
import { zoneNamed } from "../engine/builtins/time/zone.js";
import { pointersMeet } from "../json/places.js";
import { parsePointer } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { hasType, listedValues, mayBeList, schemasAt } from "../manifest/arguments/subschemas.js";
import { type Grant, namesSame } from "../manifest/context.js";
import type { Listing } from "../manifest/listing.js";
import type { TargetSettings } from "../targets/derive.js";
import { TARGET_TYPES } from "../targets/registry.js";
import { ANY, ONE } from "../targets/sampling.js";
import { textsMatching } from "./arguments.js";
import { type Caller, type EntryList, fillPlaceholders } from "./entries.js";
import { type Aspect, isGrant, type Rule } from "./matcher.js";
import { type PatternList, sampleTexts } from "./patterns.js";
import { type Choice, takesWords, targetsOf, URI } from "./sample.js";

export interface Value {
  choice: Choice;
  /** The changed entry that it was made from. */
  entry?: string;
  /** Values of one region and fill are alike, so a few of them are enough. See `SampleText`. */
  region?: string;
  fill?: number;
}

export interface Axis {
  aspects: Aspect[];
  values: Value[];
  pointer?: string;
  /** Whether the schema takes any text there, as opposed to a number or one of a few values. */
  takesText?: boolean;
  /** For a command: its working folder, and folders to try in any case. Undefined stands for the server's root. */
  folders?: Axis;
  cwds?: (string | undefined)[];
  /** For a command: two that read and write their working folder. */
  probes?: Choice[];
  /** A choice that holds both, as a list does. */
  join?(first: Choice, second: Choice): Choice | undefined;
}

/** What the axes are made from. A tool is listed once for each version of the settings that has it. */
export interface Surroundings {
  tools: Listing[];
  rules: Rule[];
  lists: EntryList[];
  caller: Caller;
  now: number;
  isWanted(entry: string): boolean;
  namesEntries: boolean;
  /** See `sampleTexts`. */
  tooMany?: () => void;
  target?: { type: string; text: string };
}

const [MINUTE, DAY] = [60_000, 86_400_000];

export function axesOf(around: Surroundings): Axis[] {
  const { tools, rules, now } = around;
  const grants = rules.filter(isGrant).map(({ rule }) => rule);
  const pointers = [
    ...tools.flatMap(targetsOf).map(({ from }) => from),
    ...rules.flatMap(({ rule }) => Object.keys(rule.when ?? {})),
    ...grants.flatMap(({ budget }) => budget?.sum ?? []),
  ];
  const axis = (aspects: Aspect[], choices: Choice[]) => ({
    aspects,
    values: choices.map((choice) => ({ choice })),
  });
  const labels = grants.flatMap(({ unless_labels }) => (unless_labels ? [{ labels: unless_labels }] : []));
  const hasLevels = new Set(grants.map((grant) => grant.max_sensitivity)).size > 1;
  const asks = grants.some((grant) => grant.confirm ?? grant.sandbox);
  return [
    axis(["subject"], [{}]),
    axis(
      ["time"],
      timesOf(grants, now).map((time) => ({ now: time })),
    ),
    ...pointers
      .filter((pointer, index) => pointers.findIndex((it) => namesSame(it, pointer)) === index)
      .map((pointer) =>
        argumentAxis(
          pointers.filter((it) => namesSame(it, pointer)),
          around,
        ),
      ),
    {
      ...axis(["labels"], [{}, ...labels]),
      join: (first, second) => ({
        labels: [...new Set([first.labels ?? [], second.labels ?? []].flat())].sort(),
      }),
    },
    // An enforcer may say that a call is more sensitive than its targets are.
    axis(
      ["level"],
      [{}, ...(hasLevels ? SENSITIVITIES.slice(2) : []).map((sensitivity) => ({ sensitivity }))],
    ),
    axis([], asks ? [{ canConfirm: true }, {}] : [{}]),
  ];
}

/** The pointers of axes that are not independent, since one leads into another. */
export function nestedPointers(axes: Axis[]): string[] {
  const pointers = axes.flatMap(({ pointer = URI }) => (pointer === URI ? [] : [pointer]));
  const meet = (a: string, b: string) => a !== b && pointersMeet(parsePointer(a), parsePointer(b));
  return pointers.filter((pointer) => pointers.some((other) => meet(pointer, other)));
}

/** Each moment from now on at which a grant's hours or its expiry could change an answer. */
function timesOf(grants: Grant[], now: number): (number | undefined)[] {
  const hours = grants.flatMap((grant) => grant.hours ?? []);
  const expiries = grants.flatMap(({ expires }) => (expires ? [Date.parse(expires)] : []));
  if (hours.length + expiries.length === 0) return [undefined];
  // Zones change their clocks on different days.
  const days = new Set(hours.map(({ zone }) => zone)).size > 1 ? 373 : 9;
  const starts = [now, ...expiries.filter((time) => time > now)];
  const midnights = new Set(
    starts.flatMap((start) =>
      Array.from({ length: days }, (_, day) => (Math.floor(start / DAY) + day - 1) * DAY),
    ),
  );
  const edges = hours.flatMap(({ zone, from, to }) => {
    const offsetAt = (time: number) => zoneNamed(zone).offset(time / 1000) * 1000;
    const minutes = [from, to].map((time) => Number(time.slice(0, -3)) * 60 + Number(time.slice(-2)));
    const local = [...midnights].flatMap((midnight) => minutes.map((minute) => midnight + minute * MINUTE));
    return local.map((time) => time - offsetAt(time - offsetAt(time)));
  });
  return [...new Set([...starts, ...edges])].filter((time) => time >= now).sort((a, b) => a - b);
}

/** `spellings` are the pointers that name the argument. */
function argumentAxis(spellings: string[], around: Surroundings): Axis {
  const { tools, rules, caller } = around;
  const pointer = spellings[0]!;
  const targets = tools.flatMap(targetsOf).filter(({ from }) => spellings.includes(from));
  const target = targets.at(-1);
  const schemas = tools.flatMap(({ schema }) =>
    [pointer, `${pointer}/*`].flatMap((it) => schemasAt(schema, parsePointer(it)) ?? []),
  );
  const choose = (...values: Json[]): Choice => ({ arguments: { [pointer]: values } });
  const trim = (text: string) => (target && target.type !== "url" ? text.replace(/(?<=.)[/ ]+$/, "") : text);
  const chooseText = (text: string) => choose(takesWords(target) ? text.split(" ") : text);
  const valuesOf = (lists: PatternList[], toChoice: (text: string) => Choice): Value[] =>
    [...sampleTexts(lists, around.tooMany)].map(({ text, entry, ...alike }) => {
      return { ...alike, choice: toChoice(trim(text)), entry: around.namesEntries ? entry : undefined };
    });
  const given = target && target.type === around.target?.type ? around.target.text : undefined;
  const isList =
    !takesWords(target) &&
    pointer !== URI &&
    tools.some(({ schema }) => pointer.includes("/*") || mayBeList(schema, parsePointer(pointer)));
  const axis: Axis = {
    pointer,
    aspects: [...new Set(spellings)].flatMap((it) => [it, `sum${it}`]) as Aspect[],
    takesText: schemas.some((it) => hasType(it, "string")) && !schemas.some(listedValues),
    values:
      given === undefined
        ? [
            { choice: choose() },
            ...valuesOf(patternLists(spellings, targets, around), chooseText),
            ...plainValues(spellings, schemas, rules).map((value) => ({ choice: choose(value) })),
          ]
        : [{ choice: chooseText(given) }],
    join(first, second) {
      const [firsts, seconds] = [first, second].map((it) => it.arguments![pointer]!) as [Json[], Json[]];
      if (firsts.length * seconds.length === 0) return undefined;
      if (isList) return { ...first, ...choose(...firsts, ...seconds) };
      const [[a], [b]] = [firsts, seconds];
      if (!target || typeof a !== "string" || typeof b !== "string") return undefined;
      const text = TARGET_TYPES.get(target.type)!.sampling.join?.(a, b, target as never);
      return text === undefined ? undefined : { ...first, ...choose(text) };
    },
  };
  if (target?.type !== "command") return target ? { ...axis, aspects: ["targets", ...axis.aspects] } : axis;
  const folders = valuesOf(patternLists([], [{ ...target, type: "file" }], around), (cwd) => ({
    ...chooseText("true"),
    cwd,
  }));
  // Some commands write to their working folder too.
  const writable = rules.filter(isGrant).flatMap(({ rule }) => rule.write_paths?.[0] ?? []);
  return {
    ...axis,
    aspects: ["command", ...axis.aspects],
    folders: { pointer, aspects: ["targets"], values: folders },
    probes: ["true", "touch example"].map(chooseText),
    cwds: [
      ...(tools.some(({ server }) => server.root) ? [undefined] : []),
      ...writable.map((it) => fillPlaceholders(it, caller).replace(/\*+/g, "example")),
    ],
  };
}

function patternLists(spellings: string[], targets: TargetSettings[], around: Surroundings): PatternList[] {
  const { lists, caller, rules, tools } = around;
  const unlisted = targets.flatMap(({ type }) => TARGET_TYPES.get(type)!.sampling.unlisted);
  const regexes = rules.flatMap(({ rule }) => spellings.flatMap((it) => rule.when?.[it]?.regex ?? []));
  const plain = [
    ...(targets.length > 0 ? unlisted : [ANY]).map((pattern) => [fillPlaceholders(pattern, caller)]),
    ...regexes.flatMap((regex) => textsMatching(regex, "example").map((text) => [text])),
    ...(spellings[0] === URI
      ? tools.map(({ name }) => [`${new URL(name).pathname.replace(/\/?$/, "/")}${ANY}`])
      : []),
  ];
  const listed = lists.flatMap((list) => {
    const ways = list.entries.map((entry) => {
      const text = fillPlaceholders(entry, caller, list.section === "classification");
      const glob = list.key.endsWith("glob") ? text.replaceAll("*", ANY).replaceAll("?", ONE) : text;
      const found = spellings.includes(list.about)
        ? [[glob]]
        : targets.slice(-1).flatMap((target) => targetPatterns(text, list, target));
      return found.map((way) =>
        way.map((pattern) => ({ text: pattern, entry: around.isWanted(entry) ? entry : undefined })),
      );
    });
    const refines = list.key === "except" || list.about.startsWith("/");
    return ways[0]!.map((_, way) => ({ patterns: ways.flatMap((own) => own[way] ?? []), refines }));
  });
  return [
    ...plain.map((texts) => ({ patterns: texts.map((text) => ({ text })), refines: spellings[0] === URI })),
    ...listed,
  ];
}

function targetPatterns(
  entry: string,
  { about, key, section }: EntryList,
  target: TargetSettings,
): string[][] {
  const { sampling, alsoNames } = TARGET_TYPES.get(target.type)!;
  if (about !== target.type && !alsoNames?.includes(about)) return [];
  const ways = TARGET_TYPES.get(about)!.sampling.patterns(entry, key, target as never, section === "grant");
  if (about === target.type) return ways;
  const embed = (pattern: string) => sampling.embed!(about, pattern, target as never);
  return ways.flatMap((way) => embed("").map((_, use) => way.map((pattern) => embed(pattern)[use]!)));
}

/** The values that a schema lists, numbers around each limit, and one of each other type. */
function plainValues(spellings: string[], schemas: JsonObject[], rules: Rule[]): Json[] {
  const limits = [
    ...rules.flatMap(({ rule }) => spellings.flatMap((it) => Object.values(rule.when?.[it] ?? {}).flat())),
    ...rules
      .filter(isGrant)
      .flatMap(({ rule: { budget } }) => (spellings.includes(budget?.sum ?? "") ? [0, budget!.max] : [])),
    ...schemas.flatMap((it) => [it.minimum, it.maximum, it.exclusiveMinimum, it.exclusiveMaximum]),
  ];
  const numbers = [...new Set([1, ...limits])].filter((it) => typeof it === "number").sort((a, b) => a - b);
  const steps = new Set([1, ...schemas.map((it) => Number(it.multipleOf ?? 1))]);
  const around = [...steps].flatMap((step) =>
    numbers.flatMap((it) => [(Math.floor(it / step) + 1) * step, (Math.ceil(it / step) - 1) * step]),
  );
  const between = numbers.slice(1).map((it, index) => (it + numbers[index]!) / 2);
  return [...schemas.flatMap((it) => listedValues(it) ?? []), ...numbers, ...around, ...between, true, false];
}
