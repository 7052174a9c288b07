// GitHub's command line, which runs with the person's token.
import { InvalidTarget } from "../target.js";
import type { Argument } from "./arguments.js";
import { curlUrl } from "./curl.js";
import { NotCovered } from "./faults.js";
import type { Role } from "./table.js";
import type { Word } from "./words.js";

const READS_ENVIRONMENT = /(?<![.\w"])(?:env|ENV)\b/;
const REPOSITORY = /^(?:([\w.-]+)\/(?=.*\/))?[\w.{}-]+(?:\/[\w.{}-]+)?$/;
/** In a typed field gh fills these in, and the agent can name a branch. */
const PLACEHOLDER = /[{:]branch\b/;

/** The file that gh reads for a word, or the URL that it sends its token to in place of the usual host's. */
export function ghUse(role: Role, word: Word): { file?: string; url?: string } {
  const { value } = word;
  // Not even a grant for any command should let a person agree to this by oversight.
  if (role === "gh-filter" && READS_ENVIRONMENT.test(value))
    throw new InvalidTarget("has a --jq filter that reads the environment, which may hold gh's token");
  if (role === "gh-input") return value === "-" ? {} : { file: value };
  if (role === "gh-typed-field") return { file: /^[^=]*=@(?!-$)(.*)/s.exec(value)?.[1] };
  if (role !== "gh-name" && role !== "gh-endpoint" && role !== "gh-repository") return {};
  if (/^https?:|:\/\//i.test(value)) return { url: curlUrl(word) };
  if (role !== "gh-repository") return {};
  const match = REPOSITORY.exec(value);
  if (!match) throw new NotCovered(value, "is not OWNER/REPO");
  return { url: match[1] && `https://${match[1]}/` };
}

/** Whether `gh api` may change something. Without a method, a field or a body makes the request a POST. */
export function isApiWrite(values: Argument[]): boolean {
  const of = (...roles: Role[]) => values.filter(({ role }) => roles.includes(role));
  const [endpoint] = of("gh-endpoint");
  if (!endpoint) return false;
  const methods = of("gh-method").map(({ word }) => word.value.toUpperCase());
  const fields = of("gh-field", "gh-typed-field");
  if (of("gh-input").length > 0 || fields.some(mayBeMutation)) return true;
  if (endpoint.word.value === "graphql") return methods.some((method) => !["GET", "POST"].includes(method));
  return methods.length === 0
    ? fields.length > 0
    : methods.some((method) => !["GET", "HEAD"].includes(method));
}

function mayBeMutation({ role, word: { value } }: Argument): boolean {
  const isFilledIn = role === "gh-typed-field" && (value.includes("=@") || PLACEHOLDER.test(value));
  return value.startsWith("query") && (isFilledIn || /mutation/.test(value));
}
