// Whether a literal value is a secret, given the name that it is assigned to.
import { looksGenerated, PATH } from "./generated.js";
import { anyOf, type SecretName, snakeCase } from "./names.js";
import type { Range } from "./span.js";

/** How much of a value is examined. All of it is masked. */
export const EXAMINED_LENGTH = 200;

/** For values that their syntax alone marks as passwords, as in a URL. */
export const PASSWORD: SecretName = { class: "password", words: "password" };

const PLACEHOLDER = new RegExp(
  [
    /\$\{[\w.]+[}:]|^(?:\$[{(]|[#%]\{|\{[{%]|<%|\[REDACTED|%\(\w+\)s|%s(?:\W|$)|\\?\$(?:[a-z_]+|\d|env:\w+)$)/,
    /^(?:<[a-z_ .-]+(?:>|$)|%\w+%$|\{[\w.]*\}$|\[[a-z_ -]+\]$|\([a-z ]+\)$|!(?:ref|sub|vault|secret|env)\b)/,
    /^(?:[\s*•#?_.,:;=|$-]*|x+|[01]|true|false|null|nil|none|undefined|yes|no|on|off|required|optional|redacted|string|(?:en|dis)abled)$/,
    /^(?:your|insert|replace)[-_ ]|[-_ ]here$|^secret(?:str|bytes)\(|(?:\.\.\.|…)$/,
    // The version of a package whose name has a secret's word in it.
    /^(?:[~^<>=v]{0,2} ?\d+\.[\dx]+\.[\dx]+(?:$|[-+ ,])|[~^<>]=?\d+(?:\.\d+)?$|(?:workspace|npm|file|link|catalog|github):|latest$)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
const VARIABLE = /^\$[A-Z][A-Z\d]*_[A-Z\d_]+$/;

export function isPlaceholder(value: string): boolean {
  const examined = value.slice(0, EXAMINED_LENGTH);
  return PLACEHOLDER.test(examined) || VARIABLE.test(examined);
}

const AUTH_SCHEME =
  /^(?:Bearer|Basic|Digest|Token|Bot|Negotiate|NTLM|ApiKey|OAuth|DPoP|SSWS|AWS4-HMAC-SHA256) +/i;
/** A variable with a default, as a shell or Spring writes it: `${NAME:-default}`, `${name:default}`. */
const DEFAULT_OPENING = /^(?:\$\{[\w.]{1,128}(?::?[-=]|:(?![?+]|\d+[:}]))){1,4}/;

/** The part of a literal that is the secret, or undefined if it holds none. */
export function secretIn(name: SecretName, literal: string): Range | undefined {
  const scheme = name.class === "authorization" ? (AUTH_SCHEME.exec(literal)?.[0].length ?? 0) : 0;
  const opening = DEFAULT_OPENING.exec(literal.slice(scheme))?.[0].length ?? 0;
  const start = scheme + opening;
  const closing = opening > 0 ? literal.indexOf("}", start) : -1;
  const end = closing < 0 ? literal.length : closing;
  const value = literal.slice(start, Math.min(end, start + EXAMINED_LENGTH));
  return !isPlaceholder(value) && isSecret(name, value, scheme > 0) ? [start, end] : undefined;
}

function isSecret(name: SecretName, value: string, hasScheme: boolean): boolean {
  switch (name.class) {
    case "password":
      return !describesSecret(name, value);
    case "key":
      return !describesSecret(name, value) && !/^-?[\d_.]{1,7}$/.test(value);
    case "token":
      return looksGenerated(value);
    case "cookie":
      return /^[\w.-]+=[^\s;]{8}/.test(value) || /; ?[\w.-]+=[^\s;]{16}/.test(value);
    case "authorization":
      return hasScheme ? /^\S{6}/.test(value) && !/^[a-z]+(?:\W*$| )/.test(value) : looksGenerated(value);
  }
}

function describesSecret(name: SecretName, value: string): boolean {
  return PATH.test(value) || /^https?:\/\/[^@]*$/.test(value) || isLabel(name, value) || isName(name, value);
}

const SECRET_TERM = /\b(?:pass(?:word|phrase|code)|secret|token|key|credential)s?\b/i;
const TRANSLATED_LABEL =
  /Passwort|Kennwort|[Mm]ot de passe|Contraseña|Senha|Wachtwoord|Hasło|Пароль|密码|密碼|パスワード|비밀번호/;
const PROSE_WORD = anyOf(`
  a an the to of for in on at by as from with without if when or and but not is are was be been has have must
  should will can may cannot this that it its you your use used using too least minimum characters required`);
const HAS_PROSE_WORD = new RegExp(`(?:^| )${PROSE_WORD}(?: |$)`, "i");

/** Whether the text has a word that is common in sentences and rare in passphrases. */
export function readsAsProse(text: string): boolean {
  return HAS_PROSE_WORD.test(text);
}

export function mentionsSecret(text: string): boolean {
  return SECRET_TERM.test(text);
}

/** Text for a person to read, such as a form's label or an error message. */
function isLabel(name: SecretName, value: string): boolean {
  if (TRANSLATED_LABEL.test(value) && !/\d/.test(value)) return true;
  if (/^[A-Z][a-z]+:?$/.test(value)) return name.words.includes(snakeCase(value));
  if (!value.includes(" ")) return /^required\|/.test(value);
  if (!/^[A-Z]/.test(value)) return /\b(?:must|required|invalid|characters)\b/.test(value);
  return (
    mentionsSecret(value) ||
    /^[A-Z][a-z]* [a-z]+ [a-z]/.test(value) ||
    (/^\S+ [a-z]/.test(value) && readsAsProse(value))
  );
}

const NAME_OF_SECRET =
  /^(?:(?:current-|new-)?password|[A-Z_]+_(?:PASSWORD|SECRET|TOKEN|KEY|KEY_ID)|PASSWORD|[a-z_]+_(?:password|secret|token|key))$/;
/** What precedes the name in `auth/setToken` or `x-api-key`. */
const NAMESPACE = /^.*[/.:]|^x-/i;
const KUBERNETES_SECRET = /^[a-z][a-z\d-]*-(?:credentials|creds|secrets?|tls|certs?|auth)$/;
const SECRET_ITSELF = /(?:^|(?:client|app|api|jwt|session|cookie|webhook|signing|shared|auth)_)secret$/;

/** An identifier that names the secret, such as a constant's own name or a reference to where the secret is kept. */
function isName({ words }: SecretName, value: string): boolean {
  if (!/^[\w@/.:[\]-]+$/.test(value) || looksGenerated(value)) return false;
  if (
    NAME_OF_SECRET.test(value) ||
    (words.includes("_") && snakeCase(value.replace(NAMESPACE, "")) === words)
  )
    return true;
  return words.endsWith("secret") && !SECRET_ITSELF.test(words) && KUBERNETES_SECRET.test(value);
}
