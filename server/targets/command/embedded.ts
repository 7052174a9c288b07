// Words that a program interprets, such as a sed script. Each is covered only if it can't reach past its input.
import { NotCovered } from "./faults.js";
import { isHarmlessSed } from "./sed.js";
import type { Role } from "./table.js";
import type { Word } from "./words.js";

const AWK_REACHES_OUT =
  /(?:system|extension)\s*\(|getline|ARG[CV]|ENVIRON|SYMTAB|@(?!\w+[/"])|@(?:load|include|namespace)|\\\n/;
/** The rest of a statement, if it surely has no redirection. A `/` or a `#` could hide a quote. */
const AWK_PLAIN_STATEMENT = /^(?:"(?:[^"\\\n]|\\.)*"|[^"/#;}>|])*[;}]/;
const MAX_AWK_PRINTS = 20;
const JQ_REACHES_OUT = /(?<![.\w"])(?:env|ENV|import|include|modulemeta|get_search_list)\b/;
/** Without `%n`, which sets a variable, a `*`, or a `\u` that zsh could turn into a `%`. */
const PRINTF_PART = /[^%\\]+|\\[^%uUCM]|%%|%[-+ #']*\d*(?:\.\d*)?([bcqsdiouxXeEfFgG])|(.)/gs;
const NUMBER = /^[+-]?\d\w*(?:[.,]\d\w*)*$/;
const GIT_SETTING =
  /^(?:user\.(?:name|email)|(?:branch|commit|core|init|pull|push)\.[\w./-]+|remote\.[\w-]+\.url)$/;

const HARMLESS: Partial<Record<Role, [test: (text: string, rest: () => Word[]) => boolean, fault: string]>> =
  {
    number: [(text) => NUMBER.test(text), "is not a number"],
    "in-place": [(text) => /^[\w.~-]*$/.test(text), "is not a plain suffix"],
    "git-setting": [(text) => GIT_SETTING.test(text), "is not a setting that is known to hold no secret"],
    remote: [(text) => /^\w[\w.-]*(?:\/\w[\w.-]*)*$/.test(text), "is not the name of a remote or a branch"],
    "gh-header": [
      (text) => /^(?:accept|x-github-api-version):/i.test(text),
      "is not a known harmless header",
    ],
    refspec: [(text) => /^\w[^*]*$/.test(text), "may force, delete or match many branches"],
    "date-format": [(text) => text.startsWith("+"), "would set the clock"],
    "printf-format": [isHarmlessPrintf, "may set a variable, or compute a word that is no number"],
    "jq-filter": [(text) => !JQ_REACHES_OUT.test(text), "may read the environment or a module"],
    "awk-script": [isHarmlessAwk, "may run a program, or read or write another file"],
    "sed-script": [isHarmlessSed, "may run a program, or read or write another file"],
  };

/** `rest` gives the words that follow. */
export function checkEmbedded(role: Role, text: string, rest: () => Word[] = () => []): void {
  const [isHarmless, fault] = HARMLESS[role] ?? [];
  if (isHarmless && !isHarmless(text, rest)) throw new NotCovered(text, fault!);
}

/** Zsh computes the word for a number such as `%d`, and a subscript in it can run a command. */
function isHarmlessPrintf(format: string, rest: () => Word[]): boolean {
  const parts = [...format.matchAll(PRINTF_PART)];
  const letters = parts.flatMap(([, letter]) => letter ?? []);
  const isSafe = ({ value }: Word, index: number) =>
    "bcqs".includes(letters[index % letters.length] ?? "s") || NUMBER.test(value);
  return parts.every(([, , unknown]) => unknown === undefined) && rest().every(isSafe);
}

/** Only after `print` or `printf` can `>` and `|` redirect. */
function isHarmlessAwk(script: string): boolean {
  const rests = [...script.matchAll(/print/g)].map(({ index }) => script.slice(index));
  if (AWK_REACHES_OUT.test(script) || rests.length > MAX_AWK_PRINTS) return false;
  return rests.every((rest) => !/[>|]/.test(rest) || AWK_PLAIN_STATEMENT.test(rest));
}
