import { createHash, generateKeyPairSync } from "node:crypto";
import { SCREEN_JOBS } from "../../server/screen/jobs.js";

export const NO_RULES = { patterns: [], canaries: [], maskedFields: [], maxBytes: 1 << 28 };
export const FIELD = "[REDACTED:field]";

/** Screens JSON text in this thread. */
export function screenJson(json, rules) {
  const screened = SCREEN_JOBS.screen(json, { ...NO_RULES, ...rules }, Buffer.from("digest"));
  return { ...screened, json: screened.json ?? json };
}

export function screen(value, rules) {
  const screened = screenJson(JSON.stringify(value), rules);
  return { ...screened, value: JSON.parse(screened.json) };
}

export const masked = (value, rules) => screen(value, rules).value;
export const textResult = (text) => ({ content: [{ type: "text", text }] });

const [UPPER, LOWER, DIGITS] = ["ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz", "0123456789"];
export const ALPHABETS = {
  base62: UPPER + LOWER + DIGITS,
  base64: `${UPPER}${LOWER}${DIGITS}+/`,
  base64url: `${UPPER}${LOWER}${DIGITS}-_`,
  upper: UPPER + DIGITS,
  hex: `${DIGITS}abcdef`,
  digits: DIGITS,
};

let draws = 0;

/** The same sequence of texts in every run. */
export function random(length, alphabet = ALPHABETS.base62) {
  const bytes = createHash("shake256", { outputLength: length }).update(String(draws++)).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
}

const base64url = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const { base64url: url, upper, hex, digits } = ALPHABETS;

/** Makers of fake secrets, by the kind that they should be reported as. */
export const TOKENS = {
  anthropic_key: () => `sk-ant-api03-${random(93, url)}AA`,
  openai_key: () => `sk-proj-${random(120, url)}`,
  aws_access_key: () => `AKIA${random(16, upper)}`,
  github_token: () => `ghp_${random(36)}`,
  gitlab_token: () => `glpat-${random(20, url)}`,
  google_key: () => `AIza${random(35, url)}`,
  slack_token: () => `xoxb-${random(12, digits)}-${random(13, digits)}-${random(24)}`,
  stripe_key: () => `sk_live_${random(24)}`,
  npm_token: () => `npm_${random(36)}`,
  pypi_token: () => `pypi-AgE${random(150, url)}`,
  huggingface_token: () => `hf_${random(34)}`,
  sendgrid_key: () => `SG.${random(22, url)}.${random(43, url)}`,
  twilio_key: () => `SK${random(32, hex)}`,
  shopify_token: () => `shpat_${random(32, hex)}`,
  digitalocean_token: () => `dop_v1_${random(64, hex)}`,
  databricks_token: () => `dapi${random(32, hex)}`,
  docker_token: () => `dckr_pat_${random(27, url)}`,
  vault_token: () => `hvs.${random(90, url)}`,
  grafana_token: () => `glsa_${random(32)}_${random(8, hex)}`,
  atlassian_token: () => `ATATT3${random(180, url)}`,
  linear_key: () => `lin_api_${random(40)}`,
  notion_token: () => `ntn_${random(46)}`,
  groq_key: () => `gsk_${random(52)}`,
  xai_key: () => `xai-${random(80)}`,
  telegram_token: () => `${random(10, digits)}:AA${random(33, url)}`,
  age_key: () => `AGE-SECRET-KEY-1${random(58, upper)}`,
  jwt: () => `${base64url({ alg: "HS256" })}.${base64url({ sub: random(8) })}.${random(43, url)}`,
};

export function privateKey(encoding = {}) {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-384" });
  return privateKey.export({ type: "sec1", format: "pem", ...encoding }).trim();
}
