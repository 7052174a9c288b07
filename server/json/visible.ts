const UNSEEN = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** As a JSON escape for each of its UTF-16 units. */
export function escaped(character: string): string {
  return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** One line in which every character can be seen. */
export function visible(text: string): string {
  return text.replace(UNSEEN, escaped);
}
