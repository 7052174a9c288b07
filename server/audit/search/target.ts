// The filter on what a call acts on.
import { z } from "zod";
import { targetName } from "../index/targets.js";

/** A word in a row's payload. With `anyCase`, it is given in lower case. */
export interface Mention {
  word: string;
  anyCase: boolean;
}

export const targetSchema = z
  .string()
  .max(4096)
  .refine((text) => !text.includes("://"), "expected a host such as example.com, not a URL")
  .refine((text) => !/^(?:~|\.\.?)(?:\/|$)/.test(text), "expected an absolute path")
  .transform(targetName);

/** What every payload on the target holds, if that is text which JSON never escapes. It spares loading the others. */
export function mentionOf(target: string): Mention | undefined {
  const word = target.split("/").at(-1)!;
  return /^[\w.@-]+$/.test(word) ? { word, anyCase: !target.startsWith("/") } : undefined;
}
