// Finds the tools that a change can touch, and the rules and entries that changed for each. No other tool is tried.
import { isDeepStrictEqual } from "node:util";
import { classificationOf, deniesOf, holdsOn, placedGrantsOf } from "../../manifest/context.js";
import { groupBy, type Listing } from "../../manifest/listing.js";
import { canName, keysIn } from "../../targets/registry.js";
import { distinctBy, entryLists, type EntryList } from "../entries.js";
import type { Question } from "../explore.js";
import type { Side } from "../marks.js";
import type { Rule } from "../matcher.js";
import { targetsOf } from "../sample.js";
import type { LoadedBundle } from "./version.js";

export interface ChangedTool extends Pick<Question, "focus" | "entries" | "named"> {
  label: string;
  /** The old version's and the new one's. A version that refuses every call to the tool has none. */
  sides: (Omit<Side, "matcher"> | undefined)[];
}

const TARGET_KEYS = new Set(keysIn("grant").map(([key]) => key));
/** These say nothing about a call, once the rule is known to be for its tool. */
const IDLE_KEYS = new Set(["description", "capabilities", "servers", "kinds"]);

export function changedTools(versions: LoadedBundle[]): ChangedTool[] {
  const listed = versions.flatMap(({ context }) => context.tools);
  const observing = versions.flatMap(({ context }) =>
    Object.entries(context.settings.servers ?? {}).filter(([, { mode }]) => mode === "observe"),
  );
  const finders = versions.map(sideFinder);
  const reclassified = new Map<string, EntryList[]>();
  return distinctBy([...listed, ...observing.map(unlistedOn)], keyOf).flatMap((tool) => {
    const { serverName } = tool;
    if (!reclassified.has(serverName))
      reclassified.set(serverName, changedClassification(versions, serverName));
    const sides = finders.map((find) => find(tool));
    const types = sides.flatMap((side) => (side ? targetsOf(side.tool) : [])).map(({ type }) => type);
    const levels = reclassified
      .get(serverName)!
      .filter(({ about }) => types.some((it) => canName(it, about)));
    const [before = [], after = []] = sides.map((side) => side?.rules);
    const changed = changedRules(before, after);
    const [was, is] = sides.map((side) => side && meaningOf(side.tool));
    const isRelisted = !isDeepStrictEqual(was, is);
    if (!isRelisted && changed.length + levels.length === 0) return [];

    const ofRules = [before, after].map((rules) => entriesIn(entryLists(rules, [])));
    const named = new Set([...onlyInOne(ofRules), ...entriesIn(levels)]);
    const wanted = [...entriesIn(levels), ...wantedEntries(changed)];
    return {
      label: `${serverName}/${tool.name}`,
      sides,
      named,
      focus: isRelisted || levels.length > 0 ? undefined : new Set(changed),
      entries: new Set(isRelisted ? [...wanted, ...ofRules.flat()] : wanted),
    };
  });
}

const keyOf = ({ serverName, method, name }: Listing) => JSON.stringify([serverName, method, name]);

/** Stands for every tool that a server in observe mode lets through with no listing. */
function unlistedOn([serverName, server]: [string, Listing["server"]]): Listing {
  const entry = { targets: [{ type: "file", from: "/path", optional: true }] } as Listing["entry"];
  let name = "any_unlisted_tool";
  while (server.tools?.[name]) name += "_";
  return { serverName, server, method: "tools/call", name, entry, schema: {}, place: [] };
}

function sideFinder({ context, revision: { manifest } }: LoadedBundle) {
  const listings = new Map(context.tools.map((tool) => [keyOf(tool), tool]));
  const servers = new Map(Object.entries(context.settings.servers ?? {}));
  return (asked: Listing): ChangedTool["sides"][number] => {
    const { serverName, method, name } = asked;
    const server = servers.get(serverName);
    if (!manifest || !server) return undefined;
    // A resource may fall under a shorter prefix.
    const entry = manifest.find(serverName, method, name);
    if (entry) {
      const tool = listings.get(keyOf({ ...asked, name: entry.name }))!;
      const rules = [...placedGrantsOf(tool, context), ...deniesOf(tool, context)];
      return { context, manifest, tool: { ...tool, name }, rules };
    }
    const rules = context.denies.filter(
      (it) =>
        holdsOn(it, serverName) && !it.rule.capabilities && (it.rule.servers?.includes(serverName) ?? true),
    );
    const tool = { ...asked, server, entry: { targets: asked.entry.targets } as Listing["entry"] };
    return server.mode === "observe" ? { context, manifest, tool, rules } : undefined;
  };
}

function meaningOf({ entry, server: { owner, root, default_schema, mode, enforce_for } }: Listing): object {
  return { ...entry, description: undefined, server: { owner, root, default_schema, mode, enforce_for } };
}

/** The rules that only one version has, and those whose order changed, since the first grant that fits sets the terms. */
function changedRules(before: Rule[], after: Rule[]): Rule[] {
  const texts = new Map([...before, ...after].map((it) => [it, textOf(it)]));
  const own = new Set(onlyInOne([before, after].map((rules) => rules.map((it) => texts.get(it)!))));
  const [was, is] = [before, after].map((rules) => rules.filter((it) => !own.has(texts.get(it)!)));
  const moved = was!.flatMap((it, at) => (texts.get(it) === texts.get(is![at]!) ? [] : [it, is![at]!]));
  return [...[...before, ...after].filter((it) => own.has(texts.get(it)!)), ...moved];
}

function textOf({ rule, place }: Rule, withEntries = true): string {
  const kept = Object.entries(rule).filter(([key]) => !IDLE_KEYS.has(key));
  return JSON.stringify([
    place.at(-2),
    kept.map((it) => (withEntries || !TARGET_KEYS.has(it[0]) ? it : it[0])),
  ]);
}

/** If only some entries of a rule changed, so did only the calls that they match. Otherwise any of its calls may have. */
function wantedEntries(changed: Rule[]): string[] {
  return [...groupBy(changed, (it) => [textOf(it, false)]).values()].flatMap((alike) => {
    const lists = alike.map((rule) => entryLists([rule], []));
    const edited = alike.length === 2 ? entriesIn(changedLists(lists)) : [];
    return edited.length > 0 ? edited : entriesIn(lists.flat());
  });
}

function changedClassification(versions: LoadedBundle[], server: string): EntryList[] {
  return changedLists(
    versions.map(({ context }) =>
      classificationOf(server, context).flatMap((rule) =>
        entryLists([], [rule]).map((list) => ({
          ...list,
          key: JSON.stringify([list.key, rule.sensitivity, rule.except]),
        })),
      ),
    ),
  );
}

/** One list for each entry that only one version has under its key. */
function changedLists(versions: EntryList[][]): EntryList[] {
  const singles = versions.map((lists) =>
    lists.flatMap((list) => list.entries.map((entry) => JSON.stringify({ ...list, entries: [entry] }))),
  );
  return onlyInOne(singles).map((text) => JSON.parse(text) as EntryList);
}

const entriesIn = (lists: EntryList[]) => lists.flatMap(({ entries }) => entries);

export function onlyInOne([before = [], after = []]: (readonly string[])[]): string[] {
  const [was, is] = [new Set(before), new Set(after)];
  return [...before.filter((it) => !is.has(it)), ...after.filter((it) => !was.has(it))];
}
