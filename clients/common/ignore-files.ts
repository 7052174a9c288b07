/** Whether a write to this file could change what a search ignores. */
export function mayHoldIgnoreRules(path: string): boolean {
  return /(?:ignore|\/\.gitconfig|\/git\/config|ripgreprc)$|\/\.git(?:\/|$)/i.test(path);
}
