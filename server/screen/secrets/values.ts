// Whether a value is a secret, judged by the name that it goes under.

/** A `password` may be any word. A `token` is a secret only if it looks generated. */
export type NameClass = "password" | "token" | "authorization" | "cookie";

const HINT = /pass|pwd|secret|token|key|cred|auth|cookie|sig/i;
const SUFFIX = /(?:_?\d+|_(?:prod|production|dev|staging|test|live|old|new|value|base|b64|base64|hex|raw))+$/;
const KEY_OWNERS =
  "api|access|secret|private|priv|signing|encryption|account|master|auth|session|client|app|license|service|admin|" +
  "subscription|shared|hmac|jwt|webhook|deploy|consumer|role";
const TOKEN_OWNERS = "api|access|auth|refresh|bearer|session|security|secret|private|bot|admin|oauth";

const CLASSES: [RegExp, NameClass | undefined][] = [
  [
    /(?:page|paging|pagination|next|continuation|cursor|progress|sync|resume|cancel(?:lation)?)_?token$/,
    undefined,
  ],
  [/(?:^|_)(?:public|pub|publishable|idempotency|is|has|use|show|require|allow|with|no)_/, undefined],
  [/(?:^|_)authorization$/, "authorization"],
  [/^(?:set_|http_)?cookie$/, "cookie"],
  [
    /(?:pass_?(?:word|wd|phrase|code)|secret|(?:^|_)pwd|(?:db|user|admin|root|smtp|mail|redis|mysql|pg)_?pass)$/,
    "password",
  ],
  [new RegExp(`(?:(?:api|secret|access)_?key|(?:^|_)(?:${TOKEN_OWNERS})_?token)$`), "password"],
  [
    new RegExp(`(?:token|(?:^|_)(?:pass|credentials?|auth|sig|amz_signature|(?:${KEY_OWNERS})_?key))$`),
    "token",
  ],
];

export function classifyName(name: string): NameClass | undefined {
  if (name.length > 128 || !HINT.test(name)) return undefined;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[-. ]/g, "_")
    .toLowerCase();
  const stem = words.replace(SUFFIX, "");
  const found = CLASSES.find(([pattern]) => pattern.test(stem));
  if (name !== name.toUpperCase()) return found?.[1];
  // In an environment, a token is always a credential, and a key is likely to be one.
  if (!found) return stem.endsWith("_key") ? "token" : undefined;
  return found[1] && stem.endsWith("_token") ? "password" : found[1];
}

const PLACEHOLDER = new RegExp(
  [
    /\$\{[\w.]+[}:]|^(?:\$[{(]|\{\{|<[a-z_ -]+(?:>|$)|\[REDACTED|\$[A-Z_]+$|\$[a-z_]+$|%\w+%$|%s(?:\W|$)|\{\w*\}$|\[[a-z_ -]+\]$)/,
    /^(?:[\s*•#?_.-]*|x+|[~^]?\d+\.\d+\.\d+|true|false|null|nil|none|undefined|yes|no|on|off|required|optional|redacted|string)$/,
    /^(?:your|insert|replace)[-_ ]|[-_ ]here$|\.\.\.$/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

/** How much of a value is looked at. All of it is masked. */
export const JUDGED_LENGTH = 200;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value.slice(0, JUDGED_LENGTH));
}

const PATH = /^[.~]*\/(?:Users|[a-z_.-]*)(?:$|\/[\w.])/;

/** Unlike a word or an identifier: it mixes digits into its letters, or changes case too often. */
export function looksGenerated(value: string): boolean {
  if (value.length < 8 || PATH.test(value) || /[\s([]|^[\d.]+\.\d+$|:\/\//.test(value)) return false;
  if (/\d[A-Za-z]+\d|\d{3}|^[a-z]{16}[a-z]*$/.test(value)) return true;
  if (/\d/.test(value) && !/^(?:[A-Za-z][a-z_.-]*\d{1,2}[a-z_.-]*|[A-Z_]+\d{1,2}[A-Z_]*)$/.test(value))
    return true;
  const words = value.match(/[A-Z]?[a-z]+|[A-Z]+/g) ?? [];
  return (
    value.length >= 12 && (words.length > Math.min(value.length / 3, 9) || /[a-z][A-Z]{3}[a-z]/.test(value))
  );
}

const AUTH_SCHEME =
  /^(?:Bearer|Basic|Digest|Token|Bot|Negotiate|NTLM|ApiKey|OAuth|DPoP|SSWS|AWS4-HMAC-SHA256) +/i;

/** Where the secret begins in a literal value, or undefined if it holds none. */
export function secretStart(nameClass: NameClass, literal: string): number | undefined {
  const start = nameClass === "authorization" ? (AUTH_SCHEME.exec(literal)?.[0].length ?? 0) : 0;
  const value = literal.slice(start, start + JUDGED_LENGTH);
  return !isPlaceholder(value) && isSecret(nameClass, value, start > 0) ? start : undefined;
}

function isSecret(nameClass: NameClass, value: string, afterScheme: boolean): boolean {
  switch (nameClass) {
    case "password":
      return !isLabel(value) && !PATH.test(value);
    case "cookie":
      return /^[\w.-]+=[^\s;]{8}/.test(value) || /; ?[\w.-]+=[^\s;]{16}/.test(value);
    case "authorization":
      return afterScheme ? /^\S{6}/.test(value) && !/^[a-z]+(?:\W*$| )/.test(value) : looksGenerated(value);
    case "token":
      return looksGenerated(value);
  }
}

/** A message about a secret, or the name of one. */
function isLabel(value: string): boolean {
  if (/^[A-Z]\S* /.test(value)) return HINT.test(value) || /^[A-Z][a-z]* [a-z]+ [a-z]/.test(value);
  return /^(?:[Pp]assword|[A-Z_]+_(?:PASSWORD|SECRET|TOKEN|KEY)|[a-z]+_(?:password|secret|token|key))$/.test(
    value,
  );
}

export function kindOf(nameClass: NameClass): string {
  return nameClass === "password" || nameClass === "token" ? "credential" : nameClass;
}
