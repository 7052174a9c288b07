// Bloom filters that PostgreSQL can test. They are stored, so the hashing is kept for good.

/** With these, about one filter in a thousand matches a term that it lacks. */
const BYTES_PER_TERM = 2;
const PROBES = 6;
const LEAST_BYTES = 16;

export const MATCHES_ALL = Buffer.of(0xff);

/** FNV-1a. Given the hash of a term's start, it takes only the rest. */
export function termHash(text: string, start = 0x811c9dc5 | 0): number {
  let hash = start;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

export function bloomOf(hashes: ReadonlySet<number>): Buffer {
  const filter = Buffer.alloc(LEAST_BYTES + hashes.size * BYTES_PER_TERM);
  for (const hash of hashes) {
    for (const probe of probesOf(hash)) {
      const bit = probe % (8 * filter.length);
      filter[bit >> 3]! |= 1 << (bit & 7);
    }
  }
  return filter;
}

/** SQL that is true if the filter in `column` may hold every one of the terms. */
export function mayHold(column: string, terms: string[]): string {
  const bits = terms
    .flatMap((term) => probesOf(termHash(term)))
    .map((probe) => `get_bit(${column}, ${probe} % (8 * length(${column}))) = 1`);
  return bits.join(" AND ") || "true";
}

/** The hash, mixed anew for each probe. */
function probesOf(hash: number): number[] {
  const probes = [];
  while (probes.length < PROBES) {
    hash = (hash + 0x9e3779b9) | 0;
    let mixed = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    probes.push((mixed ^ (mixed >>> 16)) >>> 1);
  }
  return probes;
}
