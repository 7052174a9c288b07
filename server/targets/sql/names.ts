/** One part of a table's or function's name in the facts. Keeps the one name `"a.b"` apart from the two names `a.b`. */
export function quoted(name: string): string {
  return /[."]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name;
}
