// What an enforcer looks for below a folder that a call reads.
import type { SearchCommand } from "../../../clients/typescript/src/messages.js";

/** On a file target, the command that picks what is read below it. As a symbol, it stays out of the policy's input. */
export const READER = Symbol("reader");
export interface WithReader {
  [READER]?: SearchCommand;
}

export interface SearchPatterns {
  /** The classified `**` patterns, which only a look at the disk can find. Placeholders are wildcards. */
  search: readonly string[];
  /** For one of those, what every rule that has it leaves out. */
  except?: Record<string, string[]>;
}

export function searchPatternsOf(
  rules: readonly { paths?: readonly string[]; except?: readonly string[] }[],
): SearchPatterns {
  const exceptions = new Map<string, string[]>();
  for (const { paths = [], except = [] } of rules) {
    for (const path of paths.filter((each) => each.includes("**"))) {
      const pattern = path.replace("{home}", "/**").replace(/\**(?:\{[^}]*\}\**)+/g, "*");
      exceptions.set(
        pattern,
        (exceptions.get(pattern) ?? except).filter((each) => except.includes(each)),
      );
    }
  }
  const excepting = [...exceptions].filter(([, except]) => except.length > 0);
  return {
    search: [...exceptions.keys()],
    ...(excepting.length > 0 && { except: Object.fromEntries(excepting) }),
  };
}
