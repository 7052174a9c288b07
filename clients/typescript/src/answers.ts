// Checks the shape of the service's answers. A malformed answer never counts as an allow.
import { codeOf, isInvalidRequest, messageOf, unavailable } from "./errors.js";
import { isObject } from "./json.js";
import type {
  Decision,
  FilteredTools,
  JsonObject,
  ListedPaths,
  RedeemedCall,
  RequiredSandbox,
  Screened,
} from "./messages.js";

export function denial(code: string, message: string): Decision {
  return { decisionId: "", allow: false, reasons: [{ code, message }] };
}

export function denialFor(error: unknown): Decision {
  if (codeOf(error) === "invalid_token") return denial("invalid_token", messageOf(error));
  return denial(isInvalidRequest(error) ? "invalid_request" : "unavailable", messageOf(error));
}

const MALFORMED = "the service's answer is malformed";

export function readDecision(answer: unknown): Decision {
  return isObject(answer) && isDecision(answer)
    ? (answer as unknown as Decision)
    : denial("unavailable", MALFORMED);
}

function isDecision(answer: JsonObject): boolean {
  const { decisionId, allow, confirm = false, reasons, expiresAt, arguments: args, name } = answer;
  if (typeof decisionId !== "string" || !isListOf(reasons, isReason)) return false;
  if (allow === false && reasons.length === 0) return false;
  if (allow === false && confirm === false) return true;
  return (
    typeof allow === "boolean" &&
    confirm === !allow &&
    decisionId !== "" &&
    typeof expiresAt === "string" &&
    (args === undefined || isObject(args)) &&
    (name === undefined || typeof name === "string")
  );
}

function isReason({ code, message }: JsonObject): boolean {
  return typeof code === "string" && typeof message === "string";
}

function isListOf(list: unknown, fits: (item: JsonObject) => boolean = () => true): list is JsonObject[] {
  return Array.isArray(list) && list.every((item) => isObject(item) && fits(item));
}

function reader<T>(fits: (answer: JsonObject) => boolean): (answer: unknown) => T {
  return (answer) => {
    if (isObject(answer) && fits(answer)) return answer as T;
    throw unavailable(MALFORMED);
  };
}

export const readBatch = reader<{ decisions: unknown[] }>(({ decisions }) => Array.isArray(decisions));

export const readCompletions = reader<{ completions: JsonObject[] }>(({ completions }) =>
  isListOf(completions),
);

export const readScreened = reader<Screened>(
  ({ redactions, truncated }) => isListOf(redactions) && typeof truncated === "boolean",
);

export const readFiltered = reader<FilteredTools>(({ tools, pins }) => isListOf(tools) && isListOf(pins));

export const readListed = reader<ListedPaths>(
  ({ paths, arguments: args }) =>
    isListOf(paths, ({ path }) => typeof path === "string" && path.startsWith("/")) &&
    (args === undefined || isObject(args)),
);

export const readSandbox = reader<RequiredSandbox>(
  ({ revision, sandbox }) => typeof revision === "string" && (sandbox === undefined || isObject(sandbox)),
);

export const readRedeemed = reader<RedeemedCall>(
  ({ decisionId, action }) => typeof decisionId === "string" && decisionId !== "" && isObject(action),
);
