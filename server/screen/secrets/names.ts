// Whether a name says that its value is a secret, and how surely.

/**
 * - `password`: any literal is a secret.
 * - `key`: any literal but a short number.
 * - `token`: only a value that looks generated.
 * - `authorization`, `cookie`: the HTTP headers.
 */
export type NameClass = "password" | "key" | "token" | "authorization" | "cookie";

export interface SecretName {
  class: NameClass;
  /** The name in snake case. */
  words: string;
}

/** Part of every secret's name. It is tested first, because most names lack it. */
export const SECRET_HINT = /pass|pw|secret|token|key|cred|auth|cookie|sig|psk/i;

const MAX_NAME_LENGTH = 128;

/** A group that matches any of the words, which are separated by white space. */
export function anyOf(words: string): string {
  return `(?:${words.trim().split(/\s+/).join("|")})`;
}

const PASS_OWNER = anyOf("db user admin root smtp mail redis mysql pg store key ssh ftp proxy bind require");
const TOKEN_OWNER = anyOf("api access auth refresh bearer session security secret private bot admin oauth");
const KEY_OWNER = anyOf(`
  private priv signing encryption account master auth session client app application license service admin
  subscription shared preshared hmac jwt webhook deploy consumer role`);

const PASSWORD = `pass_?(?:word|wd|phrase|code)|secret|(?<![a-z])pwd|${PASS_OWNER}_?(?:pass|pwd?)|masterauth`;
const KEY = `(?:api|secret|access)_?key|(?<![a-z])${TOKEN_OWNER}_?token`;
const TOKEN = `token|(?<![a-z])(?:credential|cred|psk|${KEY_OWNER}_?key)`;
const SECRET_WORD = new RegExp(`(?:(${KEY})|(${PASSWORD})|${TOKEN})(s?)(?![a-z])`, "g");
/** These have other meanings too, so they count only at the end of a name. */
const LAST_SECRET_WORD = /(?:^|_)(?:pass|pw|auth|sig|amz_signature)$/;

/** Words that tell one secret from another of its kind, as in `DB_PASSWORD_PROD`. */
const QUALIFIER = new RegExp(
  `^${anyOf(`
    \\d+ v prod production dev development staging test live local old new current previous primary secondary
    backup replica admin root readonly read write only ro rw confirm confirmation value string text plain
    plaintext data base b hex raw`)}$`,
);

/** Last words that make the name about a secret, as in `PASSWORD_FILE`. The last line holds file extensions. */
const ATTRIBUTE = new RegExp(
  `(?:^|_)${anyOf(`
    id uuid name arn ref reference file filename path dir directory location url uri endpoint host port domain
    region type kind format mode method scheme algorithm alg encoding encryption policy strategy backend source
    scope audience issuer version prefix suffix header field param parameter column attribute env var variable
    label title message msg error hint prompt placeholder description help regex regexp pattern char class
    length len size count limit min max age ttl timeout lifetime expiry expires expiration at in time date second
    minute hour day ms duration interval period rotation round enabled required hash hasher digest sha md checksum integrity fingerprint address command cmd helper
    js mjs cjs ts tsx jsx py rb go rs java php sh yml yaml json toml ini conf txt html pem`)}s?$`,
);

/** Tokens that a client hands back to continue a listing or an update. They give no access. */
const CURSOR = anyOf(`
  page paging pagination next forward backward starting continuation cursor sequence progress sync resume cancel
  cancellation change lock request`);
const HARMLESS = new RegExp(
  `(?<![a-z])(?:(?:next)?${CURSOR}_?token|(?:public|pub|publishable|idempotency)_(?:key|token|key_token))$`,
);

/** Words before the secret's that make the name an action, a flag or a message, as in `resetPassword`. */
const ACTION = anyOf(`
  is has use show hide require allow with without no get set reset forgot change update clear remove delete fetch
  save check validate invalid missing wrong incorrect bad enter max min num existing pull
  empty random generate`);
const ACTION_FIRST = new RegExp(`^${ACTION}_`);
const ACTION_LAST = new RegExp(`(?:^|_)${ACTION}_$`);

export function snakeCase(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])|(?<=[A-Z])(?=\d|[A-Z][a-z]{2})/g, "_")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/^_|_$/g, "");
}

/** The same few names fill most results, such as the columns of a table. */
const classified = new Map<string, SecretName | undefined>();
const MAX_CLASSIFIED = 1024;

/** An upper-case name is taken for an environment variable, unless the caller knows it to be a constant in code. */
export function secretName(name: string, isConstant = false): SecretName | undefined {
  if (name.length > MAX_NAME_LENGTH || !SECRET_HINT.test(name)) return undefined;
  const isVariable = !isConstant && name === name.toUpperCase();
  const key = `${isVariable} ${name}`;
  if (!classified.has(key)) {
    if (classified.size >= MAX_CLASSIFIED) classified.clear();
    const words = snakeCase(name);
    const nameClass = classOf(words, isVariable);
    classified.set(key, nameClass && { class: nameClass, words });
  }
  return classified.get(key);
}

function classOf(words: string, isVariable: boolean): NameClass | undefined {
  const stem = withoutQualifiers(words);
  if (/(?:^|_)authorization(?:_header)?$/.test(stem)) return "authorization";
  if (/^(?:set_|http_)?cookie$/.test(stem)) return "cookie";
  if (/(?:password|passwd|pass|pwd?)_?(?:hash|digest)$/.test(stem)) return "token";
  if (HARMLESS.test(stem) || ATTRIBUTE.test(stem)) return undefined;

  const match = [...stem.matchAll(SECRET_WORD)].at(-1);
  if (!match)
    return LAST_SECRET_WORD.test(stem) || (isVariable && /_keys?$/.test(stem)) ? "token" : undefined;
  const [word, key, password, plural] = match;
  const before = stem.slice(0, match.index);
  if (ACTION_LAST.test(before) || (!isVariable && ACTION_FIRST.test(before))) return "token";
  // A list of `secrets` or `keys` often holds their names.
  if (plural) return stem.endsWith("passwords") ? "key" : "token";
  if (match.index + word.length < stem.length)
    return isVariable && (key || (password && before)) ? "key" : "token";
  if (password) return "password";
  return key || (isVariable && before && word === "token") ? "key" : "token";
}

function withoutQualifiers(words: string): string {
  const parts = words.split("_");
  while (parts.length > 1 && QUALIFIER.test(parts.at(-1)!)) parts.pop();
  return parts.join("_");
}

/** The name for a member of a map such as `api_keys`, whose own name only says whose secret it is. */
export function memberOf(collection: SecretName, member: string): SecretName | undefined {
  const holdsSecrets =
    /(?:password|secret|key|token)s$/.test(collection.words) && member.length <= MAX_NAME_LENGTH;
  return holdsSecrets && !ATTRIBUTE.test(snakeCase(member)) ? { ...collection, class: "token" } : undefined;
}

/** The kind that a mask is reported as. */
export function kindOf(name: SecretName): string {
  return name.class === "authorization" || name.class === "cookie" ? name.class : "credential";
}
