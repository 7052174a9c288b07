// What a type of target tells the analysis: which texts to try. The pack alone says what becomes of them.

// The wildcards of a sample pattern. They are private-use characters, so that `*` and `?` stay plain text.
/** Any text. */
export const ANY = "\ue000";
/** Any text without a slash. */
export const NAME = "\ue001";
/** Any one character. */
export const ONE = "\ue002";

export interface Sampling<Options> {
  /** Patterns for arguments that no entry names. The first is an ordinary one. */
  unlisted: string[];
  /**
   * Patterns for the arguments at the edges of one entry of the settings, whose placeholders are filled in. Each inner
   * list is one way to use the entry, such as to read a table or to write it.
   */
  patterns(entry: string, key: string, options: Options, inGrant: boolean): string[][];
  /** For `alsoNames`: the arguments that name another type's target, one for each way to use it. */
  embed?(type: string, pattern: string, options: Options): string[];
  /** One argument that names the targets of both, if there is one. */
  join?(first: string, second: string, options: Options): string | undefined;
}
