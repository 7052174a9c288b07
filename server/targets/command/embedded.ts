// Words that a program interprets, such as a sed script. Each is covered only if it can't reach past its input.
import { NotCovered } from "./faults.js";
import { isHarmlessSed } from "./sed.js";
import type { Role } from "./table.js";

const AWK_REACHES_OUT =
  /(?:system|extension)\s*\(|getline|ARG[CV]|ENVIRON|SYMTAB|@(?!\w+[/"])|@(?:load|include|namespace)|\\\n/;
/** The rest of a statement, if it surely has no redirection. A `/` or a `#` could hide a quote. */
const AWK_PLAIN_STATEMENT = /^(?:"(?:[^"\\\n]|\\.)*"|[^"/#;}>|])*[;}]/;
const MAX_AWK_PRINTS = 20;
const JQ_REACHES_OUT = /(?<![.\w"])(?:env|ENV|import|include|modulemeta|get_search_list)\b/;
/** Bash's `%n` assigns to a variable. */
const PRINTF_ASSIGNS = /%[^%a-zA-Z]*[hjlLtz]*n/;
const GIT_SETTING =
  /^(?:user\.(?:name|email)|(?:branch|commit|core|init|pull|push)\.[\w./-]+|remote\.[\w-]+\.url)$/;

const HARMLESS: Partial<Record<Role, [test: (text: string, next?: string) => boolean, fault: string]>> = {
  number: [(text) => /^[+-]?\d[\w.,]*$/.test(text), "is not a number"],
  "in-place": [(text) => /^[\w.~-]*$/.test(text), "is not a plain suffix"],
  "git-setting": [(text) => GIT_SETTING.test(text), "is not a setting that is known to hold no secret"],
  remote: [(text) => /^\w[\w.-]*(?:\/\w[\w.-]*)*$/.test(text), "is not the name of a remote or a branch"],
  "date-format": [(text) => text.startsWith("+"), "would set the clock"],
  "printf-format": [(text) => !PRINTF_ASSIGNS.test(text), "sets a variable"],
  "jq-filter": [(text) => !JQ_REACHES_OUT.test(text), "may read the environment or a module"],
  "awk-script": [isHarmlessAwk, "may run a program, or read or write another file"],
  "sed-script": [
    // To BSD's `sed -i '' SCRIPT`, the empty word is a suffix and the next one is the script.
    (text, next = "") => isHarmlessSed(text || next),
    "may run a program, or read or write another file",
  ],
};

export function checkEmbedded(role: Role, text: string, next?: string): void {
  const [isHarmless, fault] = HARMLESS[role] ?? [];
  if (isHarmless && !isHarmless(text, next)) throw new NotCovered(text, fault!);
}

/** Only after `print` or `printf` can `>` and `|` redirect. */
function isHarmlessAwk(script: string): boolean {
  const rests = [...script.matchAll(/print/g)].map(({ index }) => script.slice(index));
  if (AWK_REACHES_OUT.test(script) || rests.length > MAX_AWK_PRINTS) return false;
  return rests.every((rest) => !/[>|]/.test(rest) || AWK_PLAIN_STATEMENT.test(rest));
}
