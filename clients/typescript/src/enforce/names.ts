// Comparing file names.

export function isAscii(text: string): boolean {
  return /^[ -~]*$/.test(text);
}

/** Some disks and tools ignore case, Unicode form or invisible characters. Such names fold to the same text. */
export function fold(name: string): string {
  if (isAscii(name)) return name.toLowerCase();
  const visible = name.replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  // Through upper case, so that ß meets ss.
  return visible
    .normalize("NFKD")
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .normalize("NFKD")
    .replaceAll("ς", "σ");
}

/** Whether `name` consists of the pieces in order, with any text between them. */
export function matchesPieces(pieces: readonly string[], name: string): boolean {
  if (pieces.length === 1) return name === pieces[0];
  if (!name.startsWith(pieces[0]!)) return false;
  let end = pieces[0]!.length;
  for (const piece of pieces.slice(1, -1)) {
    const start = name.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return name.slice(end).endsWith(pieces.at(-1)!);
}

/** The text between a segment's wildcards. `?` and a bracket expression are taken for `*`. */
export function literalPieces(segment: string): string[] {
  const pieces = [""];
  const lastBracket = segment.lastIndexOf("]");
  for (let at = 0; at < segment.length; at++) {
    const character = segment[at]!;
    const opensBracket = character === "[" && at < lastBracket;
    if (opensBracket) at = lastBracket;
    if (opensBracket || character === "*" || character === "?") pieces.push("");
    else pieces[pieces.length - 1] += character === "\\" ? segment.charAt(++at) : character;
  }
  return pieces;
}
