// What one bundle permits that another does not, and the reverse.
import { formatDuration } from "../../../clients/common/duration.js";
import type { Settings } from "../../manifest/schema.js";
import { createMatcher } from "../matcher.js";
import type { Change } from "./change.js";
import { changedTools } from "./changed-tools.js";
import { diffTool } from "./tool.js";
import { unjudgedInBundle } from "./unjudged.js";
import { type Bundle, loadBundle } from "./version.js";

export type { Bundle, Change };

export interface Diff {
  /** The three counts, in words. */
  summary: string;
  /** What lets more through, or asks less. */
  widened: Change[];
  narrowed: Change[];
  unjudged: Change[];
}

/** It keeps its thread busy until it is done. */
export async function diffBundles(old: Bundle, next: Bundle, now = Date.now()): Promise<Diff> {
  const versions = await Promise.all([loadBundle(old), loadBundle(next)]);
  const [before, after] = [versions[0].context.settings, versions[1].context.settings];
  const diff = {
    widened: maskingOnlyIn(before, after, "is gone"),
    narrowed: maskingOnlyIn(after, before, "is new"),
    unjudged: [...unjudgedInBundle(versions), ...changedPatterns(before, after)],
  };
  if (before.label_window !== after.label_window) {
    const what = [before, after].map((it) => formatDuration(it.label_window)).join(" -> ");
    diff[after.label_window < before.label_window ? "widened" : "narrowed"].push({
      about: "label_window",
      what,
    });
  }

  const tools = changedTools(versions);
  const answers = new Map<string, Map<string, string | undefined>>();
  const matchers = await Promise.all(
    versions.map(({ context }, at) =>
      createMatcher(context, [...new Set(tools.flatMap(({ sides }) => sides[at]?.rules ?? []))], answers),
    ),
  );
  for (const tool of tools) {
    const sides = tool.sides.flatMap((side, at) => (side ? { ...side, matcher: matchers[at]! } : []));
    const { widened, narrowed, doubts } = diffTool(versions, tool, sides, now);
    diff.widened.push(...widened);
    diff.narrowed.push(...narrowed);
    diff.unjudged.push(...[...doubts].map((what) => ({ about: tool.label, what })));
  }
  const { widened, narrowed, unjudged } = diff;
  const summary = `${widened.length} widened, ${narrowed.length} narrowed, ${unjudged.length} not judged`;
  return { summary, ...diff };
}

/** The masking that only `first` has. A canary is secret, so it is not shown. */
function maskingOnlyIn({ screen: first }: Settings, { screen: second }: Settings, fate: string): Change[] {
  const patterns = first.patterns.filter(({ name }) => !second.patterns.some((it) => it.name === name));
  const canaries = first.canaries.filter((it) => !second.canaries.includes(it));
  return [
    ...patterns.map(({ name }) => ({ about: "screen.patterns", what: `the pattern ${name} ${fate}` })),
    ...canaries.map(() => ({ about: "screen.canaries", what: `a canary ${fate}` })),
  ];
}

function changedPatterns({ screen: before }: Settings, { screen: after }: Settings): Change[] {
  const isKept = (pattern: string) => after.patterns.some((it) => it.pattern === pattern);
  return before.patterns
    .filter(({ name, pattern }) => after.patterns.some((it) => it.name === name) && !isKept(pattern))
    .map(({ name }) => ({ about: "screen.patterns", what: `the regular expression of ${name} changed` }));
}
