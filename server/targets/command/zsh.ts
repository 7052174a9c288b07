// Text that zsh reads otherwise than bash, by default or with common options such as extendedglob.

/** Stands for the quoted parts of a word. */
export const QUOTED = "_";

/** `=ls` is the path of that program. With magicequalsubst so it is after `NAME=`, where `~` expands too. */
const EQUALS = /^(?:~|=+[^=])|[=:]=[a-z_]|=~/i;
/** Extended globs, and the glob that follows links. */
const GLOB = /[#^]|\*\*\*/;
/** Git takes a name that `HEAD^` matches as a glob for no more than a revision or a path in the repository. */
const PARENT_COMMIT = /^HEAD[\d~^]*(?:\.\.\.?(?:HEAD[\d~^]*)?)?$/;

/** `bare` is a word with QUOTED for each quoted part that is not empty, since zsh drops `''` before it expands. */
export function differsInZsh(bare: string, program?: string): boolean {
  if (program === "git" && PARENT_COMMIT.test(bare)) return false;
  const excludes = bare.includes("~") && /[*?[]/.test(bare);
  // Echo would only print the path, so `echo ===TITLE===` is covered.
  return hasLoneBrace(bare) || excludes || GLOB.test(bare) || (program !== "echo" && EQUALS.test(bare));
}

/** A brace that has no partner in its word opens or ends a group of commands. */
function hasLoneBrace(bare: string): boolean {
  return bare.split("{").length !== bare.split("}").length || bare.indexOf("}") < bare.indexOf("{");
}

/** `>! FILE` overwrites the file, and `<1-9>` is a glob. `text` starts with the operator. */
export function isZshRedirection(text: string): boolean {
  return /^(?:[<>&|]+!|<\d*-\d*>)/.test(text.replaceAll("\\\n", ""));
}
