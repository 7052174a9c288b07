import { matchesPieces } from "../../clients/typescript/src/enforce/names.js";

/** Whether `text` is the glob, with any text in place of each `*`. */
export function matchesGlob(glob: string, text: string): boolean {
  return matchesPieces(glob.split("*"), text);
}
