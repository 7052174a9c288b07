/** Milliseconds since the Unix epoch. */
export type Clock = () => number;

export function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}
