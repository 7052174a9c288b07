// Values without quotes. Code and prose have them too, so the syntax around a value says where it ends and how
// much it has to look like a literal.
import { looksGenerated } from "./generated.js";
import { type Line, syntaxOf } from "./lines.js";
import { anyOf, type SecretName } from "./names.js";
import { EXAMINED_LENGTH, mentionsSecret, readsAsProse } from "./values.js";

export interface Assignment {
  /** As it is written. */
  name: string;
  secret: SecretName;
  /** What stands between the name and the value. */
  operator: string;
  nameStart: number;
  valueStart: number;
  line?: Line;
}

/** What ends a value, in each syntax. */
const STOPS = {
  header: /['`\\\r\n]|(?<!=)"(?![,\w])|$/,
  element: /<\/|[\r\n]|$/,
  query: /[\s&#"'`<>)\\]|$/,
  connectionString: /[\s;"'`]|$/,
  phraseInConnectionString: /[;\r\n]|$/,
  envFile: /[\s\0]|\\n|$/,
  command: /[\s\0"'`]|\\n|$/,
  setting: /[,;]?(?:[\s"'`]|\\n|$)/,
  restOfLine: /[ \t]#|[\r\n\0]|\\n|$/,
  pair: /\.?(?:[\s"'`]|\\n|$)/,
  prose: /[,;)\]}]|\.?(?:[\s"'`]|\\n|$)/,
};

/** Indentation, and the marks of a list item or a comment. */
const LINE_OPENING = /^[\s#;>+-]*(?:export |set |ENV |ARG |declare -x |Environment=)?$/;
const OWN_MEMBER = /^(?:this|self|exports|\w)?\./;
const VARIABLE_OR_FLAG = /^[A-Z\d_]+$|^--|^-D/;

/** What ends the value of this assignment, or undefined if it has no literal one. */
export function bareValueStop(text: string, assignment: Assignment): RegExp | undefined {
  const { name, secret, operator, nameStart, line } = assignment;
  const rest = examinedLine(text, assignment.valueStart);
  const before = text.slice(Math.max(0, nameStart - 40), nameStart);
  const isTight = operator === "=";
  const opensLine = line !== undefined && LINE_OPENING.test(text.slice(line.start, nameStart));

  if (secret.class === "authorization" || secret.class === "cookie") return STOPS.header;
  if (operator === ">") return isElement(name, rest) ? STOPS.element : undefined;
  if (OWN_MEMBER.test(name)) return undefined;
  if (isTight && (/[\w/][?&]$/.test(before) || (/["']$/.test(before) && /^[^\s&]+&\w+=/.test(rest))))
    return STOPS.query;
  if (isTight && (/=[^;()]+; ?$/.test(before) || /^[^\s;()]+;[A-Z][A-Za-z ]+=/.test(rest)))
    return /^\w+(?: \w+)+;/.test(rest) ? STOPS.phraseInConnectionString : STOPS.connectionString;
  if (isTight && VARIABLE_OR_FLAG.test(name)) return variableStop(rest, opensLine);
  if (isTight && /(?:^| )--[\w-]+=$/.test(before)) return STOPS.command;
  if (/^\$\{\w+:?-/.test(rest)) return STOPS.setting;

  const word = upTo(STOPS.setting, rest);
  const after = rest.slice(word.length);
  if (opensLine && isSetting(text, assignment, line, upTo(STOPS.restOfLine, rest).trimEnd()))
    return STOPS.restOfLine;
  const isKeywordArgument = /[(,] $/.test(before) || /^[,;]/.test(after) || word.endsWith(")");
  if (isTight && !opensLine && before.endsWith(" ") && !isKeywordArgument && isPlainWord(word, name))
    return STOPS.pair;
  if (isTight && opensLine && /^ \w+=/.test(after) && isPlainWord(word, name)) return STOPS.pair;
  return isLiteral(upTo(STOPS.prose, rest)) ? STOPS.prose : undefined;
}

export function examinedLine(text: string, start: number): string {
  return upTo(/[\r\n]|$/, text.slice(start, start + EXAMINED_LENGTH));
}

export function upTo(stop: RegExp, text: string): string {
  return text.slice(0, text.search(stop));
}

/** As opposed to a placeholder such as `<token>`. */
function isElement(name: string, rest: string): boolean {
  return rest.includes(`</${name}`) || upTo(/[\s<]|$/, rest).length === EXAMINED_LENGTH;
}

const PROGRAM = anyOf(
  "npm npx yarn pnpm node python make go cargo docker psql mysql bash sh bundle rails sudo",
);
/** `env` prints a passphrase without quotes. A shell reads the same line as a variable and a command. */
const PASSPHRASE = new RegExp(`^[A-Za-z]+(?! ${PROGRAM}\\b)(?: [A-Za-z]+)+$`);
const CODE_ARGUMENT = /^[A-Za-z_][\w.]*(?:[([]["'\w].*[)\]],?|,)$|^`/;

function variableStop(rest: string, opensLine: boolean): RegExp | undefined {
  if (CODE_ARGUMENT.test(rest) && !looksGenerated(upTo(/[,([]|$/, rest))) return undefined;
  if (!opensLine) return STOPS.command;
  return PASSPHRASE.test(rest) && !readsAsProse(rest) ? STOPS.restOfLine : STOPS.envFile;
}

const EXPRESSION_OPENING = /^[[{(!/]|^[&*@+-]?[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$#]|[([<]|\$\d|::|->)/;
const OPERATOR = /[=?][^=]|&&|\|\|/;
const IDENTIFIER_WITH_DIGITS = /^[A-Za-z]+\d{0,5}(?:(?:[A-Z][a-z]{2,16}){2,8}|[A-Z][a-z]{5,16})$|_/;

/** Whether a word in code or prose is a value rather than a name: it has digits or symbols in it. */
function isLiteral(word: string): boolean {
  if (word.length < 5 || EXPRESSION_OPENING.test(word) || OPERATOR.test(word)) return false;
  if (looksGenerated(word)) return true;
  return (
    /.[\d!@#%^*]/.test(word) &&
    !IDENTIFIER_WITH_DIGITS.test(word) &&
    !mentionsSecret(word.replace(/\d/g, " "))
  );
}

const TYPE_OR_KEYWORD =
  /^(?:text|number|bool|boolean|unknown|bytes|object|this|self|value|await|secretstr|final|incomplete)$/i;
const CALL_OR_INDEX = /^[\w$.?#]*[([<](?:.*[([{)\]>])?$/;
const MEMBER_PATH = /^[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$#][\w$]*)+$/;
const BRACKET_ALIAS_OR_REGEX = /^[[{(]|^[*&][a-z]|^\/.*[\\^$*[]/;
const COMPOUND_NAME = /^_?[a-z]*(?:_[a-z]+|[A-Z][a-z]+)+$|^[A-Z]+(?:_[A-Z]+)+$/;

/** Whether a word could be a chosen password, as opposed to an expression or the name of a variable. */
function isPlainWord(word: string, name: string): boolean {
  if (!isValue(word, name) || MEMBER_PATH.test(word)) return false;
  return !COMPOUND_NAME.test(word) || looksGenerated(word);
}

function isValue(word: string, name: string): boolean {
  const isCode = [TYPE_OR_KEYWORD, CALL_OR_INDEX, BRACKET_ALIAS_OR_REGEX].some((form) => form.test(word));
  return word.length >= 4 && !isCode && !name.toLowerCase().endsWith(word.toLowerCase());
}

const PHRASE = /^[\p{L}\d][\p{L}\d'!@$%&*-]*(?: [\p{L}\d][\p{L}\d'!@$%&*-]*){1,11}$/u;
const COMMON_VARIABLE = /^(?:args|config|data|hashed|input|options|params|result|settings)$/;
const STATEMENT = /^(?:await|new|not|yield|typeof|lambda|optional|string|str)\b/i;

/** Whether a line that is all `name: value` or `name = value` is a setting, rather than a statement or a sentence. */
function isSetting(text: string, { name, operator }: Assignment, line: Line, value: string): boolean {
  if (/[,;]$/.test(value) || !isValue(value, name)) return false;
  if (/\s/.test(value)) {
    if (!PHRASE.test(value) || STATEMENT.test(value) || mentionsSecret(value)) return false;
    const syntax = syntaxOf(text, line);
    // A passphrase may hold a word such as "the", but a description begins with one.
    if (syntax === "configuration") return !readsAsProse(upTo(/ /, value));
    return (
      !syntax && /^[a-z]/.test(value) && !readsAsProse(value) && !/^\s*#/.test(examinedLine(text, line.start))
    );
  }
  const syntax = syntaxOf(text, line);
  if (syntax) return syntax === "configuration";
  if (/^[A-Z\d_]+$/.test(name) && operator.startsWith(":")) return !MEMBER_PATH.test(value);
  // Settings files seldom indent `name = value` this far.
  const isStatement =
    operator.includes(":=") || (operator.includes("=") && text.startsWith("    ", line.start));
  return !isStatement && !COMMON_VARIABLE.test(value) && isPlainWord(value, name);
}
