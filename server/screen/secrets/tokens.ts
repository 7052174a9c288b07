// Secrets that are known by their shape. V8 keeps a stack entry for each turn of a counted loop, so a long
// run is written `x{20}x*`, never `x{20,}`.
import { eachMatch, eachMatchInWords, endOf, type Finder } from "./span.js";
import { isPlaceholder } from "./values.js";

const PROVIDERS: Record<string, RegExp> = {
  anthropic_key: /sk-ant-[\w-]{20}[\w-]*/,
  openai_key: /sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20}|[A-Za-z\d]{20})[\w-]*/,
  aws_access_key: /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Za-z\d])/,
  github_token: /(?:gh[pousr]_[A-Za-z\d]{30}|github_pat_\w{22})\w*/,
  gitlab_token: /gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[\w-]{20}[\w-]*/,
  google_key: /AIza[\w-]{35}(?![A-Za-z\d])|(?:ya29\.|GOCSPX-)[\w-]{24}[\w-]*/,
  slack_token: /(?:xox[abeoprs]|xapp)-\d[\w-]{10}[\w-]*/,
  webhook_secret:
    /(?<=hooks\.slack\.com\/services\/)T\w{6,12}\/B\w{6,12}\/\w{20}\w*|(?<=discord\.com\/api\/webhooks\/)\d{17,20}\/[\w-]{60}[\w-]*/,
  stripe_key: /(?:[sr]k_(?:live|test)_[A-Za-z\d]{16}|whsec_[A-Za-z\d]{24})[A-Za-z\d]*/,
  npm_token: /npm_[A-Za-z\d]{36}[A-Za-z\d]*/,
  pypi_token: /pypi-AgE[\w-]{40}[\w-]*/,
  huggingface_token: /hf_[A-Za-z\d]{34}[A-Za-z\d]*/,
  sendgrid_key: /SG\.[\w-]{22}\.[\w-]{43}/,
  twilio_key: /SK[\da-f]{32}(?![A-Za-z\d])/,
  shopify_token: /shp(?:at|ca|pa|ss)_[\da-fA-F]{32}/,
  digitalocean_token: /do[opr]_v1_[\da-f]{64}/,
  databricks_token: /dapi[\da-f]{32}/,
  docker_token: /dckr_(?:pat|oat)_[\w-]{24}[\w-]*/,
  vault_token: /hv[sbr]\.[\w-]{24}[\w-]*/,
  grafana_token: /gl(?:sa_\w{41}|c_[A-Za-z\d+/]{32}[A-Za-z\d+/=]*)/,
  atlassian_token: /ATATT3[\w=-]{60}[\w=-]*/,
  linear_key: /lin_api_[A-Za-z\d]{40}/,
  notion_token: /ntn_[A-Za-z\d]{40}[A-Za-z\d]*/,
  groq_key: /gsk_[A-Za-z\d]{48}[A-Za-z\d]*/,
  xai_key: /xai-[A-Za-z\d]{60}[A-Za-z\d]*/,
  telegram_token: /(?:bot)?\d{8,10}:AA[\w-]{33}/,
  age_key: /AGE-SECRET-KEY-1[A-Z\d]{58}/,
};

/** No pattern above matches fewer characters, or a space. */
const SHORTEST_TOKEN = 16;

const KINDS = Object.keys(PROVIDERS);
const PROVIDER_TOKEN = new RegExp(
  `(?<![A-Za-z\\d])(?:${Object.values(PROVIDERS)
    .map(({ source }) => `(${source})`)
    .join("|")})`,
  "g",
);

export const findProviderTokens: Finder = (text, report) =>
  eachMatchInWords(PROVIDER_TOKEN, SHORTEST_TOKEN, text, (match) => {
    const kind = KINDS[match.indexOf(match[0], 1) - 1]!;
    report({ start: match.index, end: endOf(match), kind });
  });

// The parts after the header are optional here so that a failed match is not tried again from further in.
const JWT = /(?<![A-Za-z\d])ey[AJ][\w-]{10}[\w-]*((?:\.[\w-]*(?=\.[\w-])|\.[\w-]+){0,4})/g;

export const findJwts: Finder = (text, report) =>
  eachMatch(JWT, text, (match) => {
    if (match[1]!.length >= 10) report({ start: match.index, end: endOf(match), kind: "jwt" });
  });

const HASH_PART = String.raw`[\w./+=]{16}[\w./+=]*`;
const PASSWORD_HASH = new RegExp(
  [
    // crypt(3) and its successors: bcrypt, SHA-crypt, yescrypt, Argon2, phpass and others
    String.raw`\$(?:[1567]|2[abxy]?|g?y|apr1|argon2\w{1,2}|scrypt|pbkdf2[\w-]{0,8})\$(?:[\w./+=,]{1,128}\$){1,3}${HASH_PART}`,
    String.raw`\$[PHS]\$[\w./]{31}[\w./]*`,
    // Django, Werkzeug, PostgreSQL, LDAP and MySQL
    String.raw`\b(?:pbkdf2[_:]sha\d{1,3}|scrypt|SCRAM-SHA-256)[$:](?:[\w./+=]{1,128}[$:]){1,4}${HASH_PART}`,
    String.raw`\{S?(?:SHA\d{0,3}|MD5)\}${HASH_PART}`,
    String.raw`(?<![\w*])\*[\dA-F]{40}(?![\w*])`,
  ].join("|"),
  "g",
);

export const findPasswordHashes: Finder = (text, report) =>
  eachMatchInWords(PASSWORD_HASH, SHORTEST_TOKEN, text, (match) =>
    report({ start: match.index, end: endOf(match), kind: "password_hash" }),
  );

const BEARER = /\b(Bearer +)([\w.~+/-]{16}[\w.~+/=-]*)/g;

export const findBearerTokens: Finder = (text, report) =>
  eachMatch(BEARER, text, (match) => {
    if (!/\d/.test(match[2]!) || isPlaceholder(match[2]!)) return;
    report({ start: match.index + match[1]!.length, end: endOf(match), kind: "authorization" });
  });
