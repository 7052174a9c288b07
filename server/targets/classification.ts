import { exceeds, type Sensitivity } from "../call.js";
import { buildPatternTree, lookUp, type PatternTree } from "./file/pattern-tree.js";
import { HOME } from "./placeholders.js";
import { fold, pathSegments, patternSegments, type Name } from "./file/segments.js";

interface ClassificationRule {
  paths?: readonly string[];
  tables?: readonly string[];
  sensitivity: Sensitivity;
}

export interface Classification {
  /** With `recursive`, a folder also answers for what is classified inside it. A glob answers for all it could match. */
  ofPath(path: string, recursive: boolean, more?: { glob?: string; home?: string }): Sensitivity;
  ofTable(table: string): Sensitivity;
}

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

export function buildClassification(rules: readonly ClassificationRule[]): Classification {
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
  const tables = new Map<string, Sensitivity>();
  for (const { sensitivity, ...rule } of rules) {
    for (const name of (rule.tables ?? []).map(fold))
      tables.set(name, highest(tables.get(name), sensitivity));
  }
  return {
    ofPath(path, recursive, { glob, home } = {}) {
      const trees = [fixedTree];
      if (inHome.length > 0)
        trees.push(home === undefined ? anyHomeTree : treeOf(inHome, pathSegments(home)));
      let own: Sensitivity | undefined;
      let reached: Sensitivity | undefined;
      for (const tree of trees) {
        const matches = lookUp(tree, path, recursive, glob);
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

function treeOf(rules: PathRule[], home: Name[] = []): PatternTree<Sensitivity> {
  return buildPatternTree(
    rules.map(([path, level]) => [[...home, ...patternSegments(path.replace(HOME, ""))], level]),
  );
}
