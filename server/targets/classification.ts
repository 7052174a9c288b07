import { basename, dirname } from "node:path/posix";
import { exceeds, type Sensitivity } from "../call.js";
import { buildPatternTree, lookUp, type Matches, type PatternTree } from "./file/pattern-tree.js";
import { HOME } from "./placeholders.js";
import { fold, pathSegments, patternSegments, type Name } from "./file/segments.js";

interface ClassificationRule {
  paths?: readonly string[];
  except?: readonly string[];
  tables?: readonly string[];
  columns?: readonly string[];
  sensitivity: Sensitivity;
}

export interface Classification {
  /** With `recursive`, a folder also answers for what is classified inside it. A glob answers for all it could match. */
  ofPath(path: string, recursive: boolean, more?: { glob?: string; home?: string }): Sensitivity;
  ofTable(table: string): Sensitivity;
  /** Whether the text may name a table that is, or has a column that is, classified above the default. */
  mentionsTable(text: string, defaultSchema: string): boolean;
  /** By `schema.table.column`, in folded letter case. */
  columns: ReadonlyMap<string, Sensitivity>;
}

/** SQL that runs other SQL, reads a whole schema or spells a name in escapes, and so can reach a table unnamed. */
const RUNS_TEXT =
  /(?:^|[;/\n])\s{0,100}(?:do|prepare|execute)\b|_to_xml|\b(?:dblink|ts_stat|ts_rewrite|crosstab|connectby|xpath_table)|\bu&/i;

export const UNCLASSIFIED: Sensitivity = "internal";

export function highest(first: Sensitivity | undefined, second: Sensitivity): Sensitivity {
  return first !== undefined && exceeds(first, second) ? first : second;
}

export function highestOf(levels: Sensitivity[]): Sensitivity {
  return levels.reduce(highest, levels[0] ?? UNCLASSIFIED);
}

export function isDeepPattern(pattern: string): boolean {
  return patternSegments(pattern).some(({ repeats }) => repeats);
}

type PathRule = readonly [pattern: string, Sensitivity];

type PathLookUp = (
  path: string,
  recursive: boolean,
  more: { glob?: string; home?: string },
) => Matches<Sensitivity>;

export function buildClassification(rules: readonly ClassificationRule[]): Classification {
  const lookUps = [
    lookUpOf(rules.filter(({ except }) => !except)),
    ...rules.filter(({ except }) => except).map(lookUpExcepting),
  ];
  const tables = levelsOf(rules, "tables");
  const columns = levelsOf(rules, "columns");
  return {
    columns,
    mentionsTable(text, defaultSchema) {
      const words = new Set(wordsIn(fold(text)));
      const mayBuildName = RUNS_TEXT.test(text);
      return [...tables, ...columns].some(([name, level]) => {
        const [schema, table] = name.split(".") as [string, string];
        const needed = table !== "*" ? table : schema === fold(defaultSchema) ? "" : schema;
        return (
          exceeds(level, UNCLASSIFIED) && (mayBuildName || wordsIn(needed).every((word) => words.has(word)))
        );
      });
    },
    ofPath(path, recursive, more = {}) {
      let own: Sensitivity | undefined;
      let reached: Sensitivity | undefined;
      for (const find of lookUps) {
        const matches = find(path, recursive, more);
        for (const level of matches.own) own = highest(own, level);
        for (const level of matches.reached) reached = highest(reached, level);
      }
      return highest(reached, own ?? UNCLASSIFIED);
    },
    ofTable(table) {
      const name = fold(table);
      const ofSchema = tables.get(`${name.slice(0, name.indexOf("."))}.*`);
      return highest(ofSchema, tables.get(name) ?? ofSchema ?? UNCLASSIFIED);
    },
  };
}

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

function levelsOf(rules: readonly ClassificationRule[], key: "tables" | "columns"): Map<string, Sensitivity> {
  const levels = new Map<string, Sensitivity>();
  for (const { sensitivity, [key]: names = [] } of rules)
    for (const name of names.map(fold)) levels.set(name, highest(levels.get(name), sensitivity));
  return levels;
}

function lookUpOf(rules: readonly ClassificationRule[]): PathLookUp {
  const paths = rules.flatMap(({ paths = [], sensitivity }) =>
    paths.map((path): PathRule => [path, sensitivity]),
  );
  const inHome = paths.filter(([path]) => path.startsWith(HOME));
  const fixedTree = treeOf(paths.filter(([path]) => !path.startsWith(HOME)));
  // With no home given, any folder may be it. That can raise a level, and must not lower one.
  const anyHomeTree = treeOf(
    inHome.filter(([, level]) => exceeds(level, UNCLASSIFIED)),
    [{ parts: ["", ""], repeats: true }],
  );
  // One call can look up thousands of paths, all with the same home.
  let last: { home?: string; tree: PatternTree<Sensitivity> } = { tree: anyHomeTree };
  return (path, recursive, { glob, home }) => {
    const fixed = lookUp(fixedTree, path, recursive, glob);
    if (inHome.length === 0) return fixed;
    if (home !== last.home)
      last = { home, tree: home === undefined ? anyHomeTree : treeOf(inHome, pathSegments(home)) };
    const { own, reached } = lookUp(last.tree, path, recursive, glob);
    return { own: [...fixed.own, ...own], reached: [...fixed.reached, ...reached] };
  };
}

function lookUpExcepting(rule: ClassificationRule): PathLookUp {
  const find = lookUpOf([rule]);
  // At this level, a pattern in {home} matches nothing when no home is given.
  const findExcepted = lookUpOf([{ paths: rule.except, sensitivity: UNCLASSIFIED }]);
  return (path, recursive, more) => {
    const names = (look: PathLookUp, text: string) => look(text, false, { home: more.home }).own.length > 0;
    const matches = find(path, recursive, more);
    if (matches.own.length + matches.reached.length === 0 || !names(findExcepted, path)) return matches;
    // Giving a folder the name of an excepted file, such as .env.example, must not declassify a .env inside it.
    let [folder, below] = [path, ""];
    while (folder !== "/" && names(findExcepted, dirname(folder)))
      [folder, below] = [dirname(folder), `/${basename(folder)}${below}`];
    const isHidden = names(find, folder) && names(find, below) && !names(findExcepted, below);
    return isHidden ? matches : { own: [], reached: [] };
  };
}

function treeOf(rules: PathRule[], home: Name[] = []): PatternTree<Sensitivity> {
  return buildPatternTree(
    rules.map(([path, level]) => [[...home, ...patternSegments(path.replace(HOME, ""))], level]),
  );
}
