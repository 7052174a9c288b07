/** Whether `text` is the glob, with any text in place of each `*`. */
export function matchesGlob(glob: string, text: string): boolean {
  return matchesParts(glob.split("*"), text);
}

/** `parts` is the text around a glob's wildcards. */
export function matchesParts(parts: string[], name: string): boolean {
  if (parts.length === 1) return parts[0] === name;
  if (!name.startsWith(parts[0]!)) return false;
  let at = parts[0]!.length;
  for (const part of parts.slice(1, -1)) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.slice(at).endsWith(parts.at(-1)!);
}
