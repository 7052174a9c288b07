/** For arguments that are texts or truth values. */
export function memoize<Args extends unknown[], T>(compute: (...args: Args) => T): (...args: Args) => T {
  const known = new Map<string, T>();
  return (...args) => {
    const key = args.join("\0");
    if (!known.has(key)) known.set(key, compute(...args));
    return known.get(key)!;
  };
}
