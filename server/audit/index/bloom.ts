// Bloom filters that PostgreSQL can test. They are stored, so the hashing is kept for good.

/** With these, about one filter in a thousand matches a term that it lacks. */
const BYTES_PER_TERM = 2;
const PROBES = 6;
const LEAST_BYTES = 16;

export const MATCHES_ALL = Buffer.of(0xff);

export function bloomOf(terms: ReadonlySet<string>): Buffer {
  const filter = Buffer.alloc(LEAST_BYTES + terms.size * BYTES_PER_TERM);
  for (const term of terms) {
    for (const probe of probesOf(term)) {
      const bit = probe % (8 * filter.length);
      filter[bit >> 3]! |= 1 << (bit & 7);
    }
  }
  return filter;
}

/** SQL that is true if the filter in `column` may hold every one of the terms. */
export function mayHold(column: string, terms: string[]): string {
  const bits = terms
    .flatMap(probesOf)
    .map((probe) => `get_bit(${column}, ${probe} % (8 * length(${column}))) = 1`);
  return bits.join(" AND ") || "true";
}

/** FNV-1a, mixed anew for each probe. */
function probesOf(term: string): number[] {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  const probes = [];
  while (probes.length < PROBES) {
    hash = (hash + 0x9e3779b9) | 0;
    let mixed = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    probes.push((mixed ^ (mixed >>> 16)) >>> 1);
  }
  return probes;
}
