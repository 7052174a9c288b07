/** Escapes what a terminal would obey or a reviewer would not see, in the notation of a quoted YAML string. */
export function revealHidden(quoted: string): string {
  return quoted.replace(/[^\P{C}\n]|[\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (character) => {
    const hex = character.codePointAt(0)!.toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });
}
