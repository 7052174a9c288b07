// Where OPA would go on until it ran out of memory, these fail the evaluation. The engine's watchdog can stop
// a loop, but not one huge allocation.

const MAX_ITEMS = 1_000_000;
const MAX_TEXT_MIB = 32;

export function checkItemCount(count: bigint): void {
  if (count > MAX_ITEMS) throw new Error(`a built-in's result would have more than ${MAX_ITEMS} items`);
}

/** Joins pieces as they are made, so that it stops at the first one past the limit. */
export function joinBounded<T>(items: Iterable<T>, piece: (item: T) => string, separator = ""): string {
  let text: string | undefined;
  for (const item of items) text = bounded(text === undefined ? piece(item) : text + separator + piece(item));
  return text ?? "";
}

/** Text built with `+` takes no room until it is read, so it can be checked after the fact. */
export function bounded(text: string): string {
  if (text.length <= MAX_TEXT_MIB * 2 ** 20) return text;
  throw new Error(`a built-in's result would be longer than ${MAX_TEXT_MIB} MiB`);
}
