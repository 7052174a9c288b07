// The entries of the rules' lists and conditions, and the subjects that give their placeholders a value.
import type { Subject } from "../call.js";
import type { ClassificationRule, Condition } from "../manifest/context.js";
import { groupBy } from "../manifest/listing.js";
import { HOME, PLACEHOLDER, placeholderValue } from "../targets/placeholders.js";
import { keysIn } from "../targets/registry.js";
import { NAME } from "../targets/sampling.js";
import { isGrant, type Rule } from "./matcher.js";
import { regexSource } from "./patterns.js";

export interface EntryList {
  /** The type of target that the entries name, or the pointer of the argument that they test. */
  about: string;
  key: string;
  section: "grant" | "deny" | "classification";
  entries: string[];
}

/** Who makes the calls, and from where. */
export interface Caller {
  subject: Subject;
  home?: string;
}

const TEXT_TESTS = ["in", "not_in", "glob", "not_glob"] as const;
const SOMEONE = "someone";

export function entryLists(
  rules: readonly Rule[],
  classification: readonly ClassificationRule[],
): EntryList[] {
  const listsOf = (rule: object, section: EntryList["section"]) =>
    [...keysIn(section), ["except", "file"] as const].map(([key, about]) => {
      return { about, key, section, entries: (rule as Record<string, string[]>)[key] ?? [] };
    });
  // Classification is often long. Rules of one level with no exception are as good as one.
  const merged = groupBy(classification, ({ sensitivity, except }) => [
    JSON.stringify([sensitivity, except]),
  ]);
  const lists = [
    ...rules.flatMap((placed) => {
      const section = isGrant(placed) ? "grant" : "deny";
      const tests = Object.entries(placed.rule.when ?? {}).flatMap(
        ([about, condition]: [string, Condition]) =>
          TEXT_TESTS.map((key): EntryList => {
            return {
              about,
              key,
              section,
              entries: [condition[key]].flat().filter((it) => typeof it === "string"),
            };
          }),
      );
      return [...listsOf(placed.rule, section), ...tests];
    }),
    ...[...merged.values()].flatMap((alike) => {
      const byKey = groupBy(
        alike.flatMap((rule) => listsOf(rule, "classification")),
        ({ key }) => [key],
      );
      return [...byKey.values()].map((same) => ({
        ...same[0]!,
        entries: same.flatMap(({ entries }) => entries),
      }));
    }),
  ];
  return distinctBy(
    lists.filter(({ entries }) => entries.length > 0),
    (list) => list,
  );
}

/** The first item for each key, as compared in JSON. */
export function distinctBy<T>(items: readonly T[], keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, (item) => [JSON.stringify(keyOf(item))]).values()].map(([first]) => first!);
}

/** A placeholder becomes `*` if it has no value, and in classification, where it stands for any name. */
export function fillPlaceholders(entry: string, { subject, home }: Caller, anyName = false): string {
  const valueOf = (_: string, name: string) => (anyName ? undefined : placeholderValue(name, subject)) ?? "*";
  return entry.replace(HOME, home ?? "/**").replace(PLACEHOLDER, valueOf);
}

/**
 * An ordinary caller, one for each set of rules that name a subject, one for each value with which a placeholder
 * meets another entry, and one whose placeholders have no value.
 */
export function callersFor(
  rules: readonly Rule[],
  lists: readonly EntryList[],
  isWanted: (entry: string) => boolean,
  hasTenant: boolean,
): Caller[] {
  const entries = lists.flatMap((list) => list.entries);
  const names = entries.flatMap((entry) => [...entry.matchAll(PLACEHOLDER)].map(([, name]) => name!));
  const usual = Object.fromEntries(
    [...names, ...(hasTenant ? ["tenant"] : [])].map((name) => [name, `some-${name.split(".").at(-1)}`]),
  );
  const ids = groupBy(rules, ({ rule }) => rule.subjects ?? []);
  const named = distinctBy([...ids], ([id, naming]) => [
    names.length > 0 && id,
    naming.map((it) => rules.indexOf(it)),
  ]).map(([subject]) => ({ subject }));
  const bound = [{}, ...bindings(lists, isWanted)];
  const usesHome = entries.some((entry) => entry.startsWith(HOME));
  const home = usesHome ? `/home/${SOMEONE}` : undefined;
  const callers: Caller[] = [{}, ...named].flatMap((id) => [
    ...bound.map((values) => ({
      subject: subjectWith({ ...usual, subject: SOMEONE, ...values, ...id }),
      home,
    })),
    { subject: subjectWith({ tenant: hasTenant ? usual.tenant : undefined, ...id }) },
  ]);
  if (usesHome && entries.some((entry) => /^\/(?:home|\*)(?:\/|$)/.test(entry)))
    callers.push({ ...callers[0]!, home: `/Users/${SOMEONE}` });
  return distinctBy(callers, (caller) => caller);
}

function subjectWith({ subject = SOMEONE, tenant, ...others }: Record<string, string | undefined>): Subject {
  const properties = Object.entries(others).map(
    ([name, value]) => [name.slice("subject.".length), value!] as const,
  );
  return {
    id: subject,
    tenant,
    properties: properties.length > 0 ? Object.fromEntries(properties) : undefined,
  };
}

/** Such as the subject `ann`, for `/home/{subject}` and `/home/ann/notes`. */
function* bindings(
  lists: readonly EntryList[],
  isWanted: (entry: string) => boolean,
): Generator<Record<string, string>> {
  for (const { about, entries } of lists.filter(({ section }) => section !== "classification")) {
    for (const entry of entries.filter((it) => it.search(PLACEHOLDER) >= 0)) {
      const segments = entry.split("/");
      const others = lists.filter((it) => it.about === about || [it.about, about].includes("file"));
      for (const list of others) {
        const found = list.entries.map((other) => [other, valuesIn(segments, other.split("/"))] as const);
        const met = found.filter(([, values]) => values && Object.keys(values).length > 0);
        const wanted = met.filter(([other]) => isWanted(other));
        for (const [, values] of [...wanted, ...met.slice(0, 1)]) yield values!;
      }
    }
  }
}

function valuesIn(segments: string[], others: string[]): Record<string, string> | undefined {
  const values: Record<string, string> = {};
  for (const [index, segment] of segments.entries()) {
    const other = others[index];
    if (other === undefined || other === "**" || segment === "**") break;
    if (/^\*$|\{/.test(other)) continue;
    const pieces = segment.replaceAll("*", NAME).split(PLACEHOLDER);
    const source = pieces.map((piece, at) => (at % 2 ? "(.+)" : regexSource(piece))).join("");
    const match = new RegExp(`^${source}$`, "i").exec(other.replaceAll("*", "example"));
    if (!match && !other.includes("*")) return undefined;
    match?.slice(1).forEach((value, at) => (values[pieces[2 * at + 1]!] = value));
  }
  return values;
}
