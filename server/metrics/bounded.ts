/** Admits the first `limit` distinct values, so that callers can't grow a metric without end. */
export function firstDistinct(limit: number, seeded: Iterable<string> = []): (value: string) => boolean {
  const known = new Set(seeded);
  const size = known.size + limit;
  return (value) => known.has(value) || (known.size < size && Boolean(known.add(value)));
}
