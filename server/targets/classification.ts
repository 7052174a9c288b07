import { exceeds, type Sensitivity } from "../call.js";

export interface ClassificationRule {
  paths?: readonly string[];
  tables?: readonly string[];
  sensitivity: Sensitivity;
}

export interface Classification {
  /** With `recursive`, a folder also answers for what is classified inside it. */
  ofPath(path: string, recursive: boolean): Sensitivity;
  ofTable(table: string): Sensitivity;
}

export const UNCLASSIFIED: Sensitivity = "internal";

export function highest(first: Sensitivity | undefined, second: Sensitivity): Sensitivity {
  return first !== undefined && exceeds(first, second) ? first : second;
}

/** A tree of names, so that a look-up costs the length of the name and not the number of rules. */
interface Branch {
  children: Map<string, Branch>;
  here?: Sensitivity;
  below?: Sensitivity;
}

/** In a rule, the segment that stands for any one name. */
const ANY_FOLDER = "{tenant}";

export function buildClassification(rules: readonly ClassificationRule[]): Classification {
  const folders: Branch = { children: new Map() };
  const tables = new Map<string, Sensitivity>();
  for (const { sensitivity, ...rule } of rules) {
    for (const path of rule.paths ?? []) insert(folders, segmentsOf(path), sensitivity);
    for (const name of (rule.tables ?? []).map(fold))
      tables.set(name, highest(tables.get(name), sensitivity));
  }
  return {
    ofPath: (path, recursive) => lookUp(folders, segmentsOf(path), recursive),
    ofTable(table) {
      const name = fold(table);
      const ofSchema = tables.get(`${name.slice(0, name.indexOf("."))}.*`);
      return highest(ofSchema, tables.get(name) ?? ofSchema ?? UNCLASSIFIED);
    },
  };
}

function insert(root: Branch, segments: string[], sensitivity: Sensitivity): void {
  let branch = root;
  for (const segment of segments) {
    branch.below = highest(branch.below, sensitivity);
    if (!branch.children.has(segment)) branch.children.set(segment, { children: new Map() });
    branch = branch.children.get(segment)!;
  }
  branch.here = highest(branch.here, sensitivity);
}

function lookUp(root: Branch, segments: string[], recursive: boolean): Sensitivity {
  let own: Sensitivity | undefined;
  let inside: Sensitivity | undefined;
  function descend(branch: Branch | undefined, depth: number): void {
    if (!branch) return;
    if (branch.here) own = highest(own, branch.here);
    const segment = segments[depth];
    if (segment === undefined) {
      if (recursive && branch.below) inside = highest(inside, branch.below);
      return;
    }
    descend(branch.children.get(segment), depth + 1);
    if (segment !== ANY_FOLDER) descend(branch.children.get(ANY_FOLDER), depth + 1);
  }
  descend(root, 0);
  return highest(inside, own ?? UNCLASSIFIED);
}

function segmentsOf(path: string): string[] {
  return fold(path).split("/").filter(Boolean);
}

/** Some disks ignore case, Unicode form or invisible characters, so one file can have all these names. */
function fold(name: string): string {
  if (/^[ -~]*$/.test(name)) return name.toLowerCase();
  const visible = name.replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  // Through upper case, so that ß meets ss. Compatibility forms must not become separators.
  const foldPart = (part: string) => part.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase();
  return visible.replace(/[^/]+/g, (part) => foldPart(part).normalize("NFKD").replaceAll("/", "\u2215"));
}
