// Values without quotes. Code and prose have them too, so the syntax around a value says where it ends and how
// much it has to look like a literal.
import { endOf } from "./span.js";
import { JUDGED_LENGTH, looksGenerated, type NameClass } from "./values.js";

/** What ends a value, in each syntax. */
const STOPS = {
  header: /['`\\\r\n]|(?<!=)"(?![,\w])|$/,
  element: /<\/|[\r\n]|$/,
  query: /[\s&#"'`<>)\\]|$/,
  connectionString: /[\s;"'`]|$/,
  envFile: /\s|\\n|$/,
  command: /[\s"'`]|\\n|$/,
  setting: /[,;]?(?:[\s"'`]|\\n|$)/,
  pair: /\.?(?:[\s"'`]|\\n|$)/,
  prose: /[,;)\]}]|\.?(?:[\s"'`]|\\n|$)/,
};

/** Indentation, and the marks of a list, a diff, a comment or a numbered listing. */
const LINE_OPENING = /(?:^|\n)[ \t#>+-]*(?:\d+[\t:→|] *)?(?:export |set |ENV )?$/;
const OWN_MEMBER = /^(?:this|self|exports|\w)?\./;
const VARIABLE_OR_FLAG = /^[A-Z\d_]+$|^--/;

/** What ends the value of this assignment, or undefined if it has no literal one. */
export function bareValueStop(
  text: string,
  match: RegExpExecArray,
  nameClass: NameClass,
): RegExp | undefined {
  const [assignment, name, line] = [match[0], match[1]!, judgedLine(text, endOf(match))];
  const before = text.slice(Math.max(0, match.index - 40), match.index);
  const isTight = /\S=$/.test(assignment);
  const opensLine = LINE_OPENING.test(before);

  if (nameClass === "authorization" || nameClass === "cookie") return STOPS.header;
  if (assignment.startsWith("<")) return isElement(name, line) ? STOPS.element : undefined;
  if (OWN_MEMBER.test(name)) return undefined;
  if (isTight && /[\w/][?&]$/.test(before)) return STOPS.query;
  if (isTight && /=[^;()]+; ?$/.test(before)) return STOPS.connectionString;
  if (isTight && VARIABLE_OR_FLAG.test(name)) return opensLine ? STOPS.envFile : STOPS.command;

  const word = upTo(STOPS.setting, line);
  const after = line.slice(word.length);
  if (opensLine && /^(?:\s+#.*|\s*)$/.test(after))
    return isSetting(word, name, assignment) ? STOPS.setting : undefined;
  const isKeywordArgument = /[(,] $/.test(before) || /^[,;]/.test(after) || word.endsWith(")");
  if (isTight && before.endsWith(" ") && !isKeywordArgument && isSetting(word, name, assignment))
    return STOPS.pair;
  return isLiteral(upTo(STOPS.prose, line)) ? STOPS.prose : undefined;
}

export function judgedLine(text: string, start: number): string {
  return upTo(/[\r\n]|$/, text.slice(start, start + JUDGED_LENGTH));
}

export function upTo(stop: RegExp, text: string): string {
  return text.slice(0, text.search(stop));
}

/** As opposed to a placeholder such as `<token>`. */
function isElement(name: string, line: string): boolean {
  return line.includes(`</${name}`) || upTo(/[\s<]|$/, line).length === JUDGED_LENGTH;
}

const EXPRESSION_OPENING = /^[[{(!]|^[&*@+-]?[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$#]|[([<]|\$\d)/;
const OPERATOR = /[=?][^=]/;
const NAME_WITH_DIGITS = /^[A-Za-z]+\d{0,5}(?:(?:[A-Z][a-z]{2,16}){2,8}|[A-Z][a-z]{5,16})$/;

/** Whether a word in code or prose is a value rather than a name: it has digits or symbols in it. */
function isLiteral(word: string): boolean {
  const isCode = [EXPRESSION_OPENING, OPERATOR, NAME_WITH_DIGITS].some((form) => form.test(word));
  return word.length >= 5 && !isCode && (looksGenerated(word) || /[\d!@#%^*]/.test(word));
}

const TYPE_OR_KEYWORD = /^(?:text|number|bool|boolean|unknown|bytes|object|this|self|value|await)$/i;
const CALL_OR_INDEX = /^[\w$.?#]*[([<](?:.*[([{)\]>])?$/;
const MEMBER_PATH = /^[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$#][\w$]*)+$/;
const BRACKET_ALIAS_OR_REGEX = /^[[{(]|^\*[a-z]|^\/.*[\\^$*[]/;
const COMPOUND_NAME = /^[a-z]*(?:_[a-z]+|[A-Z][a-z]+)+$|^[A-Z]+(?:_[A-Z]+)+$/;

/** Whether `name: word` or `name = word` is a setting rather than a statement. Any plain word will do. */
function isSetting(word: string, name: string, assignment: string): boolean {
  const isCode = [TYPE_OR_KEYWORD, CALL_OR_INDEX, MEMBER_PATH, BRACKET_ALIAS_OR_REGEX].some((form) =>
    form.test(word),
  );
  if (word.length < 4 || isCode || name.toLowerCase().endsWith(word.toLowerCase())) return false;
  const isEnvironmentInYaml = /^[A-Z\d_]+:/.test(assignment);
  return isEnvironmentInYaml || !COMPOUND_NAME.test(word) || looksGenerated(word);
}
