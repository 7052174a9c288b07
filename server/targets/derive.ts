import { valueAt, withValueAt } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { highest, UNCLASSIFIED, type Classification } from "./classification.js";
import { normalizePath } from "./path.js";
import { InvalidTarget, type SqlFacts, type Target, type TargetType } from "./target.js";
import { describeUrl } from "./url.js";

const MAX_LIST_LENGTH = 1000;
/** For a whole list too, since the parser runs on the main thread. */
const MAX_SQL_LENGTH = 100_000;

/** One of a tool's `targets`. */
export interface TargetRule {
  type: TargetType;
  from: string;
  path: readonly string[];
  optional: boolean;
  recursive: boolean;
}

/** What a server's targets are read against. */
export interface TargetContext {
  root?: string;
  classification: Classification;
  describeSql(text: string): SqlFacts;
}

/** The call's targets, and its arguments with each target in the spelling that was decided on. */
export function deriveTargets(
  rules: readonly TargetRule[],
  sent: JsonObject,
  context: TargetContext,
): { targets: Target[]; arguments: JsonObject } {
  const targets: Target[] = [];
  let normalized = sent;
  for (const rule of rules) {
    const value = valueAt(sent, rule.path);
    const found = targetsIn(value, rule, context);
    targets.push(...found);
    if (found.length === 0 || rule.type === "sql" || rule.type === "tenant") continue;
    const spellings = found.map((target) =>
      "path" in target ? target.path : (target as { url: string }).url,
    );
    const spelled = Array.isArray(value) ? spellings : spellings[0]!;
    if (spelled !== value) normalized = withValueAt(normalized, rule.path, spelled) as JsonObject;
  }
  return { targets, arguments: normalized };
}

function targetsIn(value: Json | undefined, rule: TargetRule, context: TargetContext): Target[] {
  const values = Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
  if (values.length === 0 && !rule.optional)
    throw new InvalidTarget(`The argument ${rule.from} is required.`);
  if (values.length > MAX_LIST_LENGTH) {
    throw new InvalidTarget(`The argument ${rule.from} has more than ${MAX_LIST_LENGTH} items.`);
  }
  if (
    rule.type === "sql" &&
    values.filter((item) => typeof item === "string").join("").length > MAX_SQL_LENGTH
  ) {
    throw new InvalidTarget(`The argument ${rule.from} has more than ${MAX_SQL_LENGTH} characters of SQL.`);
  }
  return values.map((item, index) => {
    try {
      if (typeof item !== "string") throw new InvalidTarget("must be a string");
      return describe(item, rule, context);
    } catch (error) {
      // Past the parsers' own complaints there is only a value too deep or too large for them.
      const fault = error instanceof InvalidTarget ? error.message : "is too complex to read";
      throw new InvalidTarget(
        `The argument ${rule.from}${Array.isArray(value) ? `/${index}` : ""} ${fault}.`,
      );
    }
  });
}

function describe(text: string, { type, from, recursive }: TargetRule, context: TargetContext): Target {
  switch (type) {
    case "file": {
      const path = normalizePath(text, context.root);
      return { type, from, path, sensitivity: context.classification.ofPath(path, recursive) };
    }
    case "url":
      return { type, from, ...describeUrl(text) };
    case "sql": {
      const facts = context.describeSql(text);
      const levels = facts.tables.map((table) => context.classification.ofTable(table));
      return { type, from, ...facts, sensitivity: levels.reduce(highest, levels[0] ?? UNCLASSIFIED) };
    }
    case "tenant":
      return { type, from, tenant: text };
  }
}
