// The policy's path patterns, and the globs that stand for them in an agent's settings.
import { homeFolder } from "../paths.js";

const MAX_GLOBS = 120;

export function expandHome(pattern: string): string {
  return pattern.replace(/^(?:\{home\}|~(?=\/|$))/, () => homeFolder());
}

/** Matches a path that one of the patterns names, or that lies below one. Classification ignores letter case. */
export function matcherOf(patterns: string[] = []): RegExp {
  const sources = patterns.map((pattern) =>
    expandHome(pattern)
      .replace(/\/$/, "")
      .replace(
        /\/\*\*|[\\^$.*+?()[\]{}|]/g,
        (part) => ({ "/**": "(?:/.+)?", "*": "[^/]*" })[part] ?? `\\${part}`,
      ),
  );
  return new RegExp(`^(?:${sources.join("|") || "(?!)"})(?:/|$)`, "is");
}

export function covers(patterns: string[] | undefined, path: string): boolean {
  return matcherOf(patterns).test(path);
}

/** A glob that matches this path. The agents have no escape in common, so `?` stands in for a special character. */
export function asGlob(path: string): string {
  return path.replace(/[*[\]{}\\]/g, "?");
}

/**
 * Globs for the names that `glob` matches, but for `names`. Codex can't reopen what a glob has closed, so `.env.*`
 * without `.env.dist` becomes `.env.`, `.env.[!d]*`, `.env.d`, `.env.d[!i]*` and so on. Undefined if that can't be done.
 */
export function globsWithout(glob: string, names: string[]): string[] | undefined {
  const matched = names.filter((name) => covers([`/${glob}`], `/${name}`));
  const [prefix, suffix, ...others] = glob.split("*") as [string, string?];
  if (matched.length === 0) return names.length > 0 && glob.includes("/") ? undefined : [glob];
  if (suffix === undefined) return [];
  if (others.length > 0 || !matched.every((name) => /^[\w.-]+$/.test(name))) return undefined;

  const middles = matched.map((name) => name.slice(prefix.length, name.length - suffix.length));
  const starts = new Set(
    middles.flatMap((middle) => ["", ...[...middle].map((_, last) => middle.slice(0, last + 1))]),
  );
  const globs = [...starts].flatMap((start) => {
    const next = [...starts].filter((longer) => longer !== "" && longer.slice(0, -1) === start);
    // Sorted and reversed, a hyphen comes last, where it is no range.
    const letters = next
      .map((longer) => longer.slice(-1))
      .sort()
      .reverse()
      .join("");
    const differing = `${start}${letters ? `[!${letters}]` : "?"}*`;
    return (middles.includes(start) ? [differing] : [start, differing]).map(
      (middle) => prefix + middle + suffix,
    );
  });
  return globs.length <= MAX_GLOBS ? globs : undefined;
}
