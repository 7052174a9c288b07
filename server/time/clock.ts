/** Milliseconds since the Unix epoch. */
export type Clock = () => number;

/** Formatting is slow, and the decisions of one millisecond all need the same few times. */
const recent = new Map<number, string>();
const MAX_RECENT = 64;

export function isoTime(ms: number): string {
  let text = recent.get(ms);
  if (text === undefined) {
    if (recent.size === MAX_RECENT) recent.clear();
    recent.set(ms, (text = new Date(ms).toISOString()));
  }
  return text;
}
